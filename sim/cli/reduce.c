#include "isa/mir/read.h"
#include "sim/cli/failure.h"

#include <math.h>

static Status reduce(Arena *arena, const Options *options, const Module *module)
{
    const Function *only = options->function ? chosen_function(options, module) : NULL;
    const char *failure_to_start = NULL, *obstacle = NULL;
    Output output;

    if (options->function && !only)
        return STATUS_ERROR;
    if (options->uses_llc && !llc_version(arena, &options->llc, &failure_to_start))
        return fail("%s %s; name your llc with --llc or $LLC", options->llc.program, failure_to_start);
    EACH(each, module->functions) {
        const Function *function = *each;
        const Failure failure = !only || only == function ? failure_of(arena, options, function) : (Failure){0};
        obstacle = obstacle ?: failure.reason;
        if (!failure.kind)
            continue;
        const char *text = reduce_failure(arena, options, function, failure, INFINITY);
        if (!begin_output(&output, options->output ?: "-", options, options->operands))
            return STATUS_ERROR;
        fprintf(output.stream, "# %s: %s\n# RUN: mirsim %s %%s%s -mcpu=%s -mattr=%s", verdict_name(failure.verdict),
                failure.kind, options->uses_llc ? "llc" : "check", options->uses_llc ? " --" : "",
                function->target.processor->name, target_attributes(arena, function->target));
        EACH(flag, options->llc.flags)
            if (!starts_with(*flag, "-mcpu="))
                fprintf(output.stream, " %s", *flag);
        fprintf(output.stream, "\n%s", text);
        return end_output(&output) ? STATUS_OK : STATUS_ERROR;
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
