/* Shares a comparison's trials and work among the sources, and tames any trial that turns out wild. */
#include "sim/inputs/source.h"

enum {
    FIRST_RANDOM_ROUNDS = 4, /* cycles are measured on them */
    SEEDING_ROUNDS = 24,     /* before the search starts */
    TRACE_PERIOD = 6,        /* of the random trials among those */
    LARGEST_TAMED_ALIGN = 256,
};

typedef enum { RANDOM, LAUNCHES, SEARCH, LOOPS, SOURCES } SourceKind;

/* Each one's part of the trials, and of the work. Hostile values reach most of the code that has no loop. */
static const u32 shares_with_loops[SOURCES] = {[RANDOM] = 4, [LAUNCHES] = 5, [SEARCH] = 2, [LOOPS] = 2};
static const u32 shares_without[SOURCES] = {[RANDOM] = 12, [LAUNCHES] = 2, [SEARCH] = 3};

typedef struct {
    TrialSource source;
    Arena *arena;
    const Setup *setup;
    InputFlow *flow;
    bool has_changes;
    struct {
        TrialSource *source; /* NULL where it does not apply, or has no more */
        u64 spent;           /* in work, with a trial's part of the budget at the least */
        u32 rounds;
    } sources[SOURCES];
    const Seed *busiest; /* the traced trial that did the most work */
    u64 most_work;

    Trial trial;
    SourceKind current;
    u32 rounds;
    bool is_in_round, is_tamed;
} Rota;

static bool is_due(const Rota *rota, SourceKind kind)
{
    if (rota->rounds < FIRST_RANDOM_ROUNDS && rota->sources[RANDOM].source)
        return kind == RANDOM;
    return kind == RANDOM || kind == LAUNCHES || rota->rounds >= SEEDING_ROUNDS;
}

/* The one that has had least for its share, among those that have not said no. */
static SourceKind neediest(const Rota *rota, u32 declined)
{
    const u32 *shares = rota->setup->reference->has_loops ? shares_with_loops : shares_without;
    SourceKind best = SOURCES;

    for (SourceKind kind = 0; kind < SOURCES; kind++) {
        if (!rota->sources[kind].source || declined >> kind & 1 || !is_due(rota, kind))
            continue;
        if (best == SOURCES || rota->sources[kind].spent * shares[best] < rota->sources[best].spent * shares[kind])
            best = kind;
    }
    return best;
}

static const Trial *start_round(Rota *rota)
{
    const Setup *setup = rota->setup;

    if (rota->rounds == SEEDING_ROUNDS && rota->busiest && setup->reference->has_loops && rota->has_changes)
        rota->sources[LOOPS].source = loop_source(rota->arena, setup, rota->flow, rota->busiest);
    for (u32 declined = 0;; declined |= 1U << rota->current) {
        rota->current = neediest(rota, declined);
        if (rota->current == SOURCES)
            return NULL;
        TrialSource *source = rota->sources[rota->current].source;
        const Trial *trial = source->next(source);
        if (trial) {
            rota->rounds++;
            rota->sources[rota->current].rounds++;
            return trial;
        }
        /* The search may be offered more. */
        if (rota->current != SEARCH)
            rota->sources[rota->current].source = NULL;
    }
}

static const Trial *next(TrialSource *source)
{
    Rota *rota = (Rota *)source;

    if (rota->is_tamed)
        return &rota->trial;
    TrialSource *current = rota->is_in_round ? rota->sources[rota->current].source : NULL;
    const Trial *trial = current ? current->next(current) : start_round(rota);
    if (!trial)
        return NULL;
    const u32 own_rounds = rota->sources[RANDOM].rounds;
    trial_copy(&rota->trial, trial);
    rota->trial.round = rota->rounds - 1;
    if (rota->current == RANDOM && rota->has_changes && own_rounds <= SEEDING_ROUNDS && own_rounds % TRACE_PERIOD == 1)
        rota->trial.is_traced = true;
    return &rota->trial;
}

static void keep_as_seed(Rota *rota, const Outcome *outcome)
{
    if (rota->sources[SEARCH].source)
        search_offer(rota->sources[SEARCH].source, &rota->trial);
    /* A launch that makes sense is the better start, whatever it cost. */
    const u64 work = rota->current == LAUNCHES ? outcome->work + outcome->budget : outcome->work;
    if (rota->rounds <= SEEDING_ROUNDS && work > rota->most_work) {
        rota->most_work = work;
        rota->busiest = seed_of(rota->arena, &rota->trial, rota->flow);
    }
}

static bool learn(TrialSource *source, const Outcome *outcome)
{
    Rota *rota = (Rota *)source;
    TrialSource *current = rota->sources[rota->current].source;

    rota->is_tamed = outcome->result == TRIAL_WILD;
    if (rota->is_tamed) {
        trial_tame(&rota->trial, outcome->wishes,
                   MIN(rota->setup->origins->largest_promised_align, LARGEST_TAMED_ALIGN));
        return true;
    }
    if (rota->trial.is_traced && outcome_counts(outcome))
        keep_as_seed(rota, outcome);
    rota->is_in_round = current->learn(current, outcome);
    rota->sources[rota->current].spent += MAX(outcome->work, rota->is_in_round ? 0 : WORK_PER_TRIAL);
    return rota->is_in_round;
}

TrialSource *all_sources(Arena *arena, const Setup *setup, InputFlow *flow, bool has_changes)
{
    Rota *rota = NEW(arena, Rota, 1);

    *rota = (Rota){{next, learn}, arena, setup, flow, has_changes};
    rota->sources[RANDOM].source = random_source(arena, setup);
    if (setup->changed && setup->domain.is_kernel && setup->explicit_bytes)
        rota->sources[LAUNCHES].source = launch_source(arena, setup, flow);
    if (has_changes)
        rota->sources[SEARCH].source = search_source(arena, setup, flow);
    return &rota->source;
}
