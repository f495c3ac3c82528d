#include "sim/cli/cli.h"
#include "sim/cli/heap.h"
#include "traces/junit.h"
#include "traces/text.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static const Command *const commands[] = {
    &command_check,   &command_diff,   &command_llc,    &command_opt,   &command_lint,   &command_stats,
    &command_run,     &command_replay, &command_reduce, &command_fuzz,  &command_sql,    &command_triage,
    &command_compare, &command_report, &command_merge,  &command_prune, &command_opcodes};

static void print_overview(FILE *out)
{
    fputs("Usage: mirsim COMMAND [OPTION...]\nExecutes AMDGPU Machine IR before and after optimization, and compares "
          "the two.\n\n",
          out);
    for (u32 i = 0; i < COUNT(commands); i++)
        fprintf(out, "  %-8s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\nExit status: 2 for wrong usage or an unreadable file; else 1 for any mismatch, illegal\n"
          "code or crash of llc; else 3 for anything unsupported, inconclusive or unchecked; else 0.\n"
          "'mirsim COMMAND --help' gives a command's options and an example.\n",
          out);
}

static Status dispatch(Options *options, int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr);
        return STATUS_ERROR;
    }
    if (equals(argv[1], "--help") || equals(argv[1], "-h") || equals(argv[1], "help")) {
        print_overview(stdout);
        return STATUS_OK;
    }
    if (equals(argv[1], "--version")) {
        puts("mirsim " MIRSIM_VERSION);
        return STATUS_OK;
    }
    for (u32 i = 0; i < COUNT(commands); i++) {
        if (!equals(argv[1], commands[i]->name))
            continue;
        options_parse(options, commands[i], argc - 1, argv + 1);
        return commands[i]->run(options);
    }
    return fail("no command is called '%s': 'mirsim --help' lists them", argv[1]);
}

typedef struct {
    Options options;
    bool has_ended;
} Invocation;

/* Libraries end the process too: argp for wrong usage, and OpenMP, with an alarm's status, if threads cannot start. */
static void handle_early_exit(int status, void *context)
{
    const Invocation *invocation = context;

    if (invocation->has_ended || status == STATUS_OK)
        return;
    const char *junit = invocation->options.junit ?: invocation->options.junit_on_wrong_usage;
    if (junit)
        junit_remove(junit);
    if (status == STATUS_ALARM)
        _exit(fail("the work was cut off; if threads could not start, lower --jobs"));
}

int main(int argc, char **argv)
{
    Invocation invocation = {0};

    /* Messages quote names, source lines and llc. */
    stderr = visible_stream(stderr);
    on_exit(handle_early_exit, &invocation);
    /* Where it is ignored, llc's exit status is lost. */
    signal(SIGCHLD, SIG_DFL);
    /* A file size limit then shows as a failed write, which is reported. */
    signal(SIGXFSZ, SIG_IGN);
    void *const padding = heap_prepare();
    Status status = dispatch(&invocation.options, argc, argv);
    if (fflush(stdout) || ferror(stdout))
        status = fail("cannot write the output: %s", strerror(errno));
    arena_free(&invocation.options.arena);
    free(padding);
    invocation.has_ended = true;
    exit((int)status);
}
