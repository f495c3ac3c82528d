/* Choosing rows, and writing instructions for checks. */
#pragma once

#include "tests/operations/check.h"

/* "v[4:5]" for ('v', 4, 64). */
const char *registers(char file, u32 first, u32 bits);
/* An instruction with these operands by role. Any other is 0. */
const char *instruction(const Opcode *opcode, const char *const operands[ROLE_COUNT]);
const char *number(Integer value);
/* NULL if there is no such opcode. */
const Opcode *opcode_named(const char *format, ...) PRINTF_LIKE(1);
Target target_named(const char *cpu);

/* Whether an extended regular expression matches the whole name. */
bool matches(const char *pattern, const char *name);
/* The rows of the table whose names match. None is a failure. */
Indexes rows_matching(Check *c, const char *pattern);
#define EACH_ROW(id, c, pattern) \
    for (Indexes id##_rows = rows_matching(c, pattern); id##_rows.at; id##_rows.at = NULL) \
        EACH(id, id##_rows)

/* Generic code: these tie the register %NAME of a type such as "s7", "<2 x s16>" or "p3" to VGPRs. */
u32 bits_of_type(const char *type);
void take_generic(Check *c, const char *name, const char *type, u32 vgpr);
/* The rest of the last VGPR is left as it was. */
void return_generic(Check *c, const char *name, const char *type, u32 vgpr);
/* An instruction with its results (perhaps ""), and arguments that each start with a comma. */
const char *intrinsic_call(const char *results, const char *name, const char *arguments);
/* The code with its registers as MIR has them. */
const char *with_mir_registers(const char *code, u32 lanes);
