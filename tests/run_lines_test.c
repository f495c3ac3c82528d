/* Reading lit tests, and running their RUN lines against a stand-in for llc. */
#include "sim/driver/lit/condition.h"
#include "sim/driver/lit/run_lines.h"
#include "sim/driver/llc/flags.h"
#include "tests/support.h"

#include <sys/stat.h>

static LitScript script_of(Arena *arena, const char *text)
{
    return lit_script(arena, "t.ll", text, split_text(arena, "asserts target=x86_64-pc-linux-gnu", " "));
}

/* A line for each: its number, and its flags or why it is skipped. */
static const char *planned(const char *text)
{
    Arena arena = {0};
    const LitScript script = script_of(&arena, text);
    const LlcLines lines = llc_lines(&arena, &script);
    const char *all = TEXT("%s", script.error ?: "");

    EACH(line, lines) {
        all = TEXT("%s%u", all, line->line);
        if (line->skip.kind)
            all = TEXT("%s %s: %s", all, skip_reason(line->skip.kind), line->skip.detail ?: "");
        for (u32 i = 0; !line->skip.kind && i < line->flags.count; i++)
            all = TEXT("%s [%s]", all, line->flags.at[i]);
        EACH(replacement, line->replacements)
            all = TEXT("%s %s>%s", all, replacement->from, replacement->to);
        all = TEXT("%s\n", all);
    }
    arena_free(&arena);
    return all;
}

Test(run_lines, are_read_as_lit_and_a_shell_would)
{
    static const char *const cases[][2] = {
        {"; RUN: llc -mcpu=a < %s | FileCheck %s\n;RUN:llc -mcpu=b<%s 2>&1|count 0", "1 [-mcpu=a]\n2 [-mcpu=b]\n"},
        {"# RUN: llc -run-pass x \\\r\n# RUN:   -o - %s 2> %t.err \\\r\n\r\n# RUN: | FileCheck %s\r\n",
         "1 [-run-pass] [x]\n"},
        {"; RUN: llc -passes='a<b>,c(d)' \"-x y\" -z=a\\;b %s -o %t && llc -O0 %s; true",
         "1 [-passes=a<b>,c(d)] [-x y] [-z=a;b]\n1 [-O0]\n"},
        {"; RUN: llc -odd='$(touch x)' -remarks=%t.yaml -pass-remarks-output x %s", "1 [-odd=$(touch x)]\n"},
        {"; RUN: env A=b llc-22 -O1 %s\n; END.\n; RUN: llc -O2 %s", "1 [-O1]\n"},
        {"; DEFINE: %{cpu} = a\n; DEFINE: %{run} = llc -mcpu=%{cpu} %s\n; RUN: %{run}\n; REDEFINE: %{cpu} = b\n"
         "; RUN: %{run}",
         "3 [-mcpu=a]\n5 [-mcpu=b]\n"},
        {"; RUN: sed 's/V/5/g' %s | llc\n; RUN: sed -e 's|V|6|' %s > %t.6\n; RUN: llc < %t.6", "1 V>5\n3 V>6\n"},
        {"; RUN: opt %s | FileCheck %s --check-prefix=llc", ""},
    };

    for (u32 i = 0; i < COUNT(cases); i++)
        cr_expect_str_eq(planned(cases[i][0]), cases[i][1]);
}

Test(run_lines, that_cannot_apply_say_why)
{
    static const char *const cases[][2] = {
        {"; RUN: not llc %s\n; RUN: not --crash llc %s", "1 llc is meant to fail: \n2 llc is meant to fail: \n"},
        {"; RUN: opt %s | llc", "1 the input comes from elsewhere: opt\n"},
        {"; RUN: sed 's/a.*b/c/' %s | llc", "1 the input comes from elsewhere: sed\n"},
        {"; RUN: llc %s -o %t\n; RUN: llc -O0 %t", "1\n2 the input comes from elsewhere: llc\n"},
        {"; RUN: llc %S/Inputs/a.ll", "1 the input comes from elsewhere: another file\n"},
        {"; RUN: llc -mtriple=%triple %s", "1 a flag needs lit: -mtriple=%triple\n"},
        {"; RUN: llc %s\n; XFAIL: *", "1 lit expects no success: XFAIL: *\n"},
        {"; REQUIRES: asserts, zlib\n; RUN: llc %s", "2 lit expects no success: REQUIRES: zlib\n"},
        {"; UNSUPPORTED: asserts\n; RUN: llc %s", "2 lit expects no success: UNSUPPORTED: asserts\n"},
        {"; REQUIRES: asserts\n; XFAIL: target={{.*}}-aix{{.*}}\n; RUN: llc %s", "3\n"},
    };

    for (u32 i = 0; i < COUNT(cases); i++)
        cr_expect_str_eq(planned(cases[i][0]), cases[i][1]);
}

Test(run_lines, that_repeat_work_run_once)
{
    cr_expect_str_eq(planned("; RUN: llc -mcpu=a -O0 -run-pass=x < %s\n"
                             "; RUN: llc --O0 -run-pass x -show-mc-encoding -mcpu=a %s -o -\n"
                             "; RUN: llc -mcpu=b -O0 -run-pass=x %s\n"),
                     "1 [-mcpu=a] [-O0] [-run-pass=x]\n3 [-mcpu=b] [-O0] [-run-pass=x]\n");
    cr_expect_str_eq(planned("; RUN: llc -run-pass=x -run-pass=y %s\n; RUN: llc -run-pass=y -run-pass=x %s"),
                     "1 [-run-pass=x] [-run-pass=y]\n2 [-run-pass=y] [-run-pass=x]\n");
}

