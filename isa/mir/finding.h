/* The rules that code can break whatever it computes, and one breach of them. */
#pragma once

#include "isa/mir/mir.h"

typedef enum {
    RULE_NONE,
    /* Of one instruction: isa/mir/legality.h. */
    RULE_OPCODE,
    RULE_OPERAND_COUNT,
    RULE_OPERAND_KIND,
    RULE_REGISTER_CLASS,
    RULE_ALIGNMENT,
    RULE_TIED,
    RULE_SGPR_HIGH_HALF,
    RULE_CONSTANT_BUS,
    RULE_LITERAL,
    RULE_FIELD,
    /* Between two, in final code: sim/hazards. */
    RULE_WAIT,
    RULE_HAZARD,
    RULE_RACE,
    RULE_ORDERING,
    RULE_DESCRIPTOR,
    RULE_COUNT,
} Rule;

typedef struct {
    Rule rule;
    const char *why; /* a constant, which the findings of one cause share */
    const Inst *inst;
    const Operand *operand; /* may be NULL */
    const Inst *earlier;    /* that `inst` comes too soon after; may be NULL */
    const char *message;    /* where set, it is shown in place of `why` and the operand */
} Finding;

typedef VEC(Finding) Findings;

const char *rule_name(Rule rule);
/* "OPCODE on TARGET: " and the message. */
const char *finding_message(Arena *arena, const Function *function, Finding finding);
