/* Which instructions differ between the two sides, and what the trials made of them. */
#pragma once

#include "sim/exec/coverage.h"
#include "sim/inputs/flow.h"
#include "sim/verify/verify.h"

typedef struct {
    const Program *programs[2];
    bool *is_changed[2]; /* by serial: the original's instructions that are gone, and the new code's that are new */
    u8 *bits;            /* for InputFlow */
    bool any;
    bool may_regroup;            /* an instruction that may be fused or regrouped is among them */
    i32 surplus[OP_UNKNOWN + 1]; /* how many more of each operation the original has, in its callees too */
} Changes;

Changes find_changes(Arena *arena, const Program *original, const Program *changed);
bool some_change_ran(const Changes *changes, const Coverage *coverage);
/* `coverage` is the original's and then the new code's. */
Gaps list_gaps(Arena *arena, const Changes *changes, const Coverage *coverage, const InputFlow *flow);