Test(run_lines, that_are_broken_have_a_place)
{
    EXPECT_CONTAINS(planned("\n; RUN: llc 'a %s"), "t.ll:2:3: error: the RUN line has a quote");
    EXPECT_CONTAINS(planned("; RUN: llc \\\ndefine"), "t.ll:1:3: error: the line ends in");
    EXPECT_CONTAINS(planned(";; REQUIRES: (a"), "t.ll:1:4: error: the condition is malformed");
}

Test(run_lines, survive_any_text)
{
    static const char *const pieces[] = {"RUN:", "DEFINE:", "REQUIRES:", "%{a}", "=",  " llc ", " sed ", "s/a/b/", "%s",
                                         "'",    "\"",      "\\",        "\n",   "|",  "&",     "2>",    "<",      "(",
                                         ")",    "!",       "{{",        "}}",   "-o", " ",     "-e",    "not"};
    Random random = {1};

    for (u32 round = 0; round < 3000; round++) {
        Arena arena = {0};
        const char *text = "";
        for (u32 i = 0; i < 24; i++)
            text = arena_printf(&arena, "%s%s", text, PICK(&random, pieces));
        const LitScript script = script_of(&arena, text);
        const LlcLines lines = llc_lines(&arena, &script);
        EACH(line, lines)
            EACH(flag, line->flags)
                if (strchr(*flag, '%'))
                    cr_expect_fail("%s", text);
        arena_free(&arena);
    }
}

Test(run_lines, have_conditions)
{
    const char *features[] = {"a", "c++", "target=x-y"};
    const Strings offered = {features, COUNT(features)};

    cr_expect_eq(condition_truth("b || a && !(b || !c++)", offered), TRUTH_HOLDS);
    cr_expect_eq(condition_truth("a && b || !a", offered), TRUTH_FAILS);
    cr_expect_eq(condition_truth("target={{x|z}}-y", offered), TRUTH_HOLDS);
    cr_expect_eq(condition_truth("target={{x}}", offered), TRUTH_FAILS);
    cr_expect_eq(condition_truth("a b", offered), TRUTH_MALFORMED);
}

Test(run_lines, replace_as_sed_does)
{
    Arena arena = {0};

    cr_expect_str_eq(sed_apply(&arena, "a a\nb a a", (Replacement){"a", "aa", false}), "aa a\nb aa a");
    cr_expect_str_eq(sed_apply(&arena, "a a\nb a a", (Replacement){"a", "", true}), " \nb  ");
    arena_free(&arena);
}

#define BODY \
    "---\nname: f\nbody: |\n  bb.0:\n    $vgpr0 = V_MOV_B32_e32 VALUE, implicit $exec\n    SI_RETURN implicit " \
    "$vgpr0\n"
#define RUNS(flags) "# RUN: sed s/VALUE/1/ %s | llc " flags "\n"

Test(run_lines, of_a_folder_end_in_a_verdict_or_a_counted_skip)
{
    write_file(scratch("llc"), "#!/bin/sh\ncase \"$*\" in\n--version) echo 'LLVM version 99';;\n"
                               "*-novel*) echo 'Unknown command line argument' >&2; exit 1;;\n"
                               "*=wrong*) sed 's/e32 1/e32 2/';;\n*) cat;;\nesac\n");
    chmod(scratch("llc"), 0700);
    mkdir(scratch("tests"), 0700);
    write_file(scratch("tests/a.mir"),
               RUNS("-mcpu=gfx942 -run-pass=right") RUNS("-mcpu=gfx1100 -run-pass=wrong") RUNS("-mcpu=tahiti")
                   RUNS("-mtriple=r600 -mcpu=cayman") RUNS("-run-pass=right") RUNS("-mcpu=gfx942 -novel") BODY);
    write_file(scratch("tests/b.ll"), "; RUN: opt %s\n");

    const Ran ran =
        MIRSIM("llc", "--llc", scratch("llc"), "--db", scratch("a.db"), "--junit", scratch("j.xml"), scratch("tests"));
    EXPECT_STATUS(ran, 1);
    EXPECT_CONTAINS(ran.output, "a[VALUE=1].mir: f (gfx942 -run-pass=right): match");
    EXPECT_CONTAINS(ran.output, "a[VALUE=1].mir: f (gfx1100 -run-pass=wrong): mismatch after wrong");
    EXPECT_CONTAINS(ran.output, "a.mir:3: skipped: mirsim lacks the processor: tahiti");
    EXPECT_CONTAINS(ran.output, "1 match, 1 mismatch; 5 skips");
    EXPECT_CONTAINS(file_text(scratch("j.xml")), "tests=\"7\" failures=\"1\" errors=\"0\" skipped=\"5\"");

    MIRSIM("merge", scratch("b.db"), scratch("a.db"));
    cr_expect_str_eq(MIRSIM("sql", "--csv", "--db", scratch("b.db"), "SELECT line, reason FROM skips").output,
                     "line,reason\n3,mirsim lacks the processor\n4,another architecture\n5,no processor is named\n"
                     "6,this llc refuses the flags\n,no RUN line runs llc\n");

    cr_expect_eq(MIRSIM("llc", "--llc", scratch("llc"), "--no-db", scratch("tests/b.ll")).status, 3);

    u32 skips = 0;
    for (u32 shard = 1; shard <= 3; shard++) {
        const Ran part = MIRSIM("llc", "--llc", scratch("llc"), "--no-db", "--json", "--shard", TEXT("%u/3", shard),
                                scratch("tests"));
        for (const char *at = strstr(part.output, "\"skipped\""); at; at = strstr(at + 1, "\"skipped\""))
            skips++;
    }
    cr_expect_eq(skips, 5);
}
