/* Trials drawn from the seed. Each draw starts a round, in which the trial is bent until it says something. */
#include "sim/inputs/source.h"

enum {
    MOST_REPAIRS = 4,
    HOPELESS_AFTER = 64,      /* rounds in which the original never ended well */
    TRAP_PERIOD = 4,          /* one round in so many is judged as it traps, and the others are bent to get past that */
    EXCUSED_TO_NARROW = 8,    /* trials, with nothing defined in them, after which half of the rounds have one lane */
    WRAPPING_PERIOD = 3,      /* one in so many rounds with small values keeps their top bits */
    VOIDS_WORTH_MENDING = 16, /* unless mending has worked */

    /* A bend that a third of the first rounds needed is made at once, except in one round of UNBENT_PERIOD. */
    HABIT_ROUNDS = 48,
    HABIT_SHARE = 3,
    FEWEST_FOR_HABIT = 4,
    UNBENT_PERIOD = 16,

    FIRST_STEP_LIMIT = 1000,
    STEPS_PER_INSTRUCTION = 40,
    LARGEST_STEP_LIMIT = 1 << 20,
    STEP_LIMIT_GROWTH = 8,
    LONG_ROUND_PERIOD = 32, /* one round in so many gets a grown limit */
    CHEAP_STEP_LIMIT = 20000,
    CHEAP_PATIENCE = 12, /* rounds before such a limit grows */
    COSTLY_PATIENCE = 2,
};

typedef enum {
    REPAIRING, /* until the original ends well */
    JUDGING,
    MENDING_BY_SEPARATION,
    MENDING_BY_ONE_LANE, /* one lane's undefined behaviour, or one wild value's, should not hide the others' faults */
    MENDING_BY_SMALL_VALUES,
    FINISHED,
} Phase;

typedef struct {
    TrialSource source;
    const Setup *setup;
    Trial trial;

    /* Of this round. */
    Phase phase;
    u32 repairs;
    Alignment alignment;
    bool is_small, has_replaced_lanes;

    /* Of all so far. */
    u32 rounds, usable, excused, voided, mended;
    u32 timeouts, misalignments[ALIGNS_ALL + 1];
    u64 step_limit;
    bool has_shown_defined;
} RandomSource;

static bool is_habit(const RandomSource *random, u32 times_needed)
{
    return times_needed >= FEWEST_FOR_HABIT && times_needed * HABIT_SHARE > MIN(random->rounds, HABIT_ROUNDS) &&
           random->trial.round % UNBENT_PERIOD;
}

static void leave_small_values(RandomSource *random)
{
    trial_make_small(&random->trial);
    if (!random->timeouts && random->rounds % WRAPPING_PERIOD == 0)
        random->trial.generator.small_mask |= WRAPPING_BITS;
}

static void apply_bends(RandomSource *random)
{
    if (random->is_small)
        leave_small_values(random);
    if (random->alignment)
        trial_align(&random->trial, random->setup->origins->largest_align, random->alignment);
}

static void start_round(RandomSource *random)
{
    const InputDomain *domain = &random->setup->domain;
    const u32 round = random->rounds++;
    const bool is_long = random->usable && round % LONG_ROUND_PERIOD == LONG_ROUND_PERIOD / 2;
    Trial *trial = &random->trial;

    trial_generate(trial, domain, round);
    /* What many lanes leave open, such as the order of their atomics, one lane does not. */
    if (random->excused > EXCUSED_TO_NARROW && !random->has_shown_defined && round % 2)
        trial_keep_one_lane(trial, domain, trial->lane_choice % domain->lanes);
    trial->step_limit = random->step_limit * (is_long ? STEP_LIMIT_GROWTH : 1);
    trial->avoids_traps = round % TRAP_PERIOD;

    random->phase = REPAIRING;
    random->repairs = 0;
    random->has_replaced_lanes = false;
    random->is_small = is_habit(random, random->timeouts);
    random->alignment = ALIGNS_NOTHING;
    for (Alignment alignment = ALIGNS_MEMORY; alignment <= ALIGNS_ALL; alignment++)
        if (is_habit(random, random->misalignments[alignment]))
            random->alignment = alignment;
    apply_bends(random);
}

static bool is_hopeless(const RandomSource *random)
{
    if (random->usable)
        return false;
    return random->rounds >= HOPELESS_AFTER ||
           (random->setup->reference->has_loops && random->step_limit > LARGEST_STEP_LIMIT);
}

static const Trial *next(TrialSource *source)
{
    RandomSource *random = (RandomSource *)source;

    if (random->phase != FINISHED)
        return &random->trial;
    if (is_hopeless(random))
        return NULL;
    start_round(random);
    return &random->trial;
}

/* Gives the lanes at fault the inputs of lanes that were not, and the second time switches them off too. */
static bool replace_lanes(RandomSource *random, const Outcome *outcome)
{
    const u64 healthy = outcome->lanes & ~outcome->faulty_lanes;
    Trial *trial = &random->trial;
    u64 donors = healthy;

    if (random->setup->domain.is_kernel)
        return trial_keep_one_lane(trial, &random->setup->domain, 0);
    if (!healthy)
        return false;
    if (random->has_replaced_lanes)
        trial->exec &= ~outcome->faulty_lanes;
    EACH_BIT(lane, outcome->faulty_lanes) {
        trial->generator.lane_keys[lane] = trial->generator.lane_keys[__builtin_ctzll(donors)];
        donors &= donors - 1;
        donors = donors ? donors : healthy;
    }
    random->has_replaced_lanes = true;
    return true;
}

