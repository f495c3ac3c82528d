/* The target's rules for operands: one set for the passes, `lint` and the `illegal` verdict. */
#pragma once

#include "isa/mir/mir.h"

typedef enum {
    RULE_NONE,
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
    RULE_COUNT,
} Rule;

typedef struct {
    Rule rule;
    const char *why;
    const Inst *inst;
    const Operand *operand; /* may be NULL */
} Finding;

typedef VEC(Finding) Findings;

/* The first rule that the instruction breaks; RULE_NONE if it keeps them all. */
Finding legality_of(const Function *function, const Inst *inst);
/* The rules on constants and the constant bus alone, which hold whatever else is wrong with it. */
Finding legality_of_sources(const Function *function, const Inst *inst);
Findings legality_check(Arena *arena, const Function *function);
/* The first finding in `changed` under a rule that `original` keeps everywhere. */
Finding legality_regression(const Function *original, const Function *changed);

const char *rule_name(Rule rule);
const char *finding_message(Arena *arena, const Function *function, Finding finding);
/* The register files that an explicit operand may use on this target. */
u8 operand_allowed_files(Target target, const Inst *inst, u32 index);
