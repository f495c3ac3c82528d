/* Copies, moves, and the pseudos that build register tuples. */
#pragma once

#include "sim/lower/lower.h"

void copy_register(Lower *l, const Operand *to, const Operand *from);
/* The sub-register index that an operand gives. */
SubReg subreg_at(Lower *l, u32 index);
