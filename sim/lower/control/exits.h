/* The ways out of a function or a block: returns, traps, and running off the end. */
#pragma once

#include "sim/lower/lower.h"

void trap_lanes(Lower *l);
void emit_exit(Lower *l, Event *event, ExitKind exit);
void leave_block(Lower *l, const Block *block);
