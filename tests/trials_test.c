/* A new source of trials needs no change to the checker. */
#include "sim/inputs/setup.h"
#include "sim/inputs/source.h"
#include "tests/support.h"

/* Counts $sgpr4 up from a start, and stops once a trial has told it that all the new code has run. */
typedef struct {
    TrialSource source;
    const Setup *setup;
    Trial trial;
    u32 rounds;
    bool is_done;
} Counting;

enum { START = 1000000, PATIENCE = 1000 };

static const Trial *next(TrialSource *source)
{
    Counting *counting = (Counting *)source;

    trial_generate(&counting->trial, &counting->setup->domain, counting->rounds);
    trial_override(&counting->trial, UNIT_SGPR + 4, START + counting->rounds++);
    counting->trial.step_limit = PATIENCE;
    return counting->is_done ? NULL : &counting->trial;
}

static bool learn(TrialSource *source, const Outcome *outcome)
{
    Counting *counting = (Counting *)source;
    counting->is_done = coverage_count(outcome->coverage) + 1 == counting->setup->program->own_sources;
    return false;
}

static TrialSource *counting_source(Arena *arena, const Setup *setup)
{
    return arena_copy(arena, &(Counting){{next, learn}, setup}, sizeof(Counting));
}

Test(trials, a_source_chooses_them_and_learns_from_their_outcomes)
{
    const char *text = file_text("tests/fixtures/rare.mir");
    const Function *original = function_from("gfx90a", text);
    const Function *wrong = function_from("gfx90a", replaced(text, "S_MOV_B32 1", "S_MOV_B32 2"));
    const VerifyOptions options = {1, DEFAULT_TRIALS, .source = counting_source};

    const Judgement same = verify(test_arena(), original, original, options);
    cr_expect_eq(same.verdict, VERDICT_MATCH);
    cr_expect_eq(same.trials, 8);
    const Judgement differs = verify(test_arena(), original, wrong, options);
    cr_assert_eq(differs.verdict, VERDICT_MISMATCH);
    EXPECT_CONTAINS(differs.counterexample->trial, "1000007");
}
