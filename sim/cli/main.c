#include "sim/cli/cli.h"

#include <errno.h>
#include <malloc.h>
#include <signal.h>

static const Command *const commands[] = {&command_check,  &command_diff,  &command_llc,    &command_opt,
                                          &command_lint,   &command_stats, &command_run,    &command_replay,
                                          &command_reduce, &command_fuzz,  &command_sql,    &command_compare,
                                          &command_report, &command_merge, &command_opcodes};

static void print_overview(FILE *out)
{
    fputs("Usage: mirsim COMMAND [OPTION...]\nExecutes AMDGPU Machine IR before and after optimization, and compares "
          "the two.\n\n",
          out);
    for (u32 i = 0; i < COUNT(commands); i++)
        fprintf(out, "  %-8s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\nExit status: 2 for wrong usage or an unreadable file; else 1 for any mismatch or illegal\n"
          "code; else 3 for anything unsupported or inconclusive; else 0.\n"
          "'mirsim COMMAND --help' gives a command's options and an example.\n",
          out);
}

static Status dispatch(int argc, char **argv)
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
        Options options;
        options_parse(&options, commands[i], argc - 1, argv + 1);
        const Status status = commands[i]->run(&options);
        arena_free(&options.arena);
        return status;
    }
    return fail("no command is called '%s': 'mirsim --help' lists them", argv[1]);
}

int main(int argc, char **argv)
{
    /* A file size limit then shows as a failed write, which is reported. */
    signal(SIGXFSZ, SIG_IGN);
    /* Arenas come and go for each pass and function: keeping their memory saves faulting it in again. */
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
    const Status status = dispatch(argc, argv);
    return (int)(fflush(stdout) || ferror(stdout) ? fail("cannot write the output: %s", strerror(errno)) : status);
}
