#include "sim/step/narrow_floats.h"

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

u32 narrow_by_chance(double value, u32 random, NarrowFormat format, bool saturates)
{
    const Encoding encoding = narrow_encoding(format);
    const double units = narrow_units(value, encoding), whole = floor(units);

    return narrow_encoded(value, whole + (units - whole >= 1 - random * 0x1p-32), encoding, saturates);
}

u32 fp8_stochastic(float value, u32 random, NarrowFormat format, bool saturates)
{
    const u32 lost_bits = FORMAT_f32.mantissa - (u32)narrow_encoding(format).mantissa, bits = f32_bits(value);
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
