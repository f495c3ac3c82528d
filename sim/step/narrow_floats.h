/* Floats of 8 bits and fewer, their scales, and rounding by chance. */
#pragma once

#include "isa/target.h"
#include "isa/value_type.h"
#include "sim/step/float_bits.h"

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

typedef enum { ONLY_NUMBERS, NAN_FOR_NEGATIVE_ZERO, NAN_PAST_LARGEST, INFINITY_PAST_LARGEST } Specials;

typedef struct {
    i32 mantissa, bias;
    u32 sign, largest, nan;
    Specials specials;
} Encoding;

/* The formats without NaN saturate, and take one for zero, as in AMD's emulator rocjitsu. */
LANE_INLINE Encoding narrow_encoding(NarrowFormat format)
{
    /* clang-format off */
    static const Encoding encodings[] = {
        [NARROW_FP8_FNUZ] = {3,  8,   0x80,   0x7f,   0x80,   NAN_FOR_NEGATIVE_ZERO},
        [NARROW_BF8_FNUZ] = {2,  16,  0x80,   0x7f,   0x80,   NAN_FOR_NEGATIVE_ZERO},
        [NARROW_FP8]      = {3,  7,   0x80,   0x7e,   0x7f,   NAN_PAST_LARGEST},
        [NARROW_BF8]      = {2,  15,  0x80,   0x7b,   0x7e,   INFINITY_PAST_LARGEST},
        [NARROW_FP6]      = {3,  1,   0x20,   0x1f,   0,      ONLY_NUMBERS},
        [NARROW_BF6]      = {2,  3,   0x20,   0x1f,   0,      ONLY_NUMBERS},
        [NARROW_F16]      = {10, 15,  0x8000, 0x7bff, 0x7e00, INFINITY_PAST_LARGEST},
        [NARROW_BF16]     = {7,  127, 0x8000, 0x7f7f, 0x7fc0, INFINITY_PAST_LARGEST},
        [NARROW_FP4]      = {1,  1,   0x8,    0x7,    0,      ONLY_NUMBERS},
    };
    /* clang-format on */
    return encodings[format];
}

NarrowFormat narrow_format(ValueType type, Target target);

/* Of the low bits. */
LANE_INLINE float narrow_value(u32 bits, NarrowFormat format)
{
    const Encoding encoding = narrow_encoding(format);
    const u32 size = bits & (encoding.sign - 1), sign = bits & encoding.sign ? (u32)sign_bit(FORMAT_f32) : 0;
    const float least = (float)power_of_two(1 - encoding.bias - encoding.mantissa);
    const u32 normal = (size << ((i32)FORMAT_f32.mantissa - encoding.mantissa)) +
                       ((u32)(SCALE_OF_ONE - encoding.bias) << FORMAT_f32.mantissa);
    const u32 number = size >> encoding.mantissa ? normal : f32_bits((float)(i32)size * least);
    /* No size is all ones, so that stands for a value which the format lacks. */
    const u32 infinity = encoding.specials == INFINITY_PAST_LARGEST ? encoding.largest + 1 : ~0U;
    const u32 lone_nan = encoding.specials == NAN_FOR_NEGATIVE_ZERO ? encoding.sign : ~0U;
    const bool is_nan = (size > encoding.largest) | ((bits & (2 * encoding.sign - 1)) == lone_nan);
    const u32 unless_infinite = is_nan ? (u32)default_nan(FORMAT_f32) : sign | number;

    return f32_value(size == infinity ? sign | (u32)infinity_bits(FORMAT_f32) : unless_infinite);
}

/* Of the low byte, which is a biased exponent or else a NaN. */
LANE_INLINE double scale_value(u32 scale)
{
    return (scale & UINT8_MAX) == UINT8_MAX ? NAN : power_of_two((i32)(scale & UINT8_MAX) - SCALE_OF_ONE);
}

/* Of a finite value, or of the encoding's least normal one if that is larger. */
LANE_INLINE i32 narrow_exponent(double value, Encoding encoding)
{
    return MAX(exponent_field(f64_bits(value), FORMAT_f64) - exponent_bias(FORMAT_f64), 1 - encoding.bias);
}

/* A value's size, in the last place that the encoding keeps of it. */
LANE_INLINE double narrow_units(double value, Encoding encoding)
{
    const double units = fabs(value) * power_of_two(encoding.mantissa - narrow_exponent(value, encoding));
    return units < INFINITY ? units : 0;
}

/* `units` have been rounded. Saturation spares an infinity. */
LANE_INLINE u32 narrow_encoded(double value, double units, Encoding encoding, u32 saturates)
{
    const u32 top = (u32)(f64_bits(value) >> 32), sign = top >> 31 ? encoding.sign : 0;
    const bool is_finite = exponent_field(f64_bits(value), FORMAT_f64) <= 2 * exponent_bias(FORMAT_f64);
    const u32 size =
        ((u32)(narrow_exponent(value, encoding) + encoding.bias - 1) << encoding.mantissa) + (u32)(i32)units;
    const u32 sign_of_zero = encoding.specials == NAN_FOR_NEGATIVE_ZERO ? 0 : ~0U;
    const u32 overflow = sign_of_zero ? encoding.largest + (encoding.specials != ONLY_NUMBERS) : encoding.nan;
    const u32 too_large = sign | (((saturates != 0) & is_finite) ? encoding.largest : overflow);
    const u32 number = size ? sign | size : sign & sign_of_zero;
    const u32 unless_nan = size > encoding.largest ? too_large : number;

    return isnan((float)value) ? encoding.nan : unless_nan;
}

LANE_INLINE u32 narrow_nearest(double value, NarrowFormat format, u32 saturates)
{
    const Encoding encoding = narrow_encoding(format);
    return narrow_encoded(value, rounded_to_even_64(narrow_units(value, encoding)), encoding, saturates);
}

/* Rounds away from zero where the lost fraction and `random`, as a fraction, reach one. */
u32 narrow_by_chance(double value, u32 random, NarrowFormat format, bool saturates);
/* V_CVT_SR_FP8_F32, whose pseudo-code adds to the mantissa alone and then rounds to nearest. */
u32 fp8_stochastic(float value, u32 random, NarrowFormat format, bool saturates);
/* Of OCP's formats. `kinds` has a bit for each factor of BF8. */
float fp8_dot(u32 a, u32 b, float sum, u32 kinds);
