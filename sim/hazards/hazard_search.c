/* Chains do not depend on one another, and have finitely many states. So each state is taken through each stretch at
 * most once, however many paths bring it there. */
#include "sim/hazards/hazard_search.h"

#include "sim/hazards/hazard_graph.h"

typedef struct {
    Names seen; /* the states of all chains that ever arrived */
    Chains arrived;
    bool is_started, is_queued;
    UncoveredHazards *uncovered; /* at each instruction; NULL until there is one */
} Progress;

typedef struct {
    Arena *arena;
    HazardRows rows;
    HazardGraph graph;
    Progress *progress;
    Indexes queue;
    Chains live, complete; /* kept for their memory */
} Search;

static void enqueue(Search *search, u32 stretch)
{
    if (!search->progress[stretch].is_queued)
        PUSH(search->arena, search->queue, stretch);
    search->progress[stretch].is_queued = true;
}

static void reach(Search *search, u32 stretch)
{
    if (!search->progress[stretch].is_started)
        enqueue(search, stretch);
}

static void send(Search *search, const Chain *chain, u32 stretch)
{
    Progress *progress = &search->progress[stretch];

    if (names_find(&progress->seen, (const char *)&chain->state, sizeof chain->state))
        return;
    char *key = arena_copy(search->arena, &chain->state, sizeof chain->state);
    names_add(search->arena, &progress->seen, key, sizeof chain->state, key);
    PUSH(search->arena, progress->arrived, *chain);
    enqueue(search, stretch);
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

    progress->is_started = true;
    progress->is_queued = false;
    search->live.count = 0;
    EACH(chain, progress->arrived)
        PUSH(search->arena, search->live, *chain);
    progress->arrived.count = 0;
    for (u32 place = 0; place < stretch->footprints.count; place++) {
        if (!is_first && !search->live.count)
            break;
        search->complete.count = 0;
        chains_advance(search->arena, &search->live, &stretch->footprints.at[place], &search->complete);
        EACH(chain, search->complete)
            record(search, chain, at, place);
        if (is_first)
            chains_start(search->arena, &search->live, &stretch->footprints.at[place], &search->rows);
    }
    EACH(chain, search->live)
        send_on(search, *chain, at);
    EACH(next, stretch->next)
        reach(search, *next);
    if (stretch->callee)
        reach(search, search->graph.bodies.at[stretch->callee].entry);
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
    reach(&search, 0);
    for (u32 i = 0; i < search.queue.count; i++)
        visit(&search, search.queue.at[i]);
    return gather(&search);
}
