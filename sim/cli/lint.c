#include "isa/mir/print.h"
#include "sim/cli/batch.h"
#include "sim/cli/show.h"

static void work(const Options *options, const Job *job, Task *task)
{
    const Function *function = module_find(job->original, task->name);
    const Findings findings = legality_check(&task->arena, function);
    char *buffer;
    size_t size;
    FILE *out = open_memstream(&buffer, &size);

    EACH(finding, findings) {
        const char *rule = rule_name(finding->rule), *message = finding_message(&task->arena, function, *finding);
        if (options->json)
            print_json_line(out, json_pack("{so so sI ss so}", "file", text_json(job->path), "function",
                                           text_json(task->name), "line", (json_int_t)finding->inst->line, "rule", rule,
                                           "message", text_json(message)));
        else
            fprintf(out, "%s:%u: %s: %s [%s]\n    %s\n", shown_name(&task->arena, job->path), finding->inst->line,
                    shown_name(&task->arena, task->name), message, rule,
                    inst_text(&task->arena, function, finding->inst));
    }
    task->text = arena_adopt_stream(&task->arena, out, &buffer);
    task->status = findings.count ? STATUS_ALARM : STATUS_OK;
}

static Status run(const Options *options)
{
    return batch_run_operands(options, &(Batch){job_load_module, work, deliver_text});
}

const Command command_lint = {"lint",
                              "PATH...",
                              "Check that the operands are legal on the target",
                              "mirsim lint tests/ --mcpu gfx90a",
                              FOR_FUNCTIONS,
                              1,
                              UINT32_MAX,
                              run};
