/* Chains do not depend on one another, and have finitely many states. So each state passes each join at most once,
 * however many paths bring it there. */
#include "sim/hazards/hazard_search.h"

#include "sim/hazards/hazard_graph.h"

typedef struct {
    u32 ways_in;
    VEC(u64) seen; /* where ways join: a bit for the number of each state that ever arrived */
    Chains arrived;
    bool is_started;
    UncoveredHazards *uncovered; /* at each instruction; NULL until there is one */
} Progress;

typedef struct {
    Arena *arena;
    HazardRows rows;
    HazardGraph graph;
    Progress *progress;
    u64 *is_due;   /* a bit for each stretch that needs a visit */
    u32 first_due; /* none is before this one */
    Names numbers; /* of states */
    u32 state_count;
    ReadPairs *pairs; /* NULL until a chain has two registers */
    Offspring offspring;
    VEC(Chains) spare; /* emptied, and kept for their memory */
} Search;

static void make_due(Search *search, u32 stretch)
{
    bit_set(search->is_due, stretch);
    search->first_due = MIN(search->first_due, stretch);
}

/* In the order of the layout, so that most stretches get all their chains at once. */
static bool take_due(Search *search, u32 *stretch)
{
    for (u32 word = search->first_due / 64; word <= search->graph.stretches.count / 64; word++) {
        if (search->is_due[word]) {
            *stretch = search->first_due = word * 64 + (u32)__builtin_ctzll(search->is_due[word]);
            bit_clear(search->is_due, *stretch);
            return true;
        }
    }
    return false;
}

static void reach(Search *search, u32 stretch)
{
    if (!search->progress[stretch].is_started)
        make_due(search, stretch);
}

static u32 number_of(Search *search, const ChainState *state)
{
    u32 *number = names_find(&search->numbers, (const char *)state, sizeof *state);

    if (!number) {
        number = NEW(search->arena, u32, 1);
        *number = search->state_count++;
        names_add(search->arena, &search->numbers, arena_copy(search->arena, state, sizeof *state), sizeof *state,
                  number);
    }
    return *number;
}

/* Pairs of registers are so many that those which nothing reads together are best dropped early. */
static bool can_complete(Search *search, const ChainState *state)
{
    if (!state->extents[1].halves)
        return true;
    if (!search->pairs)
        search->pairs = read_pairs_of(search->arena, &search->graph);
    return are_read_together(search->pairs, state->extents[0], state->extents[1]);
}

static bool passes_join(Search *search, Progress *join, const ChainState *state)
{
    if (!can_complete(search, state))
        return false;

    const u32 number = number_of(search, state);
    while (join->seen.count <= number / 64)
        PUSH(search->arena, join->seen, 0);
    if (bit_test(join->seen.at, number))
        return false;
    bit_set(join->seen.at, number);
    return true;
}

static void send(Search *search, const Chain *chain, u32 stretch)
{
    Progress *progress = &search->progress[stretch];

    if (progress->ways_in > 1 && !passes_join(search, progress, &chain->state))
        return;
    if (!progress->arrived.capacity && search->spare.count)
        progress->arrived = search->spare.at[--search->spare.count];
    PUSH(search->arena, progress->arrived, *chain);
    make_due(search, stretch);
}

static void return_to(Search *search, Chain chain, u32 call)
{
    const Stretch *caller = &search->graph.stretches.at[call];

    if (!chain.state.call)
        chain.start = stretch_end(caller);
    chain.state.call = 0;
    EACH(next, caller->next)
        send(search, &chain, *next);
}

