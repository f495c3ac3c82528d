/* The commands, as a user runs them. */
#include "sim/fuzz/generate.h"
#include "tests/support.h"

#include <jansson.h>
#include <sys/stat.h>
#include <unistd.h>

#define GOOD "docs/examples/fold-operands.mir"
#define SWAP "docs/examples/swap.mir", "docs/examples/swap-wrong.mir"

Test(cli, an_alarm_has_no_colour_outside_a_terminal)
{
    const Ran alarm = MIRSIM("diff", "--no-db", SWAP);

    EXPECT_STATUS(alarm, 1);
    cr_expect_null(strchr(alarm.output, '\033'));
}

Test(cli, wrong_usage_is_status_2_with_a_reason)
{
    static const char *const cases[][3] = {{"--mcpu", "gfx9000", "no target"},   {"--passes", "dce,nope", "'nope'"},
                                           {"--trials", "0", "from 1"},          {"--shard", "4/3", "I/N"},
                                           {"--function", "absent", "'absent'"}, {"-j", "two", "number"}};

    for (u32 i = 0; i < COUNT(cases); i++) {
        const Ran ran = MIRSIM("check", "--no-db", GOOD, cases[i][0], cases[i][1]);
        EXPECT_STATUS(ran, 2);
        EXPECT_CONTAINS(ran.errors, cases[i][2]);
    }
}

Test(cli, results_do_not_depend_on_threads)
{
    mkdir(scratch("folder"), 0700);
    for (u32 file = 0; file < 6; file++) {
        const char *text = "";
        for (u32 i = 0; i < 5; i++)
            text = TEXT("%s%s", text,
                        generate_function(test_arena(), TEXT("f%u", i), target_default(processor_find("gfx942")),
                                          file * 5 + i));
        write_file(scratch(TEXT("folder/%u.mir", file)), text);
    }
    const Ran one = MIRSIM("check", "--no-db", "--json", "-mcpu=gfx942", "-j1", scratch("folder"));
    cr_expect_eq(occurrences(one.output, "\"verdict\": \"match\""), 30);
    cr_expect_str_eq(MIRSIM("check", "--no-db", "--json", "-mcpu=gfx942", "-j5", scratch("folder")).output, one.output);
}

Test(cli, a_function_on_one_side_only_is_inconclusive)
{
    const Ran ran = MIRSIM("diff", "--no-db", "--json", GOOD, "docs/examples/dce.mir");

    EXPECT_STATUS(ran, 3);
    cr_expect_eq(occurrences(ran.output, "\"inconclusive\""), 2);
}

Test(cli, opt_reads_standard_input_and_never_replaces_its_input)
{
    const char *path = scratch("in.mir"), *text = file_text("tests/fixtures/dead_move.mir");
    const Ran piped = run_words((const char *[]){mirsim_path(), "opt", "-", NULL}, text);

    cr_expect(strstr(piped.output, "S_ENDPGM") && !strstr(piped.output, "S_MOV"), "%s", piped.output);
    write_file(path, text);
    cr_assert(!symlink(path, scratch("link.mir")));
    cr_expect_eq(MIRSIM("opt", path, "-o", scratch("link.mir")).status, 2);
    cr_expect_eq(MIRSIM("check", "--no-db", path, "--junit", path).status, 2);
    cr_expect_str_eq(file_text(path), text);
    cr_expect_eq(MIRSIM("opt", path, "-o", "/dev/full").status, 2);
}

Test(cli, an_output_that_cannot_be_finished_leaves_the_old_one)
{
    write_file(scratch("out.mir"), "old");
    const Ran ran = RUN("prlimit", "--fsize=100", mirsim_path(), "opt", GOOD, "-o", scratch("out.mir"));

    EXPECT_STATUS(ran, 2);
    cr_expect_str_eq(file_text(scratch("out.mir")), "old");
    cr_expect_str_eq(RUN("ls", scratch("")).output, "out.mir\n");
}

Test(cli, stats_and_opcodes)
{
    const Ran stats = MIRSIM("stats", "--explain", "docs/examples/dce.mir");

    EXPECT_CONTAINS(
        stats.output,
        "vgprs peak at 3 on line 11, after which are live:\n      2 from the caller or the launch: %0 %1\n");
    EXPECT_CONTAINS(MIRSIM("stats", "--explain", "docs/examples/swap.mir").output, "vgprs peak at");
    EXPECT_CONTAINS(MIRSIM("opcodes", "--mcpu", "gfx942").output, "V_PK_FMA_F32");
    cr_expect_null(strstr(MIRSIM("opcodes", "--mcpu", "gfx1100").output, "V_PK_FMA_F32"));
}

