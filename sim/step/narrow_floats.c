#include "sim/step/narrow_floats.h"

#include "sim/step/float_bits.h"

typedef enum { ONLY_NUMBERS, NAN_FOR_NEGATIVE_ZERO, NAN_PAST_LARGEST, INFINITY_PAST_LARGEST } Specials;

/* The formats without NaN saturate, and take one for zero, as in AMD's emulator rocjitsu. */
/* clang-format off */
static const struct Encoding {
    i32 mantissa, bias;
    u32 sign, largest, nan;
    Specials specials;
} encodings[] = {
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

NarrowFormat narrow_format(ValueType type, Target target)
{
    static const NarrowFormat formats[] = {
        [T_FP8] = NARROW_FP8, [T_BF8] = NARROW_BF8, [T_FP6] = NARROW_FP6,   [T_BF6] = NARROW_BF6,
        [T_FP4] = NARROW_FP4, [T_F16] = NARROW_F16, [T_BF16] = NARROW_BF16,
    };

    if (type_bits(type) == 8 && !target_has(target, HAS_OCP_FP8))
        return type == T_BF8 ? NARROW_BF8_FNUZ : NARROW_FP8_FNUZ;
    return formats[type];
}

static double power_of_two(i32 exponent)
{
    return f64_value(one_bits(FORMAT_f64) + ((u64)(i64)exponent << FORMAT_f64.mantissa));
}

float narrow_value(u32 bits, NarrowFormat format)
{
    const struct Encoding *encoding = &encodings[format];
    const u32 size = bits & (encoding->sign - 1), unit = 1U << encoding->mantissa;
    const i32 exponent = (i32)(size >> encoding->mantissa);
    const float sign = bits & encoding->sign ? -1.0F : 1.0F;

    if (size == encoding->largest + 1 && encoding->specials == INFINITY_PAST_LARGEST)
        return sign * INFINITY;
    if (size > encoding->largest || (!size && sign < 0 && encoding->specials == NAN_FOR_NEGATIVE_ZERO))
        return NAN;
    const u32 significand = exponent ? size % unit + unit : size;
    return sign * (float)(significand * power_of_two(MAX(exponent, 1) - encoding->bias - encoding->mantissa));
}

double scale_value(u32 scale) { return (u8)scale == UINT8_MAX ? NAN : power_of_two((u8)scale - SCALE_OF_ONE); }

/* Of the last place that the encoding keeps of a finite value. */
static i32 last_place(double value, const struct Encoding *encoding)
{
    const i32 least = 1 - encoding->bias;
    return (value == 0 ? least : MAX(ilogb(value), least)) - encoding->mantissa;
}

/* `units` is the value's size in its last place, after rounding. Saturation spares an infinity. */
static u32 encoded(double value, double units, const struct Encoding *encoding, bool saturates)
{
    const u32 sign = signbit(value) ? encoding->sign : 0;
    u32 size = encoding->largest + 1;

    if (isnan(value))
        return encoding->nan;
    if (isfinite(value)) {
        const i32 binades = last_place(value, encoding) + encoding->mantissa + encoding->bias - 1;
        size = ((u32)binades << encoding->mantissa) + (u32)units;
    }
    if (size <= encoding->largest)
        return size || encoding->specials != NAN_FOR_NEGATIVE_ZERO ? sign | size : 0;
    if (encoding->specials == ONLY_NUMBERS || (saturates && isfinite(value)))
        return sign | encoding->largest;
    return encoding->specials == NAN_FOR_NEGATIVE_ZERO ? encoding->nan : sign | (encoding->largest + 1);
}

static double in_last_place(double value, const struct Encoding *encoding)
{
    return isfinite(value) ? ldexp(fabs(value), -last_place(value, encoding)) : 0;
}

u32 narrow_nearest(double value, NarrowFormat format, bool saturates)
{
    return encoded(value, roundeven(in_last_place(value, &encodings[format])), &encodings[format], saturates);
}

u32 narrow_by_chance(double value, u32 random, NarrowFormat format, bool saturates)
{
    const double units = in_last_place(value, &encodings[format]), whole = floor(units);
    return encoded(value, whole + (units - whole >= 1 - random * 0x1p-32), &encodings[format], saturates);
}

u32 fp8_stochastic(float value, u32 random, NarrowFormat format, bool saturates)
{
    const u32 lost_bits = FORMAT_f32.mantissa - (u32)encodings[format].mantissa, bits = f32_bits(value);
    const u32 mantissa_mask = (u32)low_bits(FORMAT_f32.mantissa);
    const u32 dithered = (bits & ~mantissa_mask) | ((bits + (random >> (32 - lost_bits))) & mantissa_mask);

    return narrow_nearest(isfinite(value) ? f32_value(dithered) : value, format, saturates);
}

float fp8_dot(u32 a, u32 b, float sum, u32 kinds)
{
    for (u32 at = 0; at < 32; at += 8)
        sum += narrow_value(a >> at, kinds & 1 ? NARROW_BF8 : NARROW_FP8) *
               narrow_value(b >> at, kinds & 2 ? NARROW_BF8 : NARROW_FP8);
    return sum;
}