static bool make_small(RandomSource *random)
{
    const bool was_small = random->is_small;

    random->is_small = true;
    return !was_small;
}

/* False where there is nothing left to try. */
static bool choose_repair(RandomSource *random, const Outcome *outcome)
{
    if (random->repairs++ == MOST_REPAIRS)
        return false;
    if (outcome->stop == WAVE_OUT_OF_STEPS) {
        random->timeouts += !random->is_small;
        return make_small(random);
    }
    if (outcome->excuse == EXCUSE_misaligned_access && random->alignment != ALIGNS_ALL) {
        const bool memory_may_do = !random->alignment && random->setup->origins->loads_pointers;
        random->alignment = memory_may_do ? ALIGNS_MEMORY : ALIGNS_ALL;
        random->misalignments[random->alignment]++;
        return true;
    }
    return replace_lanes(random, outcome) || make_small(random);
}

/* Until some trial has ended, the code may just be long. */
static void raise_step_limit(RandomSource *random)
{
    const u32 patience = random->step_limit < CHEAP_STEP_LIMIT ? CHEAP_PATIENCE : COSTLY_PATIENCE;

    if (!random->usable && random->rounds % patience == 0)
        random->step_limit *= STEP_LIMIT_GROWTH;
}

static void repair(RandomSource *random, const Outcome *outcome)
{
    if (choose_repair(random, outcome)) {
        apply_bends(random);
    } else if (outcome->stop == WAVE_TRAPPED) {
        random->trial.avoids_traps = false;
    } else {
        random->phase = FINISHED;
        if (outcome->stop == WAVE_OUT_OF_STEPS)
            raise_step_limit(random);
    }
}

/* Gives a kernel's pointers 4 GiB each, and its work-items an X of their own. False if that is not what it needs. */
static bool separate(RandomSource *random, ExcuseId why)
{
    const Setup *setup = random->setup;
    Trial *trial = &random->trial;
    u32 pointers = 0;

    if (!setup->domain.is_kernel || !setup->original->ir || (why != EXCUSE_race && why != EXCUSE_declared_apart))
        return false;
    EACH(argument, setup->original->ir->arguments)
        if (argument->is_pointer && argument->size == sizeof(u64))
            trial_override(trial, NAME_KERNARG + argument->offset / 4 + 1, filled_high_word(pointers++ % MOST_FILLS));
    if (setup->domain.most_items[0] == UINT32_MAX) {
        const u32 items = block_items(&trial->geometry);
        memcpy(trial->geometry.block, (u32[]){items, 1, 1}, sizeof trial->geometry.block);
        trial_set_group(trial, &setup->domain, 0, trial->group[0], 0);
    }
    return true;
}

static void mend(RandomSource *random, const Outcome *outcome)
{
    const bool is_worth_it = random->voided <= VOIDS_WORTH_MENDING || random->mended;

    if (random->phase == MENDING_BY_SMALL_VALUES || !is_worth_it) {
        random->voided++;
        random->phase = FINISHED;
    } else if (random->phase == JUDGING && separate(random, outcome->excuse)) {
        random->phase = MENDING_BY_SEPARATION;
    } else if (random->phase != MENDING_BY_ONE_LANE &&
               trial_keep_one_lane(&random->trial, &random->setup->domain, outcome->followed_lane)) {
        random->phase = MENDING_BY_ONE_LANE;
    } else {
        leave_small_values(random);
        random->phase = MENDING_BY_SMALL_VALUES;
    }
}

static bool learn(TrialSource *source, const Outcome *outcome)
{
    RandomSource *random = (RandomSource *)source;
    const bool is_mending = random->phase >= MENDING_BY_SEPARATION && random->phase != FINISHED;

    random->has_shown_defined = outcome->has_shown_defined;
    if (random->phase == REPAIRING && outcome->stop != WAVE_ENDED) {
        repair(random, outcome);
        return random->phase != FINISHED;
    }
    if (random->phase == REPAIRING) {
        random->usable++;
        random->trial.avoids_traps = false;
        random->phase = JUDGING;
    }
    if (outcome->result == TRIAL_VOID || (is_mending && outcome->result == TRIAL_UNUSABLE)) {
        mend(random, outcome);
    } else {
        random->mended += is_mending;
        random->excused += outcome->result == TRIAL_EXCUSED;
        random->phase = FINISHED;
    }
    return random->phase != FINISHED;
}

TrialSource *random_source(Arena *arena, const Setup *setup)
{
    const Program *original = setup->reference;
    const u64 by_size = FIRST_STEP_LIMIT + (u64)STEPS_PER_INSTRUCTION * original->sources.count;
    RandomSource *random = NEW(arena, RandomSource, 1);

    random->source = (TrialSource){next, learn};
    random->setup = setup;
    random->phase = FINISHED;
    random->step_limit = original->has_loops ? MIN(by_size, LARGEST_STEP_LIMIT) : UINT32_MAX;
    return &random->source;
}
