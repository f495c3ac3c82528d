/* Finds the hazards that some path leaves uncovered. */
#pragma once

#include "sim/hazards/hazard_chain.h"

typedef struct {
    Chain chain;      /* as it stood before its last instruction, which `met` has too */
    const Inst *inst; /* that one, or the call that it lies behind */
} Uncovered;

typedef VEC(Uncovered) UncoveredHazards;

/* For each instruction and row, the path that lacks the most; in the order of the function's layout.
 * Those that lie wholly within a callee are the callee's own. */
UncoveredHazards search_hazards(Arena *arena, const Function *function);
