#include "isa/mir/finding.h"

#include "isa/mir/print.h"

const char *rule_name(Rule rule)
{
    static const char *const names[RULE_COUNT] = {
        [RULE_NONE] = "",
        [RULE_OPCODE] = "opcode",
        [RULE_OPERAND_COUNT] = "operand-count",
        [RULE_OPERAND_KIND] = "operand-kind",
        [RULE_REGISTER_CLASS] = "register-class",
        [RULE_ALIGNMENT] = "alignment",
        [RULE_TIED] = "tied-operand",
        [RULE_SGPR_HIGH_HALF] = "sgpr-high-half",
        [RULE_CONSTANT_BUS] = "constant-bus",
        [RULE_LITERAL] = "literal",
        [RULE_FIELD] = "field",
        [RULE_WAIT] = "wait",
        [RULE_HAZARD] = "hazard",
        [RULE_RACE] = "race",
        [RULE_ORDERING] = "ordering",
        [RULE_DESCRIPTOR] = "descriptor",
    };
    return names[rule];
}

const char *finding_message(Arena *arena, const Function *function, Finding finding)
{
    const char *text = finding.message ?: finding.why;

    if (finding.operand && !finding.message)
        text = arena_printf(arena, "%s (%s)", text, operand_text(arena, function, finding.operand));
    return arena_printf(arena, "%s on %s: %s", finding.inst->opcode->name, function->target.processor->name, text);
}
