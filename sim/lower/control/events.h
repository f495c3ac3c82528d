/* Events: the points at which a program shows registers to whoever observes it. */
#pragma once

#include "sim/lower/lower.h"

Event *new_event(Lower *l, EventKind kind);
void observe_operand(Lower *l, Event *event, const Operand *operand, u32 position);
void observe_unit(Lower *l, Event *event, u32 unit);
void observe_value(Lower *l, Event *event, Val word, u32 number);
void observe_mode(Lower *l, Event *event);
/* A new event with the registers that the instruction reads, from its operand `first` on. */
Event *observe_uses(Lower *l, EventKind kind, u32 first);
void emit_event(Lower *l, const Event *event);
void end_lifetime(Lower *l, const Inst *inst);
