/* An observer that notes which instructions have run, with lanes on or without, and what that cost. */
#pragma once

#include "sim/exec/observer.h"

typedef struct {
    const Program *program;
    u32 *run_ends[2]; /* the end of the longest straight run from each serial, without lanes and with */
    u64 *work_before; /* by serial */
    u64 work;         /* an estimate of the time that all runs took, in plain steps */
    u64 waves_with_lanes;
} Coverage;

Coverage coverage_new(Arena *arena, const Program *program);
Observer coverage_observer(Coverage *coverage);
/* How many of the function's own instructions have run, its callees' left out. */
u32 coverage_count(const Coverage *coverage);
/* For each of those, by serial: whether it has run with a lane on, or has run and ignores EXEC. */
const bool *coverage_acted(Arena *arena, const Coverage *coverage);
