/* A run that fails, is cut off or checks nothing must not look like one that succeeded. */
#include "tests/support.h"

#include <sys/stat.h>
#include <unistd.h>

#define GOOD "docs/examples/dce.mir"
#define RIGHT "docs/examples/swap.mir"
#define WRONG "docs/examples/swap-wrong.mir"

static Ran compare(const char *old, const char *new) { return MIRSIM("compare", "--db", scratch("a.db"), old, new); }

#define RECORD(label, command, ...) MIRSIM(command, "--db", scratch("a.db"), "--label", label, __VA_ARGS__)

Test(failures, a_later_configuration_hides_no_alarm)
{
    RECORD("mon", "diff", RIGHT, RIGHT, "--mcpu", "gfx942");
    RECORD("mon", "diff", RIGHT, RIGHT, "--mcpu", "gfx942", "--mattr", "-xnack");
    RECORD("mon", "check", RIGHT, "--mcpu", "gfx942");
    RECORD("tue", "diff", "./docs//examples/swap.mir", WRONG, "--mcpu", "gfx942");
    RECORD("tue", "diff", RIGHT, RIGHT, "--mcpu", "gfx942", "--mattr", "-xnack");
    RECORD("tue", "check", RIGHT, "--mcpu", "gfx942");
    const Ran ran = compare("mon", "tue");

    EXPECT_STATUS(ran, 1);
    EXPECT_CONTAINS(ran.output, "new alarm  match  mismatch");
    EXPECT_CONTAINS(ran.output, "3 functions compared\n");
    cr_expect_eq(
        occurrences(MIRSIM("report", "--db", scratch("a.db"), "tue", "-o", "-").output, ",\"swap_and_scale\","), 3);
    cr_expect_str_eq(
        MIRSIM("sql", "--csv", "--db", scratch("a.db"), "SELECT previous_run_id, run_id FROM regressions").output,
        "previous_run_id,run_id\n1,4\n");
}

Test(failures, only_a_repeat_of_its_test_clears_an_alarm)
{
    RECORD("mon", "diff", RIGHT, RIGHT);
    RECORD("tue", "diff", RIGHT, WRONG, "--seed", "2");
    RECORD("tue", "diff", RIGHT, RIGHT);
    const Ran hidden = compare("mon", "tue");

    EXPECT_STATUS(hidden, 3);
    EXPECT_CONTAINS(hidden.errors, "hide 1 earlier alarm");
    RECORD("tue", "diff", RIGHT, RIGHT, "--seed", "2");
    cr_expect_eq(compare("mon", "tue").status, 0);
}

Test(failures, sole_configurations_are_paired_and_others_are_not)
{
    RECORD("one", "check", GOOD, "--passes", "dce");
    RECORD("other", "check", GOOD, "--passes", "none");
    RECORD("both", "check", GOOD, "--passes", "none");
    RECORD("both", "check", GOOD, "--passes", "dce");

    EXPECT_CONTAINS(compare("one", "other").output, "1 function compared, 1 of them across flags or features\n");
    EXPECT_CONTAINS(compare("one", "both").output, "1 function compared; 1 only in the new run\n");
    cr_expect_eq(compare("one", "both").status, 0);
    EXPECT_CONTAINS(compare("both", "one").output, "missing");
}

