/* Derives an opcode's explicit operands from its row and form, in LLVM's order. */
#pragma once

#include "isa/opcode.h"

/* Fills in the operand list from row and form; false where the row has no such form. */
bool opcode_lay_out(Opcode *opcode);