/* Nothing is known to outlast a call that is not followed. */
static void send_on(Search *search, Chain chain, u32 from)
{
    const Stretch *stretch = &search->graph.stretches.at[from];

    if (stretch->callee) {
        chain.state.call = from + 1;
        send(search, &chain, search->graph.bodies.at[stretch->callee].entry);
    } else if (stretch->returns && chain.state.call) {
        return_to(search, chain, chain.state.call - 1);
    } else if (stretch->returns) {
        EACH(call, search->graph.bodies.at[stretch->body].calls)
            return_to(search, chain, *call);
    } else if (!stretch->calls) {
        EACH(next, stretch->next)
            send(search, &chain, *next);
    }
}

static void record(Search *search, const Chain *chain, u32 at, u32 place)
{
    const bool is_in_callee = search->graph.stretches.at[at].body;

    if (is_in_callee && !chain->state.call)
        return;
    if (is_in_callee) {
        at = chain->state.call - 1;
        place = search->graph.stretches.at[at].footprints.count - 1;
    }

    const Stretch *stretch = &search->graph.stretches.at[at];
    Progress *progress = &search->progress[at];
    if (!progress->uncovered)
        progress->uncovered = NEW(search->arena, UncoveredHazards, stretch->footprints.count);
    EACH(known, progress->uncovered[place]) {
        if (known->chain.state.hazard == chain->state.hazard) {
            if (chain->state.states > known->chain.state.states)
                known->chain = *chain;
            return;
        }
    }
    PUSH(search->arena, progress->uncovered[place], (Uncovered){*chain, stretch->footprints.at[place].inst});
}

/* Takes the chains that have newly arrived through the stretch; the first time, also those that start in it. */
static void visit(Search *search, u32 at)
{
    const Stretch *stretch = &search->graph.stretches.at[at];
    Progress *progress = &search->progress[at];
    const bool is_first = !progress->is_started;
    Chains live = progress->arrived;

    progress->is_started = true;
    progress->arrived = (Chains){0};
    for (u32 place = 0; place < stretch->footprints.count; place++) {
        if (!is_first && !live.count)
            break;
        chains_advance(search->arena, &live, &stretch->footprints.at[place], &search->offspring);
        EACH(chain, search->offspring.complete)
            record(search, chain, at, place);
        if (is_first)
            chains_start(search->arena, &live, &stretch->footprints.at[place], &search->rows);
    }
    EACH(chain, live)
        send_on(search, *chain, at);
    live.count = 0;
    if (live.at)
        PUSH(search->arena, search->spare, live);
    EACH(next, stretch->next)
        reach(search, *next);
    if (stretch->callee)
        reach(search, search->graph.bodies.at[stretch->callee].entry);
}

/* Every cycle passes a stretch with more than one, since it is also entered from outside. */
static void count_ways_in(Search *search)
{
    search->progress[0].ways_in = 1;
    EACH(stretch, search->graph.stretches) {
        EACH(next, stretch->next)
            search->progress[*next].ways_in++;
        if (stretch->callee)
            search->progress[search->graph.bodies.at[stretch->callee].entry].ways_in++;
    }
}

static UncoveredHazards gather(const Search *search)
{
    UncoveredHazards all = {0};

    for (u32 at = 0; at < search->graph.stretches.count; at++) {
        const UncoveredHazards *uncovered = search->progress[at].uncovered;
        if (!uncovered)
            continue;
        for (u32 place = 0; place < search->graph.stretches.at[at].footprints.count; place++)
            EACH(one, uncovered[place])
                PUSH(search->arena, all, *one);
    }
    return all;
}

UncoveredHazards search_hazards(Arena *arena, const Function *function)
{
    Search search = {arena, hazard_rows_of(function->target)};

    if (!search.rows.count || !function->blocks.count)
        return (UncoveredHazards){0};
    search.graph = hazard_graph_of(arena, function);
    search.progress = NEW(arena, Progress, search.graph.stretches.count);
    search.is_due = NEW(arena, u64, search.graph.stretches.count / 64 + 1);
    count_ways_in(&search);
    reach(&search, 0);
    u32 stretch;
    while (take_due(&search, &stretch))
        visit(&search, stretch);
    return gather(&search);
}