Test(failures, compare_says_what_a_run_lacks)
{
    static const char *const lacking[][2] = {
        {"empty", "holds no results"}, {"cut", "did not finish"}, {"partial", "had 1 error"}};

    RECORD("whole", "check", GOOD);
    RECORD("empty", "check", GOOD, "--function", "absent");
    RECORD("partial", "check", GOOD, scratch("absent.mir"));
    RECORD("cut", "check", GOOD);
    MIRSIM("sql", "--db", scratch("a.db"), "--write", "UPDATE run SET finished = label != 'cut'");
    for (u32 i = 0; i < COUNT(lacking); i++) {
        const Ran as_old = compare(lacking[i][0], "whole"), as_new = compare("whole", lacking[i][0]);
        EXPECT_STATUS(as_old, 3);
        EXPECT_CONTAINS(as_old.errors, lacking[i][1]);
        cr_expect_neq(as_new.status, 0);
        EXPECT_CONTAINS(as_new.errors, lacking[i][1]);
    }
    EXPECT_CONTAINS(MIRSIM("report", "--db", scratch("a.db"), "cut", "-o", "-").output, "\"cut\",\"unfinished\":1");
    EXPECT_CONTAINS(MIRSIM("report", "--db", scratch("a.db"), "whole", "-o", "-").output, "\"whole\",\"unfinished\":0");
    RECORD("cut", "check", GOOD);
    const Ran repeated_to_its_end = compare("cut", "whole");
    EXPECT_STATUS(repeated_to_its_end, 0);
    cr_expect_str_empty(repeated_to_its_end.errors);
    RECORD("reseeded", "check", GOOD, "--seed", "2", "--trials", "9");
    EXPECT_CONTAINS(compare("whole", "reseeded").errors, "different seeds");
    EXPECT_CONTAINS(compare("whole", "reseeded").errors, "different numbers of trials");
}

Test(failures, files_folders_and_shards_that_give_nothing_are_named)
{
    write_file(scratch("bare.mir"), "--- |\n  declare void @f()\n...\n");
    mkdir(scratch("folder"), 0700);
    const Ran bare = MIRSIM("check", "--no-db", GOOD, scratch("bare.mir"));
    const Ran folder = RECORD("x", "check", GOOD, scratch("folder"), "--junit", "-");
    const Ran first = MIRSIM("check", "--no-db", GOOD, "--shard", "1/2"),
              second = MIRSIM("check", "--no-db", GOOD, "--shard", "2/2");

    EXPECT_STATUS(bare, 3);
    EXPECT_CONTAINS(bare.errors, "bare.mir holds no functions");
    EXPECT_CONTAINS(bare.output, "1 match; 1 file without functions");
    cr_expect_eq(MIRSIM("lint", GOOD, scratch("bare.mir")).status, 3);
    EXPECT_STATUS(folder, 2);
    EXPECT_CONTAINS(folder.output, "errors=\"1\"");
    EXPECT_CONTAINS(MIRSIM("report", "--db", scratch("a.db"), "-o", "-").output, "holds no .mir file");
    cr_expect_eq(first.status + second.status, 3);
    EXPECT_CONTAINS(TEXT("%s%s", first.errors, second.errors), "holds none of the functions");
}

Test(failures, a_feature_that_is_ignored_is_named)
{
    const Ran ran = MIRSIM("check", "--no-db", GOOD, "--mattr", "+wavefrontsize32,-xnack,+wavefrontsize46,cumode");

    cr_expect_str_eq(ran.errors,
                     "mirsim: warning: the feature '+wavefrontsize46' means nothing to mirsim, and is ignored\n");
}

Test(failures, no_failed_run_leaves_a_green_junit_file)
{
    const char *xml = scratch("j.xml");
    const char *const faults[][2] = {{"--db", "/absent/a.db"}, {"--function", "absent"}, {"--mcpu", "gfx1"}};

    for (u32 i = 0; i < COUNT(faults); i++) {
        cr_assert_eq(RECORD("x", "check", GOOD, "--junit", xml).status, 0);
        EXPECT_CONTAINS(file_text(xml), "errors=\"0\"");
        cr_expect_eq(RECORD("x", "check", GOOD, "--junit", xml, faults[i][0], faults[i][1]).status, 2);
        cr_expect(access(xml, F_OK) || strstr(file_text(xml), "errors=\"1\""), "%s", faults[i][0]);
    }
    RECORD("x", "check", GOOD, "--junit", xml);
    cr_expect_eq(MIRSIM("check", GOOD, "--trials", "many", "--junit", xml).status, 2);
    cr_expect_neq(access(xml, F_OK), 0);
    write_file(xml, "notes");
    MIRSIM("check", "--junit", xml);
    cr_expect_str_eq(file_text(xml), "notes");
}

