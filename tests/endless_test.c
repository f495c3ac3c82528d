/* A run that repeats a state is put forward, and must end as if it had not been. */
#include "sim/verify/comparison.h"
#include "tests/support.h"

static const char *const STORING_LOOP = "bb.0:\n"
                                        "bb.1:\n"
                                        "$vgpr2 = V_XOR_B32_e32 $vgpr3, $vgpr2, implicit $exec\n"
                                        "S_CMP_EQ_U32 $sgpr0, 5, implicit-def $scc\n"
                                        "DS_WRITE_B8_gfx9 $vgpr0, $vgpr2, 0, 0, implicit $exec\n"
                                        "S_BRANCH %bb.1";
static const char *const SHOWING_LOOP = "bb.0:\nbb.1:\nS_NOP 0, implicit $vgpr0_vgpr1_vgpr2\nS_BRANCH %bb.1";

typedef struct {
    u64 steps, work;
    u32 comparisons;
    const char *why;
} Ending;

static Ending ending_of(const char *body, u64 step_limit, bool is_watched, bool is_traced)
{
    Comparison *comparison =
        comparison_new(function_of("gfx942", body), function_of("gfx942", body), (VerifyOptions){1});
    Trial trial = {0};

    trial_generate(&trial, &comparison->setup.domain, 0);
    trial.step_limit = step_limit;
    trial.is_traced = is_traced;
    if (!is_watched)
        comparison->original->vigil = NULL;
    cr_assert_eq(run_original(comparison, &trial), WAVE_OUT_OF_STEPS);
    const Ending ending = {comparison->original->steps, comparison->work,
                           comparison->flow.sites.count ? comparison->flow.sites.at->most_runs : 0,
                           comparison->original->stopped->why};
    comparison_free(comparison);
    return ending;
}

Test(endless, the_counts_are_those_of_the_whole_run)
{
    const char *const bodies[] = {STORING_LOOP, SHOWING_LOOP};
    const u64 limits[] = {10, 100, 5001, 100003};

    for (u32 i = 0; i < 2 * COUNT(bodies) * COUNT(limits); i++) {
        const char *body = bodies[i / 2 % COUNT(bodies)];
        const u64 limit = limits[i / 2 / COUNT(bodies)];
        const Ending whole = ending_of(body, limit, false, i % 2), cut = ending_of(body, limit, true, i % 2);
        cr_expect_eq(cut.comparisons, whole.comparisons);
        cr_expect_eq(cut.steps, whole.steps);
        cr_expect_eq(cut.work, whole.work);
        cr_expect_str_eq(cut.why, whole.why);
    }
}

Test(endless, a_limit_that_no_run_could_reach_is_met)
{
    const u64 limit = 1ULL << 50;

    cr_expect_gt(ending_of(STORING_LOOP, limit, true, false).steps, limit);
    cr_expect_gt(ending_of(STORING_LOOP, limit, true, true).steps, limit);
}
