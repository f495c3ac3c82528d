/* The search for an order with few live values.
 *
 * A run of nodes that ends at least as many values as it starts can only help the nodes after it, so it is taken as
 * soon as it fits. Where there is none, a guide says which node comes next. Guides and directions are tried in turn. */
#include "opt/scheduling/search.h"

#include <stdlib.h>

enum { LONGEST_RUN = 48, MOST_READERS_AHEAD = 4, MOST_SHARERS = 32 };
enum { WORK_PER_NODE = 600, FEWEST_GUIDES = 3, MOST_GUIDES = 16, NODES_FOR_ALL_GUIDES = 16000 };
enum { VECTOR_WORTH = 4 };

typedef struct {
    Sweep sweep;
    Load limit, worth;
    Load peak;
    u32 *rank;           /* each node's place in the guide */
    u32 *seen_in, trial; /* the last trial whose run had the node */
} Fitter;

static i32 worth_of(const Fitter *f, Load load)
{
    const Load parts = load * f->worth;
    return parts[IN_SGPRS] + parts[IN_VGPRS] + parts[IN_AGPRS];
}

static void place(Fitter *f, u32 node) { f->peak = load_max(f->peak, sweep_place(&f->sweep, node)); }

static void place_if_free(Fitter *f, u32 node)
{
    if (sweep_is_ready(&f->sweep, node) && worth_of(f, sweep_change(&f->sweep, node)) <= 0)
        place(f, node);
}

/* Places what the nodes from `first` on have made free, and so on, until `end` are placed. */
static void drain(Fitter *f, u32 first, u32 end)
{
    const Sweep *sweep = &f->sweep;

    for (u32 i = first; i < MIN(sweep->count, end); i++) {
        const Node *node = &sweep->region->nodes.at[sweep->order[i]];
        EACH(edge, node->toward[other_end(sweep->from)])
            place_if_free(f, edge->node);
        EACH(touch, node->touches) {
            const Indexes *sharers = &sweep->region->values.at[touch->value].nodes;
            const u32 untouched = sweep->untouched[touch->value];
            if (untouched == 1)
                place_if_free(f, sweep->last_left[touch->value]);
            else if (untouched + 1 == sharers->count && untouched < MOST_SHARERS)
                EACH(sharer, *sharers)
                    place_if_free(f, *sharer);
        }
    }
}

typedef struct {
    u32 at[LONGEST_RUN], count;
} Run;

/* False once the run is too long. */
static bool add_to_run(Fitter *f, Run *run, u32 node)
{
    f->sweep.work++;
    if (f->sweep.is_placed[node] || f->seen_in[node] == f->trial)
        return true;
    if (run->count == LONGEST_RUN)
        return false;
    f->seen_in[node] = f->trial;
    run->at[run->count++] = node;
    return true;
}

/* The value's other nodes, and all that must come before them. */
static bool find_run(Fitter *f, const Value *value, Run *run)
{
    f->trial++;
    run->count = 0;
    EACH(node, value->nodes)
        add_to_run(f, run, *node);
    for (u32 i = 0; i < run->count; i++)
        EACH(edge, f->sweep.region->nodes.at[run->at[i]].toward[f->sweep.from])
            if (!add_to_run(f, run, edge->node))
                return false;
    return true;
}

static int by_key(const void *left, const void *right, void *keys)
{
    const u32 a = ((const u32 *)keys)[*(const u32 *)left], b = ((const u32 *)keys)[*(const u32 *)right];
    return a < b ? -1 : a > b;
}

static void try_to_end(Fitter *f, const Value *value)
{
    Sweep *sweep = &f->sweep;
    const Load before = sweep->now, peak = f->peak;
    const u32 start = sweep->count;
    Run run;

    if (!find_run(f, value, &run))
        return;
    qsort_r(run.at, run.count, sizeof *run.at, by_key, f->rank);
    for (u32 i = 0; i < run.count; i++)
        place(f, run.at[i]);
    drain(f, start, start + 2 * LONGEST_RUN);
    if (worth_of(f, sweep->now - before) <= 0 && !load_excess(f->peak, load_max(peak, f->limit)))
        return;
    sweep_rewind(sweep, start);
    f->peak = peak;
}

static void try_to_end_values_of(Fitter *f, const Node *node)
{
    const Sweep *sweep = &f->sweep;
    u32 tried = UINT32_MAX;

    EACH(touch, node->touches) {
        const Value *value = &sweep->region->values.at[touch->value];
        const u32 untouched = sweep->untouched[touch->value], left = sweep->last_left[touch->value];
        /* The words of a tuple mostly have the same nodes left. */
        if (!untouched || untouched > MOST_READERS_AHEAD || left == tried || value->is_live_at[other_end(sweep->from)])
            continue;
        if (sweep->work > (u64)WORK_PER_NODE * (sweep->count + LONGEST_RUN))
            return;
        tried = left;
        try_to_end(f, value);
    }
}

