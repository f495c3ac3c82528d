/* The llc driver, against stand-ins for llc. tests/external has the real one. */
#include "tests/support.h"

#include <sys/stat.h>

#define INPUT "docs/examples/dce.mir"

static const char *stand_in(const char *script)
{
    write_file(scratch("llc"),
               TEXT("#!/bin/sh\n[ \"$1\" = --version ] && echo 'LLVM version 99' && exit\n%s\n", script));
    chmod(scratch("llc"), 0700);
    return scratch("llc");
}

#define BREAKS_ADDS "sed s/V_ADD_U32/V_SUB_U32/"

Test(llc, bisects_a_list_of_passes)
{
    const char *llc = stand_in("case \"$*\" in *third*) " BREAKS_ADDS ";; *) cat;; esac");
    const Ran ran = MIRSIM("llc", "--db", scratch("a.db"), "--llc", llc, INPUT, "--", "-run-pass=first,second",
                           "-run-pass", "third,fourth,fifth");

    EXPECT_STATUS(ran, 1);
    EXPECT_CONTAINS(ran.output, "mismatch after third");
    EXPECT_CONTAINS(ran.output, ">+ %3:vgpr_32 = V_SUB_U32_e32");
    EXPECT_CONTAINS(MIRSIM("sql", "--db", scratch("a.db"), "SELECT llc_version FROM runs").output, "LLVM version 99");
}

Test(llc, bisects_a_pipeline_by_instance)
{
    const char *llc = stand_in("case \"$*\" in\n*-print-after-all*) for p in a b a c; do echo \"# *** IR Dump After "
                               "Some (odd) Pass ($p) ***:\"; done >&2;;\n"
                               "*-stop-after=a,0*|*-stop-after=b,0*) cat;;\n*) " BREAKS_ADDS ";;\nesac");
    EXPECT_CONTAINS(MIRSIM("llc", "--no-db", "--json", "--llc", llc, INPUT).output, "\"pass\": \"a\"");
}

Test(llc, a_crash_or_a_time_out_is_recorded_and_the_other_files_go_on)
{
    const char *llc = stand_in("text=$(cat)\ncase \"$text\" in *unused_square*) kill -SEGV $$;; *scramble*) exec sleep "
                               "60;; esac\nprintf '%s\\n' \"$text\"");
    const Ran ran = MIRSIM("llc", "--db", scratch("a.db"), "--llc", llc, "--timeout", "1", INPUT,
                           "docs/examples/fold-operands.mir", "docs/examples/swap.mir");

    EXPECT_STATUS(ran, 1);
    cr_expect_str_eq(MIRSIM("sql", "--csv", "--db", scratch("a.db"), "SELECT verdict, reason FROM results").output,
                     "verdict,reason\ncrash,llc crashed (Segmentation fault)\ncrash,llc timed out after "
                     "1 s\nmatch,\n");
    cr_expect_eq(MIRSIM("llc", "--no-db", "--llc", scratch("absent"), INPUT).status, 2);
}

Test(llc, flags_reach_it_as_they_are)
{
    const char *llc = stand_in(TEXT("printf '[%%s]' \"$@\" > '%s'; cat", scratch("words")));

    MIRSIM("llc", "--no-db", "--llc", llc, INPUT, "--", "-odd=$(x); y", "-o", "elsewhere");
    EXPECT_CONTAINS(file_text(scratch("words")), "[-odd=$(x); y][-mcpu=gfx942]");
}

Test(llc, fuzz_stores_one_reduced_finding_for_one_fault)
{
    const char *llc = stand_in("sed s/S_ADD_I32/S_SUB_I32/");
    const Ran ran = MIRSIM("fuzz", "--db", scratch("a.db"), "--llc", llc, "--count", "24", "--trials", "32", "--",
                           "-mcpu=gfx942", "-run-pass=broken");

    EXPECT_STATUS(ran, 1);
    EXPECT_CONTAINS(ran.output, "24 functions");
    cr_expect_str_eq(MIRSIM("sql", "--csv", "--db", scratch("a.db"),
                            "SELECT count(*) < 3, min(pass), min(instructions_before) <= 4 FROM results")
                         .output,
                     "count(*) < 3,min(pass),min(instructions_before) <= 4\n1,broken,1\n");
    cr_expect_eq(MIRSIM("replay", "--db", scratch("a.db")).status, 1);
    cr_expect_eq(MIRSIM("fuzz", "--no-db", "--mcpu", "gfx1100", "--count", "40").status, 0);
}

