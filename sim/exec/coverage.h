/* An observer that notes which instructions have run. */
#pragma once

#include "sim/exec/observer.h"

typedef struct {
    const Program *program;
    u32 *run_ends; /* the end of the longest straight run from each serial */
} Coverage;

Coverage coverage_new(Arena *arena, const Program *program);
Observer coverage_observer(Coverage *coverage);
/* How many of the function's own instructions have run, its callees' left out. */
u32 coverage_count(const Coverage *coverage);
