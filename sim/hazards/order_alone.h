/* Whether code does what the memory operands of its own atomics ask, on every path. It needs no run, and no original.
 */
#pragma once

#include "isa/mir/finding.h"
#include "sim/hazards/duties.h"

/* At most one for each atomic. */
Findings find_unhonoured_atomics(Arena *arena, const Function *function, Duties duties);
