/* Learns which of a generator's choices lead to opcodes that are still rare, and which to nothing new. */
#pragma once

#include "isa/base.h"

typedef struct Steering Steering;

/* The generator numbers its choices from 0. */
Steering *steering_new(Arena *arena, u32 choices);
/* A factor on the choice's odds, never 0. It is 1 at first, and changes only in steering_update. */
double steering_weight(const Steering *steering, u32 choice);
/* Of one function. It is wasted if it reached no verdict, or raised an alarm: one bug needs finding only once. */
void steering_learn(Steering *steering, Indexes choices, Strings opcodes, bool is_wasted);
void steering_update(Steering *steering);
/* How many different ones it has been told of. */
u32 steering_opcodes(const Steering *steering);