Test(failures, a_full_disk_prints_only_what_was_stored)
{
    const char *many = "";

    for (u32 i = 0; i < 100; i++)
        many = TEXT("%s%s", many, replaced(file_text(GOOD), "unused_square", TEXT("f%u", i)));
    write_file(scratch("many.mir"), many);
    const Ran ran = RUN("prlimit", "--fsize=300000", mirsim_path(), "check", "--json", "--db", scratch("a.db"),
                        "--junit", scratch("j.xml"), scratch("many.mir"));

    EXPECT_STATUS(ran, 2);
    cr_expect_str_eq(MIRSIM("sql", "--db", scratch("a.db"), "SELECT count(*) AS n FROM results").output,
                     TEXT("n\n%u\n", occurrences(ran.output, "\n")));
    EXPECT_CONTAINS(file_text(scratch("j.xml")), "errors=\"1\"");
}

Test(failures, an_interrupted_trace_leaves_no_file)
{
    const Ran ran = RUN("timeout", "0.5", mirsim_path(), "run", "--mcpu", "gfx942",
                        "tests/cases/commands/run_without_end.mir", "--trace", scratch("trace.txt"));

    EXPECT_STATUS(ran, 124);
    cr_expect_str_eq(RUN("ls", scratch("")).output, "");
}

Test(failures, threads_that_cannot_start_are_no_alarm)
{
    const Ran ran = RUN("env", "OMP_STACKSIZE=1000000G", mirsim_path(), "check", "--no-db", "-j2", GOOD);

    EXPECT_STATUS(ran, 2);
    EXPECT_CONTAINS(ran.errors, "--jobs");
}

Test(failures, control_characters_stay_text)
{
    const char *name = "\"=a\\e[2J\\x7f\\x9b\\uFFFE\\nb \u00e9\"", *path = scratch("\033[1m\n.mir"),
               *db = scratch("\033.db"), *broken = scratch("broken.mir");

    write_file(path, replaced(file_text(RIGHT), "swap_and_scale", name));
    write_file(scratch("wrong.mir"), replaced(file_text(WRONG), "swap_and_scale", name));
    write_file(broken, document_of("S_BRANCH %bb.4 ; \033[2J"));
    const Ran all[] = {MIRSIM("diff", "--db", db, path, scratch("wrong.mir"), "--junit", "-"),
                       MIRSIM("sql", "--db", db, "--csv", "SELECT function, -1 AS n FROM results"),
                       MIRSIM("sql", "--db", db, "SELECT * FROM results"),
                       MIRSIM("replay", "--db", db),
                       MIRSIM("check", "--no-db", "--json", path),
                       MIRSIM("stats", path),
                       MIRSIM("lint", "--mcpu", "gfx942", broken),
                       MIRSIM("check", path, "--mcpu", "\033[2J"),
                       MIRSIM("merge", db, db)};

    for (u32 i = 0; i < COUNT(all); i++) {
        const char *text = TEXT("%s%s", all[i].output, all[i].errors);
        cr_expect(!strpbrk(text, "\033\x7f\x9b") && (strstr(text, "\\x1b") || strstr(text, "\\u001B")), "%u: %s", i,
                  text);
    }
    EXPECT_CONTAINS(all[0].output, "=a\\x1b[2J\\x7f\\xc2\\x9b\\xef\\xbf\\xbe\\x0ab \u00e9 (gfx90a): mismatch");
    cr_expect_null(strstr(all[0].output, "\xef\xbf\xbe"));
    EXPECT_CONTAINS(all[1].output, "\n\"'=a");
    EXPECT_CONTAINS(all[1].output, "\",-1\n");
}
