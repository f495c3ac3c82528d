/* An intrinsic's arguments, counted from 0. */
#pragma once

#include "sim/lower/build/registers.h"

static inline u32 argument_place(const Lower *l, u32 index) { return inst_first_source(l->inst) + index; }
static inline Wide argument(Lower *l, u32 index) { return source_at(l, argument_place(l, index)); }
static inline Val value(Lower *l, u32 index) { return narrow(argument(l, index)); }
static inline u32 field(Lower *l, u32 index) { return immediate_at(l, argument_place(l, index)); }
static inline bool has_argument(const Lower *l, u32 index)
{
    return argument_place(l, index) < l->inst->explicit_count;
}
