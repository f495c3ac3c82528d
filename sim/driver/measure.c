#include "sim/driver/measure.h"

#include "sim/lower/program.h"

#include <stdlib.h>

enum { MOST_TIMED_INSTRUCTIONS = 5000000 };

Metrics metrics_of(Resources resources)
{
    return (Metrics){true,
                     {[METRIC_SGPRS] = resources.registers.sgprs,
                      [METRIC_VGPRS] = resources.registers.vgprs,
                      [METRIC_AGPRS] = resources.registers.agprs,
                      [METRIC_OCCUPANCY] = resources.occupancy.waves,
                      [METRIC_INSTRUCTIONS] = resources.instructions,
                      [METRIC_CYCLES] = UNMEASURED,
                      [METRIC_SPILLS] = resources.spills,
                      [METRIC_SCRATCH_BYTES] = resources.scratch_bytes}};
}

bool measure_cycles(Comparison *comparison, bool changed, Cycles *mean, Profile *profile)
{
    Timer *timer = timer_new(false);
    const Observers observers = {{timer_observer(timer)}, 1};
    u32 ended = 0;

    timer_fill_profile(timer, profile);
    *mean = (Cycles){0};
    for (u32 sample = 0; sample < comparison_samples(comparison); sample++) {
        const bool ends = comparison_watch(comparison, changed, sample, &observers);
        const Cycles cycles = timer_finish(timer);
        ended += ends;
        for (Spent kind = 0; ends && kind < SPENT_KINDS; kind++)
            mean->spent[kind] += cycles.spent[kind];
    }
    for (Spent kind = 0; ended && kind < SPENT_KINDS; kind++) {
        mean->spent[kind] = (mean->spent[kind] + ended / 2) / ended;
        mean->total += mean->spent[kind];
    }
    comparison_end_watch(comparison);
    timer_free(timer);
    return ended;
}

const char *time_alone(const Function *function, u64 seed, Cycles *mean, Profile *profile)
{
    Comparison *comparison = comparison_new(function, NULL, (VerifyOptions){.seed = seed, .trials = DEFAULT_TRIALS});
    const Judgement judgement = comparison_judge(comparison, profile->arena);
    const bool ends = judgement.verdict != VERDICT_UNSUPPORTED && measure_cycles(comparison, false, mean, profile);

    comparison_free(comparison);
    return ends ? NULL : judgement.reason ?: "it did not end";
}

void run_on_one_unit(Grid *grid, const Function *function, Timer *timer)
{
    const u32 occupancy = launch_resources(function, grid->dynamic_lds, block_items(&grid->geometry)).occupancy.waves;

    grid->runner = timer_run_groups;
    grid->runner_context = timer;
    grid->resident_groups = resident_groups(function->target, occupancy, block_items(&grid->geometry));
}

static const char *run_timed(Arena *results, const Function *function, const Grid *given, Cycles *cycles,
                             Profile *profile)
{
    Arena arena = {0};
    Timer *timer = timer_new(true);
    Program *program = lower_alone(function);
    Grid grid = grid_on_copies(&arena, given);

    timer_fill_profile(timer, profile);
    observers_add(&grid.observers, timer_observer(timer));
    run_on_one_unit(&grid, function, timer);
    const char *error = grid_run(&arena, program, &grid).error;
    const char *obstacle = error ? arena_printf(results, "%s", error) : NULL;
    *cycles = timer_finish(timer);
    timer_free(timer);
    program_free(program);
    arena_free(&arena);
    return obstacle;
}

const char *time_launch(const Function *function, const Grid *given, Cycles *cycles, Profile *profile)
{
    return run_timed(profile->arena, function, given, cycles, profile);
}

bool measure_launch_cycles(const LaunchSide *side, Cycles *cycles, Profile *profile)
{
    Arena scratch = {0};
    const bool is_timed = side->instructions && side->instructions <= MOST_TIMED_INSTRUCTIONS &&
                          !run_timed(&scratch, side->function, &side->grid, cycles, profile);

    arena_free(&scratch);
    return is_timed;
}

/* The walk goes backward. */
static void note_pressure(void *context, const Inst *inst, Pressure pressure, const u64 *live)
{
    Pressure **next = context;

    (void)inst, (void)live;
    --*next;
    **next = pressure;
}

Pressure *pressure_profile(Arena *arena, const Function *function, u32 *count)
{
    Arena scratch = {0};
    const Liveness liveness = liveness_compute(&scratch, function);

    *count = 0;
    EACH_INST(inst, function)
        ++*count;
    Pressure *profile = NEW(arena, Pressure, *count);
    pressure_walk(&liveness, note_pressure, &(Pressure *){profile + *count});
    arena_free(&scratch);
    return profile;
}

/* Prints JSON on one line, and releases it. */
static const char *json_text(Arena *arena, json_t *value)
{
    char *dumped = json_dumps(value, 0);
    const char *text = arena_printf(arena, "%s\n", dumped);

    free(dumped);
    json_decref(value);
    return text;
}

static json_t *witness_json(Witness witness)
{
    return json_pack("{so so so}", "value", text_json(witness.value), "line",
                     witness.line ? json_integer(witness.line) : json_null(), "instruction",
                     text_json(witness.instruction));
}

static const char *counterexample_json(Arena *arena, const Counterexample *example)
{
    json_t *inputs = json_object();

    EACH(input, example->inputs)
        json_object_set_new(inputs, input->name, text_json(input->value));
    return json_text(arena,
                     json_pack("{ss so so so so so}", "kind", example->kind, "location", text_json(example->location),
                               "lane", example->lane < 0 ? json_null() : json_integer(example->lane), "before",
                               witness_json(example->before), "after", witness_json(example->after), "inputs", inputs));
}

static LineNumbers line_numbers(Indexes lines) { return (LineNumbers){lines.at, lines.count}; }

static Untested untested_of(const Judgement *judgement)
{
    const Gaps *gaps = &judgement->gaps;
    const bool has_no_fault = judgement->verdict == VERDICT_MATCH || judgement->verdict == VERDICT_INCONCLUSIVE;

    /* Instructions are counted only once trials have begun. */
    return (Untested){has_no_fault && judgement->instructions,
                      {[GAP_NEVER_RAN_BEFORE] = line_numbers(gaps->never_ran_before),
                       [GAP_NEVER_RAN_AFTER] = line_numbers(gaps->never_ran_after),
                       [GAP_UNOBSERVED] = line_numbers(gaps->unobserved)}};
}

void record_judgement(Arena *arena, Result *result, const Judgement *judgement)
{
    TrialCount *counts = NEW(arena, TrialCount, judgement->excuses.count);

    result->verdict = verdict_name(judgement->verdict);
    result->reason = judgement->reason;
    result->blocker = judgement->blocker;
    result->trials = judgement->trials;
    result->executed = judgement->executed;
    result->executable = judgement->instructions;
    result->untested = untested_of(judgement);
    if (judgement->counterexample) {
        result->counterexample = counterexample_json(arena, judgement->counterexample);
        result->trial = judgement->counterexample->trial;
    }
    result->set_aside = counts;
    result->set_aside_count = judgement->excuses.count;
    EACH(count, judgement->excuses)
        *counts++ = (TrialCount){count->excuse, count->voids, count->trials};
}
