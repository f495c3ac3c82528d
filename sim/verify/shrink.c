/* Makes a failing trial simple: few lanes, and small values. */
#include "sim/verify/comparison.h"

enum { WORK_BUDGET = 100000000, WORK_TO_START = 5000 };

typedef struct {
    Comparison *comparison;
    Trial *trial;
    DifferenceKind kind;
} Shrinker;

static bool accept_if_failing(Shrinker *shrinker, const Trial *candidate)
{
    Comparison *c = shrinker->comparison;

    if (c->work > WORK_BUDGET)
        return false;
    const bool fails = run_trial(c, candidate) == TRIAL_FAILS && c->difference.kind == shrinker->kind;
    c->work += WORK_TO_START;
    if (fails)
        *shrinker->trial = *candidate;
    return fails;
}

static void shrink_lanes(Shrinker *shrinker, i32 failing_lane)
{
    const Setup *setup = &shrinker->comparison->setup;
    Trial candidate = *shrinker->trial;

    if (trial_keep_one_lane(&candidate, &setup->domain,
                            failing_lane < 0 ? (u32)__builtin_ctzll(setup->lanes[0]) : (u32)failing_lane) &&
        accept_if_failing(shrinker, &candidate))
        return;
    if (setup->domain.is_kernel)
        return;
    for (u32 width = setup->domain.lanes / 2; width; width /= 2) {
        for (u32 end = setup->domain.lanes; end; end -= width) {
            candidate = *shrinker->trial;
            candidate.exec &= low_bits(setup->domain.lanes) & ~(low_bits(width) << (end - width));
            if (candidate.exec && candidate.exec != shrinker->trial->exec)
                accept_if_failing(shrinker, &candidate);
        }
    }
}

static bool try_value(Shrinker *shrinker, u32 name, u32 value)
{
    Trial candidate = *shrinker->trial;
    return trial_override(&candidate, name, value) && accept_if_failing(shrinker, &candidate);
}

static void shrink_value(Shrinker *shrinker, u32 name, u32 value, u32 align)
{
    if (try_value(shrinker, name, 0) || try_value(shrinker, name, MAX(align, 1U)) || !try_value(shrinker, name, value))
        return;
    /* Clears halves, then nibbles, then bits, from the top. */
    for (u32 width = 16; width; width /= 4) {
        for (u32 end = 32; end; end -= width) {
            const u32 simpler = value & ~(mask32(width) << (end - width));
            if (simpler != value && try_value(shrinker, name, simpler))
                value = simpler;
        }
    }
}

bool is_free_input(const Side *side, const Input *input)
{
    return input_is_free(side->program, &side->bindings, input);
}

u32 kernarg_word(const Setup *setup, u32 word)
{
    u32 value;

    memcpy(&value, setup->dispatch[0].bytes + setup->layout.explicit_start + word * sizeof value, sizeof value);
    return value;
}

static void restart(Comparison *c, const Trial *trial)
{
    setup_set_trial(&c->setup, trial);
    side_start(c->original);
}

static void shrink_values(Shrinker *shrinker)
{
    Comparison *c = shrinker->comparison;

    EACH(input, c->setup.reference->inputs) {
        restart(c, shrinker->trial);
        if (is_free_input(c->original, input) && c->work <= WORK_BUDGET)
            shrink_value(shrinker, input->unit,
                         wave_word(c->original->waves[0], input->place, (u64)__builtin_ctzll(c->setup.lanes[0])),
                         c->setup.origins->pointer_uses[input->unit].align);
    }
    for (u32 word = 0; word < MIN(words_for(c->setup.explicit_bytes * 8), MOST_OVERRIDES); word++) {
        restart(c, shrinker->trial);
        shrink_value(shrinker, NAME_KERNARG + word, kernarg_word(&c->setup, word), 1);
    }
}

void shrink_failure(Comparison *c)
{
    Shrinker shrinker = {c, &c->samples[THE_COUNTEREXAMPLE], c->difference.kind};

    c->work = 0;
    shrink_lanes(&shrinker, c->difference.lane);
    shrink_values(&shrinker);
    run_trial(c, shrinker.trial);
}