Test(cli, run_launches_a_kernel_on_files)
{
    /* Each "AAAA" is a float, whose exponent the factor 4 raises by two. */
    write_file(scratch("in"), repeated("AAAA", 128 * 64));
    const Ran ran = MIRSIM("run", "docs/examples/scale.mir", "--grid", "128", "--block", "64", "-j2", "--arg",
                           TEXT("inout:%s:%s", scratch("in"), scratch("out")), "--arg", "f32:4");
    const Ran fault = MIRSIM("run", "docs/examples/scale.mir", "--grid", "129", "--block", "64", "--arg",
                             TEXT("inout:%s:%s", scratch("in"), scratch("no")), "--arg", "f32:4");

    EXPECT_STATUS(ran, 0);
    cr_expect_str_eq(file_text(scratch("out")), repeated("AAAB", 128 * 64));
    EXPECT_STATUS(fault, 1);
    EXPECT_CONTAINS(fault.errors, "workgroup 128, wave 0, lane 0");
    cr_expect(access(scratch("no"), F_OK));
    EXPECT_CONTAINS(MIRSIM("run", "docs/examples/scale.mir", "--arg", "f32:4").errors, "takes 2 arguments");
}

Test(cli, a_timeline_is_json_with_an_event_for_each_instruction)
{
    MIRSIM("run", "--mcpu", "gfx90a", "tests/cases/commands/run_sets_and_traces.mir", "--trace", scratch("t.json"));
    json_t *timeline = json_load_file(scratch("t.json"), 0, NULL);

    cr_expect_eq(json_array_size(json_object_get(timeline, "traceEvents")), 2);
    json_decref(timeline);
}

Test(cli, a_trace_stops_at_its_limit)
{
    const Ran ran = MIRSIM("run", "--mcpu", "gfx90a", "tests/cases/commands/run_without_end.mir", "--step-limit",
                           "50000", "--trace", scratch("t.txt"), "--trace-limit", "1");

    EXPECT_CONTAINS(ran.errors, "cut short");
    cr_expect_lt(strlen(file_text(scratch("t.txt"))), 1 << 20);
}

Test(cli, junit_escapes_names)
{
    write_file(scratch("a&b.mir"), replaced(file_text("docs/examples/swap.mir"), "swap_and_scale", "'<x\">'"));
    write_file(scratch("c.mir"), replaced(file_text("docs/examples/swap-wrong.mir"), "swap_and_scale", "'<x\">'"));
    MIRSIM("diff", "--no-db", scratch("a&b.mir"), scratch("c.mir"), "--junit", scratch("j.xml"));
    const char *xml = file_text(scratch("j.xml"));

    EXPECT_CONTAINS(xml, "tests=\"1\" failures=\"1\"");
    EXPECT_CONTAINS(xml, "a&#38;b.mir\" name=\"&#60;x&#34;&#62;\"><failure");
}

Test(cli, the_help_the_man_page_and_the_manual_cover_every_command_and_option)
{
    const char *manual = file_text("docs/commands.md"), *page = file_text("docs/mirsim.1");

    for (const char *line = MIRSIM("--help").output; (line = strstr(line + 1, "\n  "));) {
        const char *name = TEXT("%.*s", (int)strcspn(line + 3, " "), line + 3), *help = MIRSIM(name, "--help").output;
        EXPECT_CONTAINS(help, TEXT("Example:\n  mirsim %s", name));
        cr_expect(strstr(page, TEXT("\n.B %s", name)) && strstr(manual, TEXT("mirsim %s", name)), "%s", name);
        for (const char *at = help; (at = strstr(at + 1, "      --"));) {
            const char *option = TEXT("%.*s", (int)strspn(at + 6, "-abcdefghijklmnopqrstuvwxyz"), at + 6);
            cr_expect(equals(option, "--usage") || strstr(manual, option), "the manual lacks %s", option);
        }
    }
    EXPECT_CONTAINS(page, MIRSIM_VERSION);
}

static const char *completions(const char *command, const char *previous, const char *word)
{
    const char *script =
        "source docs/mirsim.bash; COMP_WORDS=(\"$0\" \"$@\"); COMP_CWORD=$#; _mirsim; echo ${COMPREPLY[@]}";

    return RUN("bash", "-c", script, mirsim_path(), command, previous, word).output;
}

Test(cli, bash_completes_options_and_processors)
{
    cr_expect_str_eq(completions("check", "a.mir", "--tri"), "--trials\n");
    cr_expect_str_eq(completions("diff", "--tolerance", "b"), "bf16\n");
    cr_expect_str_eq(completions("llc", "--mcpu", "gfx110"), "gfx1100 gfx1101 gfx1102 gfx1103\n");
}
