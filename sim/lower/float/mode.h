/* Floats: their signs and classes, and how MODE rounds and flushes them. */
#pragma once

#include "sim/lower/lower.h"

enum { PAIR_SIGNS = 0x80008000U }; /* of two halves in a word */

/* One float lane function, as an instruction applies it. */
enum { FLOAT_RESULT = 3 };
typedef struct {
    LaneId lane;
    Traits traits;
    u32 k;
    Val values[FLOAT_RESULT + 1]; /* the operands and the result, before any flushing */
} FloatUse;

static inline bool is_float_width(u32 bits) { return bits == 16 || bits == 32 || bits == 64; }
static inline u32 float_size(LaneType type) { return lane_type_is_float(type) ? lane_type_bits(type) : 0; }
/* The f16 member of the family that a float function belongs to, or LANE_none. */
LaneId float_family(LaneId lane);
u32 denormal_field(u32 bits, bool is_output);
bool may_flush(const Lower *l, u32 bits, Traits traits, bool is_output);
Val flush(Lower *l, Val value, u32 bits, Traits traits, bool is_output);
Val rounded_result(Lower *l, const FloatUse *use, const Val *sources);

static inline u16 float_flags(const Lower *l) { return l->inst->flags | l->function->float_flags; }
Val mode_bits(Lower *l);
u32 mode_bit(const Lower *l, u32 bit);
Val narrow_results_saturate(Lower *l);
Val with_sign_modifiers(Lower *l, Val value, u32 bits, u32 modifiers);
Val is_class(Lower *l, Val value, u32 bits, u32 classes);
void set_rounding(Lower *l, Val mode, u32 field);
