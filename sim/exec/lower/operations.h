/* What the lowerings of single operations share among themselves. */
#pragma once

#include "sim/exec/lower/lower.h"

/* Whether undefined_if can bind this side, so that no other pays for its conditions. */
static inline bool checks_behaviour(const Lower *l) { return l->options.is_original || l->options.has_freedoms; }

static inline bool is_float_width(u32 bits) { return bits == 16 || bits == 32 || bits == 64; }

/* generic.c */
Wide wide_undefined_if(Lower *l, Wide value, Val condition, ExcuseId excuse);

/* valu.c */
bool honours_float_clamp(const Lower *l, OperationId id);

/* float.c: `value` under the nnan, ninf and nsz among `flags`. */
Val with_value_flags(Lower *l, Val value, u32 bits, u16 flags);
