/* Random ALU instructions, drawn from the opcode table. */
#pragma once

#include "sim/fuzz/draft.h"

i64 random_constant(Draft *d, ValueType type);
/* Prints one that is legal, and offers its results. */
void add_random_instruction(Draft *d);
