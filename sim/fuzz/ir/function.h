/* Random functions of LLVM IR, whose behaviour is defined for every input that keeps their attributes. */
#pragma once

#include "isa/target.h"
#include "sim/fuzz/steering.h"

Steering *ir_steering_new(Arena *arena);
/* The text of one function, and of the callees and variables that it alone uses, whose names start with its own. The
 * same seed, target and weights give the same text. Adds the steering's choices that it made to `choices`. */
const char *generate_ir_function(Arena *arena, const char *name, Target target, u64 seed, const Steering *steering,
                                 Indexes *choices);