static const u32 *follow_guide(Region *region, const u32 *guide, End from, Load limit, Load worth)
{
    const u32 count = region->nodes.count;
    Arena arena = {0};
    Fitter f = {sweep_new(&arena, region, from), limit, worth, region->load_at[from], NEW(&arena, u32, count),
                NEW(&arena, u32, count)};
    u32 drained = 0, examined = 0;

    for (u32 i = 0; i < count; i++)
        f.rank[guide[i]] = from == TOP ? i : count - 1 - i;
    for (u32 node = 0; node < count; node++)
        place_if_free(&f, node);
    for (u32 i = 0; i < count;) {
        drain(&f, drained, count);
        drained = f.sweep.count;
        if (examined < f.sweep.count) {
            try_to_end_values_of(&f, &region->nodes.at[f.sweep.order[examined++]]);
            continue;
        }
        const u32 next = guide[from == TOP ? i : count - 1 - i];
        if (!f.sweep.is_placed[next])
            place(&f, next);
        i++;
    }
    const u32 *order = sweep_order(&region->arena, &f.sweep);
    arena_free(&arena);
    return order;
}

/* Each node right after the nodes that it needs, which go by their keys. */
static const u32 *demand_order(Region *region, u32 *keys)
{
    enum { UNSEEN, OPENED, PLACED };
    const u32 count = region->nodes.count;
    Arena arena = {0};
    u32 *order = NEW(&region->arena, u32, count), placed = 0;
    u8 *state = NEW(&arena, u8, count);
    Indexes stack = {0};

    for (u32 node = count; node--;)
        if (!region->nodes.at[node].toward[BOTTOM].count)
            PUSH(&arena, stack, node);
    while (stack.count) {
        const u32 node = LAST(stack), first = stack.count;
        if (state[node] != UNSEEN) {
            if (state[node] == OPENED)
                order[placed++] = node;
            state[node] = PLACED;
            stack.count--;
            continue;
        }
        state[node] = OPENED;
        EACH(edge, region->nodes.at[node].toward[TOP])
            PUSH(&arena, stack, edge->node);
        qsort_r(stack.at + first, stack.count - first, sizeof *stack.at, by_key, keys);
    }
    arena_free(&arena);
    return order;
}

/* The highest key goes first: the deepest node, or the earliest, or one of those with some chance in it. */
static const u32 *make_guide(Region *region, u32 number, Random *random)
{
    enum { DEPTH_STEP = 8 };
    const u32 count = region->nodes.count;
    u32 *keys = NEW(&region->arena, u32, count);

    for (u32 node = 0; node < count; node++) {
        if (number == 1) {
            keys[node] = count - node;
            continue;
        }
        EACH(edge, region->nodes.at[node].toward[TOP])
            keys[node] = MAX(keys[node], keys[edge->node]);
        keys[node] += number ? 1 + random_below(random, DEPTH_STEP) : 1;
    }
    return demand_order(region, keys);
}

typedef struct {
    const u32 *order;
    Fit fit;
} Best;

static bool improves(Best *best, const Region *region, const u32 *order, Load limit)
{
    const Fit fit = fit_of(region, order, limit);
    const bool is_better = fit.excess != best->fit.excess ? fit.excess < best->fit.excess : fit.area < best->fit.area;

    if (is_better)
        *best = (Best){order, fit};
    return is_better;
}

const u32 *order_to_fit(Region *region, const u32 *present, Load limit)
{
    const u32 guides = MIN(MAX(NODES_FOR_ALL_GUIDES / region->nodes.count, (u32)FEWEST_GUIDES), (u32)MOST_GUIDES);
    Best best = {present, fit_of(region, present, limit)};
    Random random = {region->nodes.count};

    for (u32 number = 0; number < guides && best.fit.excess; number++) {
        const i32 sgpr_worth = best.fit.peak[IN_SGPRS] > limit[IN_SGPRS] ? VECTOR_WORTH : 1;
        const Load worth = {sgpr_worth, VECTOR_WORTH, VECTOR_WORTH};
        const u32 *order = number ? make_guide(region, number - 1, &random) : present;
        End from = number ? TOP : BOTTOM;
        /* Each sweep guides one the other way, for as long as that gains. */
        for (u32 sweeps = 1; best.fit.excess; sweeps++) {
            order = follow_guide(region, order, from, limit, worth);
            from = other_end(from);
            if ((!improves(&best, region, order, limit) && sweeps >= ENDS) || sweeps == 2 * ENDS)
                break;
        }
    }
    return best.order;
}
