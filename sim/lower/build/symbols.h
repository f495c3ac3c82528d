/* The addresses of variables and functions. */
#pragma once

#include "sim/lower/lower.h"

Val symbol_value(Lower *l, const Operand *operand);

/* What SI_PC_ADD_REL_OFFSET gives. */
Val pc_relative_address(Lower *l, const Inst *inst);
/* For a call that names its callee: whether the function works out that address from the program counter, and the right
 * one if so. Files written by hand often leave the pointer undefined, and mean the name. */
bool computes_callee_address(Lower *l, const Inst *call, u64 *address);
