/* Random legal functions, drawn from the opcode table, for fuzzing and property tests. */
#pragma once

#include "isa/mir/mir.h"

/* The MIR document of one function in SSA form. The same seed and target give the same text. */
const char *generate_function(Arena *arena, const char *name, Target target, u64 seed);
