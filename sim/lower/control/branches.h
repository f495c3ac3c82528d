/* Jumps and branches, of the whole wave or of lanes that part. */
#pragma once

#include "sim/lower/lower.h"

void jump(Lower *l, StepKind kind, Val condition, Label target);
void go_to_block(Lower *l, u32 block);
/* The block that an operand names. */
u32 block_at(Lower *l, u32 index);
/* Ends with a step of this kind, once any lanes that wait for other blocks have had their turn. */
void leave_routine(Lower *l, StepKind kind);