/* A stand-in that runs `action` where its input matches the pattern, and else changes nothing. It counts its runs. */
static const char *failing_on(const char *pattern, const char *action)
{
    return stand_in(TEXT("echo >> '%s'\ntext=$(cat)\ncase \"$text\" in %s) %s;; esac\nprintf '%%s\\n' \"$text\"",
                         scratch("runs"), pattern, action));
}

static const char *numbered_functions(u32 count)
{
    const char *text = "";

    for (u32 i = 0; i < count; i++)
        text = TEXT("%s%s", text, replaced(file_text(INPUT), "unused_square", TEXT("f%u_", i)));
    write_file(scratch("many.mir"), text);
    return scratch("many.mir");
}

Test(llc, a_crash_is_an_alarm_of_its_function_alone_in_few_runs)
{
    const char *input = numbered_functions(64), *db = scratch("a.db");

    MIRSIM("llc", "--db", db, "--trials", "4", "--llc", stand_in("cat"), input);
    const char *llc = failing_on("*f9_*|*f50_*", "kill -SEGV $$");
    const Ran ran = MIRSIM("llc", "--db", db, "--trials", "4", "--llc", llc, input, "--junit", scratch("j.xml"));

    EXPECT_STATUS(ran, 1);
    EXPECT_CONTAINS(ran.output, "f9_ (gfx942): crash: llc crashed (Segmentation fault)");
    EXPECT_CONTAINS(ran.output, "f50_ (gfx942): crash");
    EXPECT_CONTAINS(ran.output, "62 match, 2 crash");
    cr_expect_leq(strlen(file_text(scratch("runs"))), 26);
    EXPECT_CONTAINS(file_text(scratch("j.xml")), "failures=\"2\"");
    cr_expect_eq(occurrences(MIRSIM("compare", "--db", db, "1", "2").output, "new alarm"), 2);
    cr_expect_str_eq(
        MIRSIM("sql", "--db", db, "SELECT sum(alarms) + (SELECT count(*) FROM regressions) AS n FROM runs").output,
        "n\n4\n");
    cr_expect_eq(MIRSIM("llc", "--no-db", "--llc", llc, input, "--function", "f10_").status, 0);
    EXPECT_CONTAINS(MIRSIM("reduce", "--llc", llc, input, "--function", "f9_").output, "# crash: llc crashed");
}

Test(llc, a_selector_that_gives_up_names_the_function_and_the_opcode)
{
    const char *llc = failing_on("*f40_*", "echo 'LLVM ERROR: unable to legalize instruction: %1:_(s1) = nsw G_FOO "
                                           "%0:_(s16) (in function: f40_)' >&2; exit 1");
    const Ran ran = MIRSIM("llc", "--json", "--no-db", "--llc", llc, numbered_functions(64), "--function", "f40_");

    EXPECT_CONTAINS(ran.output, "unable to legalize instruction: G_FOO\"");
    cr_expect_leq(strlen(file_text(scratch("runs"))), 3);

    llc = failing_on("*f0_*", "echo 'LLVM ERROR: unable to translate instruction: fadd' >&2; exit 1");
    EXPECT_CONTAINS(MIRSIM("llc", "--json", "--no-db", "--llc", llc, numbered_functions(1)).output,
                    "unable to translate instruction\"");
}

