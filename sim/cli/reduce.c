#include "isa/mir/read.h"
#include "sim/cli/cli.h"
#include "sim/driver/reduction.h"

#include <math.h>

static void print_run_line(FILE *out, Arena *arena, const Options *options, Target target)
{
    fprintf(out, "# RUN: mirsim %s -mcpu=%s -mattr=%s", options->uses_llc ? "llc %s --" : "check %s",
            target.processor->name, target_attributes(arena, target));
    EACH(flag, options->llc.flags)
        if (!starts_with(*flag, "-mcpu="))
            fprintf(out, " %s", *flag);
    fputc('\n', out);
}

static Status write_reduced(Arena *arena, const Options *options, const Function *function, Cause cause)
{
    const ReductionSettings settings = {options->optimizer, judge_settings(options), .deadline = INFINITY};
    const char *text = reduce_alarm(arena, settings, function, cause);
    Output output;

    if (!begin_output(&output, options->output ?: "-", options, options->operands))
        return STATUS_ERROR;
    fprintf(output.stream, "# %s: %s\n", verdict_name(cause.verdict), cause.kind);
    print_run_line(output.stream, arena, options, function->target);
    fputs(text, output.stream);
    return end_output(&output) ? STATUS_OK : STATUS_ERROR;
}

static Status reduce(Arena *arena, const Options *options, const Module *module)
{
    const Function *only = options->function ? chosen_function(options, module) : NULL;
    const char *version, *obstacle = NULL;

    if ((options->function && !only) || !find_llc(arena, options, &version))
        return STATUS_ERROR;
    EACH(function, module->functions) {
        if (only && only != *function)
            continue;
        const Screening screening = screen_alone(arena, judge_settings(options), options->optimizer, *function);
        if (screening.cause.kind)
            return write_reduced(arena, options, *function, screening.cause);
        obstacle = obstacle ?: screening.obstacle;
    }
    if (obstacle)
        return fail("nothing in %s is known to fail, and not all could be judged: %s", module->path, obstacle);
    return fail("nothing in %s fails, so there is nothing to reduce", module->path);
}

static Status run(const Options *options)
{
    if (ends_with(options->operands.at[0], ".ll"))
        return fail("reduce takes MIR; for LLVM IR, use 'mirsim llc' as the test of llvm-reduce");
    Arena arena = {0};
    Module *module = load_module(options, options->operands.at[0]);
    const Status status = module->error ? report_error(module->error) : reduce(&arena, options, module);

    module_free(module);
    arena_free(&arena);
    return status;
}

const Command command_reduce = {"reduce",
                                "FILE [-- FLAGS]",
                                "Cut the first failing function down to a few instructions",
                                "mirsim reduce bug.mir -o small.mir -- -mcpu=gfx942 -run-pass=si-fold-operands",
                                WITH_TARGET | WITH_FUNCTION | WITH_PASSES | WITH_TRIALS | WITH_SEED | WITH_OUTPUT |
                                    WITH_LLC,
                                1,
                                1,
                                run};
