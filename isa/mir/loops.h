/* Which blocks can run more than once. */
#pragma once

#include "isa/mir/liveness.h"

/* For each block, how many loops it lies in. It is never 0 for a reachable block of a cycle, even an irreducible one.
 */
const u32 *loop_depths(Arena *arena, const Liveness *liveness);