Test(llc, failures_are_told_apart)
{
    static const struct {
        const char *pattern, *action, *said;
        int status;
    } cases[] = {
        {"*f1_*", "exit 134", "2 match, 1 crash", 1},
        {"*f1_*", "echo 'LLVM ERROR: Cannot select' >&2; exit 1", "2 match, 1 crash", 1},
        {"*f1_*", "echo 'Stack dump: Running pass \"f(a,b)\" on module' >&2; exit 134", "llc crashed (Aborted)\n", 1},
        {"*f1_*", "echo 'Stack dump: Running pass \"a\" on module' >&2; exit 134", "(Aborted): Running pass \"a\"\n",
         1},
        {"*f1_*", "exec >&- 2>&-; sleep 60", "2 match, 1 crash", 1},
        {"*f1_*", "echo 'error: unsupported call' >&2; exit 1", "2 match; 1 error", 2},
        {"*f1_*", "echo junk; exit", "2 match, 1 inconclusive", 3},
        {"*f0_*f2_*", "sleep 60", "2 match, 1 inconclusive", 3},
        {"*", "kill -ABRT $$", ": 3 crash", 1},
        {"*", "echo 'LLVM ERROR: no such pass' >&2; kill -ABRT $$", "0 functions", 2},
        {"*", "echo \"'gfx942' is not a recognized processor for this target\" >&2", "0 functions", 2},
        {"*", "echo \"'+asked' is not a recognized feature for this target\" >&2", "0 functions", 2},
        {"*", "echo \"'+unasked' is not a recognized feature for this target\" >&2", ": 3 match", 0},
    };
    const char *input = numbered_functions(3);

    for (u32 i = 0; i < COUNT(cases); i++) {
        const Ran ran = MIRSIM("llc", "--no-db", "--timeout", "1", "--llc",
                               failing_on(cases[i].pattern, cases[i].action), input, "--", "-mattr=+asked");
        EXPECT_STATUS(ran, cases[i].status);
        EXPECT_CONTAINS(ran.output, cases[i].said);
    }
}

Test(llc, nothing_that_it_starts_outlives_mirsim)
{
    const char *lock = scratch("lock"), *mark = scratch("started");
    const char *llc = stand_in(TEXT("flock '%s' sh -c 'touch \"$0\"; sleep 60' '%s'", lock, mark));

    RUN("sh", "-c", "\"$0\" llc --no-db --llc \"$1\" \"$2\" & until [ -e \"$3\" ]; do sleep 0.1; done; kill -KILL $!",
        mirsim_path(), llc, INPUT, mark);
    cr_expect_eq(RUN("flock", "--wait", "5", lock, "true").status, 0);
    cr_expect_eq(MIRSIM("llc", "--no-db", "--timeout", "1", "--llc", llc, INPUT).status, 1);
    cr_expect_eq(RUN("flock", "--wait", "5", lock, "true").status, 0);
}

Test(llc, passes_are_listed_once_and_counted_from_the_start)
{
    const char *llc =
        stand_in(TEXT("case \"$*\" in\n*-start-before*-print-after-all*) exit 1;;\n*-print-after-all*) echo >> '%s'\n"
                      "for p in a b a machineverifier c d; do echo \"# *** IR Dump After It ($p) ***:\"; done >&2;;\n"
                      "*-stop-after=a,0*) exit 1;;\n*-stop-after=[ab],*) cat;;\n*) " BREAKS_ADDS ";;\nesac",
                      scratch("listings")));
    const Ran ran = MIRSIM("llc", "--no-db", "--llc", llc, numbered_functions(3), "--", "-start-before=b");

    cr_expect_eq(occurrences(ran.output, "mismatch after c:"), 3, "%s", ran.output);
    cr_expect_null(strstr(ran.output, "could not be judged"));
    cr_expect_str_eq(file_text(scratch("listings")), "\n");
}

Test(llc, bisects_nested_passes_of_the_new_manager)
{
    const char *llc = stand_in(
        "case \"$*\" in *-stop-after*) exit 1;; *'=f(a,b<x,y>) '*|*'=f(a) '*) cat;; *) " BREAKS_ADDS ";; esac");

    EXPECT_CONTAINS(MIRSIM("llc", "--no-db", "--llc", llc, INPUT, "--", "-passes=f(a,b<x,y>,c),d").output,
                    "mismatch after c:");
}

