/* What the lowerings of single operations share among themselves. */
#pragma once

#include "sim/lower/lower.h"

static inline bool is_float_width(u32 bits) { return bits == 16 || bits == 32 || bits == 64; }

/* generic.c */
Wide wide_undefined_if(Lower *l, Wide value, Val condition, ExcuseId excuse);

/* valu.c */
bool honours_float_clamp(const Lower *l, OperationId id);

/* float.c: `value` under the nnan, ninf and nsz among `flags`. */
Val with_value_flags(Lower *l, Val value, u32 bits, u16 flags);

/* One float lane function, as an instruction applies it. */
enum { FLOAT_RESULT = 3 };
typedef struct {
    LaneId lane;
    Traits traits;
    u32 k;
    Val values[FLOAT_RESULT + 1]; /* the operands and the result, before any flushing */
} FloatUse;

/* arithmetic.c */
static inline u32 float_size(LaneType type) { return lane_type_is_float(type) ? lane_type_bits(type) : 0; }
/* The f16 member of the family that a float function belongs to, or LANE_none. */
LaneId float_family(LaneId lane);
u32 denormal_field(u32 bits, bool is_output);
bool may_flush(const Lower *l, u32 bits, Traits traits, bool is_output);
Val flush(Lower *l, Val value, u32 bits, Traits traits, bool is_output);
Val rounded_result(Lower *l, const FloatUse *use, const Val *sources);

/* float_freedoms.c */
Val with_float_freedoms(Lower *l, FloatUse use);

/* fast_math.c, for the instruction being lowered. */
u8 fast_math_links(const Lower *l);
/* What !fpmath allows it, if it is a G_FDIV or a G_FSQRT as `id` says. */
u32 allowed_ulps(Lower *l, OperationId id);
