/* A few trials with very long loops. It raises each input that a comparison depends on for as long as the run grows
 * with it, up to what the budget affords. */
#include "sim/inputs/source.h"

enum {
    FIRST_VALUE = 80,
    GROWTH = 8,
    VALUE_STEP = 16, /* values stay multiples of this, which a kernel may count on */
    LARGEST_VALUE = 1 << 20,
    FLAT_UNTIL = 1 << 13, /* a loop that takes large steps may not grow at first */
    MOST_INPUTS = 6,
    AFFORDED_TRIALS = 12, /* the work of one is kept to so small a part of the budget */
    STEPS_PER_VALUE = 16, /* times the steps of the last trial, as a limit */
};

typedef struct {
    TrialSource source;
    const Setup *setup;
    const InputFlow *flow;
    const Seed *seed;
    Trial trial;

    u64 tried;
    u32 input, value; /* the second is 0 between inputs */
    u64 last_work, last_steps;
    bool is_last;
} LoopSource;

/* Of the comparisons that ran most often. */
static bool pick_input(LoopSource *loops)
{
    u32 most_runs = 0;

    if (__builtin_popcountll(loops->tried) == MOST_INPUTS)
        return false;
    EACH(site, loops->flow->sites) {
        EACH_BIT(index, site->inputs & ~loops->tried) {
            const FlowInput *input = &loops->flow->inputs[index];
            const bool is_scalar_count =
                input->kind != FROM_GROUP_ID && !(input->uses & USE_ELEMENTS & ~(1U << ELEMENT_INTEGER));
            if (is_scalar_count && site->most_runs > most_runs) {
                most_runs = site->most_runs;
                loops->input = (u32)index;
            }
        }
    }
    loops->tried |= 1ULL << loops->input;
    return most_runs;
}

static const Trial *next(TrialSource *source)
{
    LoopSource *loops = (LoopSource *)source;

    if (!loops->value) {
        if (!pick_input(loops))
            return NULL;
        loops->value = FIRST_VALUE;
        loops->last_work = loops->last_steps = 0;
        loops->is_last = false;
    }
    loops->trial = loops->seed->trial;
    loops->trial.is_traced = false;
    loops->trial.step_limit = MAX(loops->trial.step_limit, loops->last_steps) * STEPS_PER_VALUE;
    trial_set_input(&loops->trial, &loops->setup->domain, loops->flow->inputs[loops->input], loops->value);
    return &loops->trial;
}

static u32 next_value(LoopSource *loops, const Outcome *outcome)
{
    const u64 afforded = outcome->budget / AFFORDED_TRIALS;
    const bool has_grown = outcome->work > loops->last_work;

    if (!outcome_counts(outcome) || loops->is_last || (!has_grown && loops->value > FLAT_UNTIL) ||
        loops->value > LARGEST_VALUE)
        return 0;
    if (outcome->work * GROWTH <= afforded)
        return loops->value * GROWTH + VALUE_STEP;
    const u64 fitting = loops->value * afforded / MAX(outcome->work, 1U) / VALUE_STEP * VALUE_STEP;
    loops->is_last = true;
    return fitting > loops->value * 2ULL ? (u32)fitting : 0;
}

static bool learn(TrialSource *source, const Outcome *outcome)
{
    LoopSource *loops = (LoopSource *)source;

    loops->value = next_value(loops, outcome);
    loops->last_work = outcome->work;
    loops->last_steps = outcome->steps;
    return false;
}

TrialSource *loop_source(Arena *arena, const Setup *setup, const InputFlow *flow, const Seed *seed)
{
    return arena_copy(arena, &(LoopSource){{next, learn}, setup, flow, seed}, sizeof(LoopSource));
}