Test(llc, a_run_lines_processor_is_passed_on_as_written_and_others_are_mentioned)
{
    const char *llc = stand_in(TEXT("echo \"$*\" > '%s'; cat", scratch("words")));

    write_file(scratch("a.mir"), TEXT("# RUN: llc -mcpu=gfx1102\n%s", file_text(INPUT)));
    const Ran ran = MIRSIM("llc", "--no-db", "--llc", llc, scratch("a.mir"), "--", "-O1");

    EXPECT_CONTAINS(file_text(scratch("words")), "-mcpu=gfx1102 ");
    EXPECT_CONTAINS(ran.output, "(gfx1102)");
    EXPECT_CONTAINS(ran.errors, "for gfx1102 alone");
    cr_expect_str_empty(MIRSIM("llc", "--no-db", "--llc", llc, INPUT).errors);
}

Test(llc, broken_bitcode_is_refused)
{
    write_file(scratch("a.bc"), "BC\xc0\xde");
    const Ran ran = MIRSIM("llc", "--no-db", "--llc", stand_in("cat"), INPUT, scratch("a.bc"));

    EXPECT_STATUS(ran, 2);
    EXPECT_CONTAINS(ran.errors, "a.bc:1:1: error: ");
}

#define FUZZ(llc) \
    MIRSIM("fuzz", "--no-db", "--llc", llc, "--count", "12", "--trials", "32", "--junit", scratch("j.xml"), "--", \
           "-mcpu=gfx942", "-run-pass=broken")

Test(llc, the_test_of_a_hang_has_a_time_limit)
{
    write_file(scratch("hangs.mir"), replaced(document_of("S_ENDPGM 0"), "name: ", "name: slow_"));
    const Ran ran = MIRSIM("reduce", scratch("hangs.mir"), "--llc", failing_on("*slow_*", "sleep 60"), "--timeout", "1",
                           "--", "-mcpu=gfx942");

    EXPECT_CONTAINS(ran.output, "--no-db --timeout 1 --");
    cr_expect_null(strstr(ran.output, "RUN: llc"));
}

Test(llc, fuzz_spends_no_time_on_reducing_a_hang)
{
    const char *llc = failing_on("*fuzz_1_0*", "sleep 60");
    const Ran ran = MIRSIM("fuzz", "--no-db", "--llc", llc, "--count", "1", "--timeout", "1", "--", "-mcpu=gfx942",
                           "-run-pass=broken");

    EXPECT_STATUS(ran, 1);
    EXPECT_CONTAINS(ran.output, "timed out");
    EXPECT_CONTAINS(ran.output, "wrong code comes first");
}

Test(llc, fuzz_that_checks_nothing_says_why)
{
    const Ran ran = FUZZ(stand_in("kill -SEGV $$"));

    EXPECT_STATUS(ran, 3);
    EXPECT_CONTAINS(ran.errors, "no function reached a verdict; the commonest reason: llc crashed");
    EXPECT_CONTAINS(file_text(scratch("j.xml")), "skipped=\"1\"");
}

Test(llc, fuzz_that_checks_little_says_why)
{
    const Ran ran = FUZZ(failing_on("*fuzz_1_[2-9]*", "echo 'error: no licence' >&2; exit 1"));

    EXPECT_STATUS(ran, 3);
    EXPECT_CONTAINS(ran.errors, "under half of the functions reached a verdict");
    EXPECT_CONTAINS(ran.errors, "no licence");
}

Test(llc, fuzz_keeps_crashes_and_alarms_that_do_not_recur_alone)
{
    const Ran crash = FUZZ(failing_on("*fuzz_1_3*", "kill -SEGV $$"));
    const Ran in_company =
        FUZZ(failing_on("*fuzz_1_0*fuzz_1_1*", "text=$(echo \"$text\" | sed s/S_ADD_I32/S_SUB_I32/)"));

    EXPECT_STATUS(crash, 1);
    EXPECT_CONTAINS(crash.output, "reduced to:");
    EXPECT_CONTAINS(crash.output, "11 match, 1 crash");
    EXPECT_STATUS(in_company, 1);
    EXPECT_CONTAINS(in_company.output, "did not recur alone");
}
