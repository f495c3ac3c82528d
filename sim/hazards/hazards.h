/* Checks final code against the table of hazards, on every path. */
#pragma once

#include "isa/mir/finding.h"

/* In the order of the layout. An instruction has one finding for the most wait states that it lacks, and one for each
 * other cover. Where a callee holds one end of a hazard, the finding points at the call. */
Findings find_hazards(Arena *arena, const Function *function);
