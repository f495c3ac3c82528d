/* What all commands share: errors, inputs and outputs. */
#include "sim/cli/cli.h"

#include "isa/mir/read.h"

#include <errno.h>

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

Status worse_status(Status a, Status b)
{
    static const u8 rank[] = {[STATUS_OK] = 0, [STATUS_UNDECIDED] = 1, [STATUS_ALARM] = 2, [STATUS_ERROR] = 3};
    return rank[a] > rank[b] ? a : b;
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

Module *load_module(const Options *options, const char *path)
{
    Module *module = module_read(path);

    if (!module->error)
        module_set_targets(module, options->cpu, options->attributes);
    return module;
}

Function *chosen_function(const Options *options, const Module *module)
{
    Function *function = module->error                  ? NULL
                         : options->function            ? module_find(module, options->function)
                         : module->functions.count == 1 ? module->functions.at[0]
                                                        : NULL;

    if (module->error)
        report_error(module->error);
    else if (!function && options->function)
        fail("%s has no function '%s'", module->path, options->function);
    else if (!function)
        fail("%s has %u functions: choose one with --function", module->path, module->functions.count);
    return function;
}
