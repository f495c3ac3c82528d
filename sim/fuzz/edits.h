/* The edits that reduction tries. Each returns whether it could be made; if not, the function is not to be used. */
#pragma once

#include "isa/mir/mir.h"

typedef bool Edit(Function *function, Inst *inst, u32 argument);

/* Removes instructions from `first` on. What they defined for others becomes an input. */
bool cut_run(Function *function, Inst *first, u32 length);
/* Lets the users of the result read that operand instead. */
bool bypass(Function *function, Inst *inst, u32 index);
/* Drops an implicit operand of an exit or an S_NOP. */
bool stop_observing(Function *function, Inst *inst, u32 index);
/* Ends the function after the instruction, and observes its results there. */
bool stop_after(Function *function, Inst *inst, u32 unused);

enum { PHI_TAKES_FIRST, PHI_TAKES_LAST };

/* Makes one block of all, in which each PHI copies one of its values. */
bool straighten(Function *function, Inst *first, u32 phi_choice);
