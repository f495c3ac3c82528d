/* Floats of 8 bits and fewer, their scales, and rounding by chance. */
#pragma once

#include "isa/target.h"
#include "isa/value_type.h"

/* Within each pair, the second has the wider exponent. gfx942 has the FNUZ kind, and later targets have OCP's. */
typedef enum {
    NARROW_FP8_FNUZ,
    NARROW_BF8_FNUZ,
    NARROW_FP8,
    NARROW_BF8,
    NARROW_FP6,
    NARROW_BF6,
    NARROW_F16,
    NARROW_BF16,
    NARROW_FP4,
} NarrowFormat;

enum { SCALE_OF_ONE = 127 };

NarrowFormat narrow_format(ValueType type, Target target);
/* Of the low bits. */
float narrow_value(u32 bits, NarrowFormat format);
/* Of the low byte, which is a biased exponent or else a NaN. */
double scale_value(u32 scale);
u32 narrow_nearest(double value, NarrowFormat format, bool saturates);
/* Rounds away from zero where the lost fraction and `random`, as a fraction, reach one. */
u32 narrow_by_chance(double value, u32 random, NarrowFormat format, bool saturates);
/* V_CVT_SR_FP8_F32, whose pseudo-code adds to the mantissa alone and then rounds to nearest. */
u32 fp8_stochastic(float value, u32 random, NarrowFormat format, bool saturates);
/* Of OCP's formats. `kinds` has a bit for each factor of BF8. */
float fp8_dot(u32 a, u32 b, float sum, u32 kinds);
