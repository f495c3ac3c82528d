/* The target's rules for operands: one set for the passes, `lint` and the `illegal` verdict. */
#pragma once

#include "isa/mir/finding.h"

/* The first finding under each rule that an instruction breaks. */
typedef struct {
    Finding at[RULE_COUNT];
    u32 count;
} Breaches;

void legality_breaches(const Function *function, const Inst *inst, Breaches *breaches);
/* The first rule that the instruction breaks; RULE_NONE if it keeps them all. */
Finding legality_of(const Function *function, const Inst *inst);
/* The rules on constants and the constant bus alone, which hold whatever else is wrong with it. */
Finding legality_of_sources(const Function *function, const Inst *inst);
/* Selection writes V_ADD_CO_U32_e32 and its kin for any target, and finalize-isel widens them where they are lacking.
 */
bool legality_awaits_finalizing(const Function *function, const Finding *finding);
Findings legality_check(Arena *arena, const Function *function);
/* The first finding in `changed` that is not one of `original`'s, kept, renamed or copied. */
Finding legality_regression(const Function *original, const Function *changed);

/* The register files that an explicit operand may use on this target. */
u8 operand_allowed_files(Target target, const Inst *inst, u32 index);
