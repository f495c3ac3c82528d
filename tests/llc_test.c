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
    const Ran ran = MIRSIM("llc", "--db", scratch("a.db"), "--llc", llc, "--timeout", "2", INPUT,
                           "docs/examples/fold-operands.mir", "docs/examples/swap.mir");

    EXPECT_STATUS(ran, 3);
    cr_expect_str_eq(MIRSIM("sql", "--csv", "--db", scratch("a.db"), "SELECT verdict, reason FROM results").output,
                     "verdict,reason\ninconclusive,llc crashed (Segmentation fault)\ninconclusive,llc timed out after "
                     "2 s\nmatch,\n");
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
