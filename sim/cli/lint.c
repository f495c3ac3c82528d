#include "isa/mir/legality.h"
#include "isa/mir/print.h"
#include "sim/cli/console.h"
#include "sim/cli/show.h"
#include "sim/hazards/breaches.h"

static void describe(FILE *out, const Options *options, const char *path, const Function *function, Task *task)
{
    Arena *arena = &task->arena;
    Findings findings = legality_check(arena, function);
    const Findings breaches = find_breaches(arena, function, options->is_final ? OWES_ALL : duties_shown(function));

    EACH(breach, breaches)
        PUSH(arena, findings, *breach);
    EACH(finding, findings) {
        const char *rule = rule_name(finding->rule), *message = finding_message(arena, function, *finding);
        if (options->json)
            print_json_line(out, json_pack("{so so sI ss so}", "file", text_json(path), "function",
                                           text_json(task->name), "line", (json_int_t)finding->inst->line, "rule", rule,
                                           "message", text_json(message)));
        else
            fprintf(out, "%s:%u: %s: %s [%s]\n    %s\n", shown_name(arena, path), finding->inst->line,
                    shown_name(arena, task->name), message, rule, inst_text(arena, function, finding->inst));
    }
    task->status = findings.count ? STATUS_ALARM : STATUS_OK;
}

static Status run(const Options *options) { return print_each_function(options, describe); }

const Command command_lint = {
    "lint",
    "PATH...",
    "Check that the operands are legal on the target, and the waits and hazards of final code",
    "mirsim lint tests/ --mcpu gfx90a",
    FOR_FUNCTIONS | WITH_FINAL,
    1,
    UINT32_MAX,
    run};
