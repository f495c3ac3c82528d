/* The search for a quick order, as a list scheduler that never runs out of registers.
 *
 * It starts from an order that fits, and takes a node out of turn only if the rest of that order would still fit. */
#include "opt/scheduling/search.h"

enum { WINDOW = 192 }; /* how far ahead a node may be taken from */

/* One wave's progress in time. */
typedef struct {
    const Region *region;
    u64 now, matrix_free, all_done;
    u64 *sources_ready;
} Clock;

static Clock clock_new(Arena *arena, const Region *region)
{
    return (Clock){region, .sources_ready = NEW(arena, u64, region->nodes.count)};
}

static u64 start_of(const Clock *clock, u32 node)
{
    const u64 unit_free = clock->region->nodes.at[node].unit == COST_MATRIX ? clock->matrix_free : 0;
    return MAX(MAX(clock->now, unit_free), clock->sources_ready[node]);
}

static void issue(Clock *clock, u32 index)
{
    const Node *node = &clock->region->nodes.at[index];
    const u64 start = start_of(clock, index);

    clock->now = start + node->cost.issue;
    if (node->unit == COST_MATRIX)
        clock->matrix_free = start + node->cost.latency;
    if (node->inst->results)
        clock->all_done = MAX(clock->all_done, start + node->cost.latency);
    EACH(edge, node->toward[BOTTOM])
        clock->sources_ready[edge->node] = MAX(clock->sources_ready[edge->node], start + edge->latency);
}

/* Results that are still under way at the end may or may not hold up the next region, so they count by half. */
u64 order_cycles(const Region *region, const u32 *order)
{
    Arena arena = {0};
    Clock clock = clock_new(&arena, region);

    for (u32 i = 0; i < region->nodes.count; i++)
        issue(&clock, order[i]);
    arena_free(&arena);
    return (clock.now + MAX(clock.now, clock.all_done)) / 2;
}

typedef enum {
    BY_CRITICAL_PATH,
    BY_CRITICAL_PATH_FOR_LOADS, /* spare registers go only to what starts a long wait */
    BY_PRESENT_ORDER,
    BY_FITTING_ORDER,
    PREFERENCES,
} Preference;

typedef struct {
    Sweep sweep;
    Clock clock;
    Load limit;
    const u32 *fitting;
    u32 next;           /* the first place in `fitting` whose node is not placed */
    u64 *urgency;       /* of each node */
    bool *may_spend;    /* whether it may take registers out of turn */
    u32 *blocked_until; /* the value of `next` from which it is worth another try */
} Lister;

static bool is_slow(const Node *node) { return node->unit >= COST_SMEM && node->inst->results; }

static void rank_nodes(const Lister *l, Preference preference)
{
    const Region *region = l->sweep.region;

    for (u32 index = region->nodes.count; index--;) {
        const Node *node = &region->nodes.at[index];
        u64 path = node->inst->results ? node->cost.latency : 0;
        bool leads_to_load = is_slow(node);
        EACH(edge, node->toward[BOTTOM]) {
            path = MAX(path, MAX(edge->latency, node->cost.issue) + l->urgency[edge->node]);
            leads_to_load |= edge->latency && l->may_spend[edge->node];
        }
        l->urgency[index] = preference == BY_PRESENT_ORDER ? region->nodes.count - index : path;
        l->may_spend[index] = preference != BY_CRITICAL_PATH_FOR_LOADS || leads_to_load;
    }
    if (preference == BY_FITTING_ORDER)
        memset(l->urgency, 0, region->nodes.count * sizeof *l->urgency);
}

/* The place in `fitting` of the node that could start first. */
static u32 most_wanted(const Lister *l)
{
    const u32 end = MIN(l->next + WINDOW, l->sweep.region->nodes.count);
    u32 best = l->next;
    u64 best_start = start_of(&l->clock, l->fitting[best]);

    for (u32 place = l->next + 1; place < end; place++) {
        const u32 node = l->fitting[place];
        if (!sweep_is_ready(&l->sweep, node) || l->blocked_until[node] > l->next)
            continue;
        const u64 start = start_of(&l->clock, node);
        if (start < best_start || (start == best_start && l->urgency[node] > l->urgency[l->fitting[best]]))
            best = place, best_start = start;
    }
    return best;
}

/* Places the node if it and those that it overtakes keep to the limit. */
static bool try_out_of_turn(Lister *l, u32 place)
{
    Sweep *sweep = &l->sweep;
    const u32 node = l->fitting[place], start = sweep->count;
    const bool spends = load_excess(sweep_change(sweep, node), (Load){0});
    u32 overflow = l->next;
    bool fits = !load_excess(sweep_place(sweep, node), l->limit) && (!spends || l->may_spend[node]);

    if (fits && spends) {
        for (u32 overtaken = l->next; overtaken < place; overtaken++) {
            if (sweep->is_placed[l->fitting[overtaken]])
                continue;
            if (load_excess(sweep_place(sweep, l->fitting[overtaken]), l->limit))
                fits = false, overflow = overtaken;
        }
    }
    sweep_rewind(sweep, fits ? start + 1 : start);
    l->blocked_until[node] = overflow + 1;
    return fits;
}

static const u32 *list_schedule(Region *region, const u32 *fitting, Load limit, Preference preference)
{
    const u32 count = region->nodes.count;
    Arena arena = {0};
    Lister l = {sweep_new(&arena, region, TOP),
                clock_new(&arena, region),
                limit,
                fitting,
                .urgency = NEW(&arena, u64, count),
                .may_spend = NEW(&arena, bool, count),
                .blocked_until = NEW(&arena, u32, count)};

    rank_nodes(&l, preference);
    while (l.next < count) {
        const u32 place = most_wanted(&l);
        if (place == l.next)
            sweep_place(&l.sweep, fitting[place]);
        else if (!try_out_of_turn(&l, place))
            continue;
        issue(&l.clock, fitting[place]);
        while (l.next < count && l.sweep.is_placed[fitting[l.next]])
            l.next++;
    }
    const u32 *order = sweep_order(&region->arena, &l.sweep);
    arena_free(&arena);
    return order;
}

const u32 *order_to_shorten(Region *region, const u32 *fitting, Load limit)
{
    const u32 *best = fitting;
    u64 fewest = order_cycles(region, fitting);

    for (Preference preference = 0; preference < PREFERENCES; preference++) {
        const u32 *order = list_schedule(region, fitting, limit, preference);
        const u64 cycles = order_cycles(region, order);
        if (cycles < fewest && !fit_of(region, order, limit).excess)
            best = order, fewest = cycles;
    }
    return best;
}
