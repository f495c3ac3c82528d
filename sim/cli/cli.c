/* What all commands share: errors, inputs and outputs. */
#include "sim/cli/cli.h"

#include "traces/regressions.h"

#include <errno.h>
#include <inttypes.h>

Status report_error(const char *message)
{
    fflush(stdout);
    fprintf(stderr, "%s\n", message);
    return STATUS_ERROR;
}

Status fail(const char *format, ...)
{
    Arena arena = {0};
    va_list arguments;

    va_start(arguments, format);
    report_error(arena_printf(&arena, "mirsim: error: %s", arena_vprintf(&arena, format, arguments)));
    va_end(arguments);
    arena_free(&arena);
    return STATUS_ERROR;
}

void warn_user(const char *format, ...)
{
    va_list arguments;

    fflush(stdout);
    va_start(arguments, format);
    fputs("mirsim: warning: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}

Status close_database(Database *db, Status status)
{
    database_close(db);
    return database_ok(db) ? status : report_error(db->error);
}

bool begin_output(Output *output, const char *path, const Options *options, Strings inputs)
{
    bool is_input = same_file(path, options->database);

    *output = (Output){0};
    EACH(input, inputs)
        is_input |= same_file(path, equals(*input, "-") ? "/dev/stdin" : *input);
    if (is_input)
        fail("%s is an input too, and would be replaced: write to another file", path);
    else if (!output_open(output, path))
        fail("cannot write %s: %s", path, strerror(errno));
    return output->stream;
}

bool end_output(Output *output)
{
    const bool is_written = output_commit(output);

    if (!is_written)
        fail("cannot write %s: %s", output->path, strerror(errno));
    return is_written;
}

void warn_of_absent_causes(const KnownCauses *known)
{
    fflush(stdout);
    EACH(listed, known->causes)
        if (!(*listed)->has_occurred)
            fprintf(stderr, "%s:%u: note: no longer occurs: %s\n", known->path, (*listed)->line, (*listed)->cause);
}

bool run_is_complete(Database *db, const char *selector)
{
    const Completeness run = query_completeness(db, selector);

    if (!database_ok(db))
        return false;
    if (!run.results)
        warn_user("run '%s' holds no results", selector);
    if (run.unfinished_runs)
        warn_user("run '%s' did not finish, so it may lack functions", selector);
    if (run.errors)
        warn_user("run '%s' had %" PRId64 " error%s, so it may lack functions; the view 'errors' lists them", selector,
                  run.errors, plural(run.errors));
    return run.results && !run.unfinished_runs && !run.errors;
}

Module *load_module(const Options *options, const char *path)
{
    return load_program((InputFile){path}, target_name(options));
}

Function *chosen_function(const Options *options, const Module *module)
{
    if (module->error) {
        report_error(module->error);
        return NULL;
    }
    if (options->function) {
        Function *function = module_find(module, options->function);
        if (!function)
            fail("%s has no function '%s'", module->path, options->function);
        return function;
    }
    if (module->functions.count == 1)
        return module->functions.at[0];
    fail("%s has %u functions: choose one with --function", module->path, module->functions.count);
    return NULL;
}

bool find_llc(Arena *arena, const Options *options, const char **version)
{
    const char *failure;

    *version = NULL;
    if (!options->uses_llc)
        return true;
    *version = llc_version(arena, &options->llc, &failure);
    if (!*version)
        fail("%s %s; name your llc with --llc or $LLC", options->llc.program, failure);
    return *version;
}

TargetName target_name(const Options *options) { return (TargetName){options->cpu, options->attributes}; }

Selection selection_of(const Options *options)
{
    return (Selection){options->function, options->shard, options->shards,
                       .is_launched = options->given_launch != NULL};
}

JudgeSettings judge_settings(const Options *options)
{
    return (JudgeSettings){options->seed,         (u32)options->trials, .keeps_programs = !options->no_database,
                           options->given_launch, options->tolerance,   options->is_final};
}

Batch batch_of(const Options *options, Strings paths)
{
    return (Batch){paths.at, paths.count, selection_of(options), (u32)options->threads};
}
