#include "isa/mir/print.h"
#include "isa/mir/read.h"
#include "sim/cli/cli.h"
#include "sim/cli/show.h"

static void print_note(const Function *function, const char *note)
{
    Arena arena = {0};

    fprintf(stderr, "%s:%u: note: %s: %s\n", shown_name(&arena, function->module->path), function->line,
            shown_name(&arena, function->name), shown_name(&arena, note));
    arena_free(&arena);
}

static Status optimize_and_print(const Options *options, Module *module)
{
    const Function *only = options->function ? chosen_function(options, module) : NULL;
    Output output;

    if (options->function && !only)
        return STATUS_ERROR;
    EACH(function, module->functions) {
        if (only && only != *function)
            continue;
        const PipelineOutcome outcome = pipeline_run(&options->pipeline, *function, NULL, NULL);
        if (outcome.error)
            return report_error(outcome.error);
        if (outcome.note)
            print_note(*function, outcome.note);
    }
    if (!begin_output(&output, options->output ?: "-", options, options->operands))
        return STATUS_ERROR;
    module_print(output.stream, module);
    return end_output(&output) ? STATUS_OK : STATUS_ERROR;
}

static Status run(const Options *options)
{
    Module *module = load_module(options, options->operands.at[0]);
    const Status status = module->error ? report_error(module->error) : optimize_and_print(options, module);

    module_free(module);
    return status;
}

const Command command_opt = {"opt",
                             "FILE",
                             "Print the optimized MIR, without checking it",
                             "mirsim opt kernel.mir --passes fold-operands,dce -o out.mir",
                             WITH_TARGET | WITH_FUNCTION | WITH_PASSES | WITH_OUTPUT,
                             1,
                             1,
                             run};
