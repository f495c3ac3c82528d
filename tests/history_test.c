/* What compare says of figures, and pruning. */
#include "tests/support.h"
#include "traces/store.h"

typedef struct {
    const char *function;
    Metric metric;
    i64 value;
} Change;

/* A result for each, with all other figures at 100. */
static void record(const char *label, const Change *changes, u32 count, bool applies)
{
    Database db;

    cr_assert(database_open(&db, scratch("a.db"), DATABASE_CREATE));
    const i64 run = store_begin_run(&db, &(RunDescription){label, "mirsim", "0"});
    for (u32 i = 0; i < count; i++) {
        Result result = {"a.mir", changes[i].function, "gfx942", .verdict = "match", .after.metrics.is_known = true};
        for (Metric metric = 0; metric < METRIC_COUNT; metric++)
            result.after.metrics.values[metric] = applies && metric == changes[i].metric ? changes[i].value : 100;
        store_result(&db, run, i, &result);
    }
    store_finish_run(&db, run);
    database_close(&db);
}

#define COMPARE(...) MIRSIM("compare", "--db", scratch("a.db"), __VA_ARGS__)

static void expect_in_order(const char *text, const char *const *parts)
{
    for (const char *rest = text; *parts; parts++) {
        rest = strstr(rest, *parts);
        cr_assert_not_null(rest, "no '%s' at its place in:\n%s", *parts, text);
    }
}

Test(history, compare_opens_with_totals_and_ranks_what_changed)
{
    static const Change changes[] = {
        {"a", METRIC_VGPRS, 101},  {"b", METRIC_CYCLES, 200}, {"c", METRIC_CYCLES, 400}, {"d", METRIC_OCCUPANCY, 99},
        {"e", METRIC_SPILLS, 101}, {"f", METRIC_CYCLES, 25},  {"g", METRIC_SGPRS, 108},  {"added", METRIC_CYCLES, 9999},
    };

    record("old", changes, COUNT(changes) - 1, false);
    record("new", changes, COUNT(changes), true);
    const Ran ran = COMPARE("old", "new");
    EXPECT_STATUS(ran, 1);
    /* The seventh root of 2 * 4 / 4. */
    expect_in_order(ran.output, (const char *[]){"7 functions compared", "700 -> 1025  (+10.41%", "5 regressions",
                                                 " e ", " d ", " c ", " b ", " a ", "1 improvement", " f ", NULL});
    cr_expect_null(strstr(ran.output, " g "));
    EXPECT_CONTAINS(COMPARE("old", "new", "--all").output, " g ");
    cr_expect_eq(occurrences(COMPARE("old", "new", "--json").output, "\n"), 5);
    expect_in_order(COMPARE("old", "new", "--json", "--all").output,
                    (const char *[]){"\"total\"", "\"worse\"", "\"better\"", NULL});
}

Test(history, sgprs_that_cost_no_wave_are_no_regression)
{
    static const Change changes[] = {{"g", METRIC_SGPRS, 108}};

    record("old", changes, 1, false);
    record("new", changes, 1, true);
    cr_expect_eq(COMPARE("old", "new").status, 0);
    MIRSIM("sql", "--write", "--db", scratch("a.db"), "UPDATE result SET occupancy_after = 99 WHERE run_id = 2");
    EXPECT_CONTAINS(COMPARE("old", "new").output, "2 regressions");
}

static const char *answer(const char *sql)
{
    return strchr(MIRSIM("sql", "--csv", "--db", scratch("a.db"), sql).output, '\n') + 1;
}

Test(history, pruning_frees_programs_and_reuses_no_id)
{
    const char *db = scratch("a.db");

    MIRSIM("check", "--db", db, "--label", "one", "docs/examples/dce.mir");
    const char *lone = answer("SELECT count(*) FROM content");
    MIRSIM("check", "--db", db, "--label", "two", "docs/examples/swap.mir");
    MIRSIM("check", "--db", db, "--label", "one", "docs/examples/dce.mir");
    MIRSIM("check", "--db", db, "docs/examples/fold-operands.mir");

    cr_expect_eq(MIRSIM("prune", "--db", db).status, 2);
    cr_expect_eq(MIRSIM("prune", "--db", db, "two", "typo").status, 2);
    cr_expect_str_eq(MIRSIM("prune", "--db", db, "--keep", "2").output, "1 run dropped\n");
    cr_expect_str_eq(MIRSIM("prune", "--db", db, "4").output, "1 run dropped\n");
    cr_expect_str_eq(answer("SELECT count(*) FROM content"), lone);
    MIRSIM("check", "--db", db, "docs/examples/dce.mir");
    cr_expect_str_eq(answer("SELECT run_id, result_id FROM results"), "1,1\n3,3\n5,5\n");
}
