/* The changed lines that trials say nothing about, on their way from a judgement to each output. */
#include "sim/cli/show.h"
#include "sim/driver/measure.h"
#include "tests/support.h"
#include "traces/store.h"

#define LINES(...) ((Indexes){(u32[]){__VA_ARGS__}, COUNT(((u32[]){__VA_ARGS__}))})

static Result result_of(Verdict verdict, Gaps gaps)
{
    Result result = {"a.mir", "f", "gfx942"};

    record_judgement(test_arena(), &result, &(Judgement){verdict, .instructions = 1, .gaps = gaps});
    return result;
}

/* What follows the verdict's line. */
static const char *shown(Gaps gaps, bool is_verbose)
{
    const Result result = result_of(VERDICT_MATCH, gaps);
    char *buffer;
    size_t size;
    FILE *out = open_memstream(&buffer, &size);

    show_result(out, &result, (Style){.has_remarks = is_verbose});
    fclose(out);
    const char *text = TEXT("%s", strchr(buffer, '\n') + 1);
    free(buffer);
    return text;
}

static const char *json_of(Result result)
{
    json_t *object = result_json(&result);
    char *dumped = json_dumps(json_object_get(object, "untested"), JSON_COMPACT | JSON_ENCODE_ANY);
    const char *text = TEXT("%s", dumped);

    free(dumped);
    json_decref(object);
    return text;
}

Test(untested, text_has_one_line_of_ranges)
{
    cr_expect_str_empty(shown((Gaps){0}, true));
    cr_expect_str_eq(shown((Gaps){.never_ran_after = LINES(12, 13, 13, 14, 15, 40)}, false),
                     "  changed but never run: lines 12-15, 40 of the new code\n");
    cr_expect_str_eq(shown((Gaps){LINES(9, 9), LINES(3, 4), LINES(22)}, false),
                     "  changed but never run: line 9 of the original; lines 3-4 of the new code; "
                     "never observed: line 22 of the new code\n");
}

Test(untested, text_is_capped_unless_verbose)
{
    const Gaps gaps = {.unobserved = LINES(1, 3, 5, 7, 8, 10, 11, 11, 20)};

    cr_expect_str_eq(shown(gaps, false),
                     "  changed but never observed: lines 1, 3, 5, 7-8 and 3 more of the new code\n");
    cr_expect_str_eq(shown(gaps, true),
                     "  changed but never observed: lines 1, 3, 5, 7-8, 10-11, 20 of the new code\n");
}

Test(untested, json_tells_none_from_unknown)
{
    cr_expect_str_eq(json_of(result_of(VERDICT_INCONCLUSIVE, (Gaps){LINES(9, 9), LINES(3, 4)})),
                     "{\"never_ran_before\":[9],\"never_ran_after\":[3,4],\"unobserved\":[]}");
    cr_expect_str_eq(json_of(result_of(VERDICT_MATCH, (Gaps){0})),
                     "{\"never_ran_before\":[],\"never_ran_after\":[],\"unobserved\":[]}");
    cr_expect_str_eq(json_of(result_of(VERDICT_MISMATCH, (Gaps){0})), "null");
}

Test(untested, lines_are_stored_merged_queried_and_reported)
{
    const Result result = result_of(VERDICT_MATCH, (Gaps){LINES(9), LINES(3, 4), LINES(22)});
    const char *all = scratch("all.db");
    Database db;

    cr_assert(database_open(&db, scratch("a.db"), DATABASE_CREATE));
    store_result(&db, store_begin_run(&db, &(RunDescription){NULL, "mirsim", "0"}), 0, &result);
    database_close(&db);
    RUN("cp", "tests/fixtures/format_1.db", all);
    MIRSIM("merge", all, scratch("a.db"));
    cr_expect_str_eq(
        MIRSIM("sql", "--csv", "--db", all, "SELECT result_id, side, kind, line FROM untested ORDER BY line").output,
        "result_id,side,kind,line\n3,after,never ran,3\n3,after,never ran,4\n3,before,never ran,9\n"
        "3,after,unobserved,22\n");
    EXPECT_CONTAINS(MIRSIM("report", "--db", all, "-o", "-").output, json_of(result));
}
