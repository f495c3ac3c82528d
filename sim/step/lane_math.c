#include "sim/step/lane_math.h"

#include <float.h>

#if LDBL_MANT_DIG >= 113
typedef long double Quad;
#else
typedef __float128 Quad;
#endif

u64 scalar_field(u64 value, u32 control, u32 bits, bool is_signed)
{
    const u32 offset = control & (bits - 1), width = MIN(control >> 16 & 0x7f, bits);
    return is_signed ? (u64)sign_extend((u64)(sign_extend(value, bits) >> offset), width)
                     : value >> offset & low_bits(width);
}

u64 whole_quads(u64 mask) { return ((mask | mask >> 1 | mask >> 2 | mask >> 3) & 0x1111111111111111) * 15; }

u64 quad_mask(u64 mask)
{
    u64 result = 0;
    EACH_BIT(bit, mask)
        result |= 1ULL << bit / 4;
    return result;
}

u64 replicated_bits(u32 value)
{
    u64 result = 0;
    EACH_BIT(bit, value)
        result |= 3ULL << bit * 2;
    return result;
}

u64 quad_differences(u64 a, u32 b, u64 sums, bool skip_zeros, u32 k)
{
    u64 result = 0;
    for (u32 i = 0; i < 4; i++) {
        const u32 sum = (u16)(sums >> i * 16) + absolute_differences((u32)(a >> i * 8), b, 8, skip_zeros);
        result |= (u64)(k & K_CLAMP ? sat_u16((i32)sum) : (u16)sum) << i * 16;
    }
    return result;
}

u32 dot_of_halves(u32 a, u32 b, u32 sum, u32 k)
{
    const bool is_signed = k & (K_FIRST_SIGNED | K_SECOND_SIGNED | K_SUM_SIGNED);
    i64 total = is_signed ? (i64)(i32)sum : (i64)sum;

    for (u32 at = 0; at < 32; at += 16)
        total += (i64)integer_at(a, at, 16, k & K_FIRST_SIGNED) * integer_at(b, at, 16, k & K_SECOND_SIGNED);
    if (!(k & K_CLAMP))
        return (u32)total;
    return is_signed ? sat_i32(total) : sat_u32(total);
}

bool is_fragile_remainder(double x, double y, Format format)
{
    enum { QUOTIENT_ULPS = 4 };
    const double smallest = float_value(1ULL << format.mantissa, format);
    const double quotient = fabs(x / y), error = ldexp(quotient * QUOTIENT_ULPS, -(int)format.mantissa);

    if (!isfinite(x) || isnan(y) || y == 0)
        return false;
    if (fabs(y) < smallest || fabs(y) > 1 / smallest)
        return true;
    /* The formula also loses the sign of a zero. */
    return (x == 0 && signbit(x)) || trunc(quotient - error) != trunc(quotient + error);
}

/* Reduces to an eighth of a turn exactly, so that the zeros at whole and half turns are exact too. */
double sine_of_turns(double turns, bool cosine)
{
    if (!isfinite(turns) || (turns == 0 && !cosine))
        return turns * 0;
    const double within = remainder(turns, 1), quarters = rint(within * 4), angle = (within - quarters / 4) * 2 * M_PI;
    const u32 quadrant = (u32)((i32)quarters + cosine);
    const double size = quadrant & 1 ? cos(angle) : sin(angle);
    return (quadrant & 2 ? -size : size) + 0.0;
}

float cube_map(float x, float y, float z, u32 which)
{
    const float on_z[] = {z < 0 ? 5.0F : 4.0F, z < 0 ? -x : x, -y, z * 2};
    const float on_y[] = {y < 0 ? 3.0F : 2.0F, x, y < 0 ? -z : z, y * 2};
    const float on_x[] = {x < 0 ? 1.0F : 0.0F, x < 0 ? z : -z, -y, x * 2};

    if (fabsf(z) >= fabsf(x) && fabsf(z) >= fabsf(y))
        return on_z[which % COUNT(on_z)];
    return (fabsf(y) >= fabsf(x) ? on_y : on_x)[which % COUNT(on_x)];
}

u32 normalised(double value, bool is_signed)
{
    const double scale = is_signed ? 32767 : 65535;
    const i32 whole = truncated_64(rint(value * scale));

    return is_signed ? sat_i16(MAX(whole, -INT16_MAX)) : sat_u16(whole);
}

u64 integer_from_float(double value, u32 bits, bool is_signed)
{
    const double limit = ldexp(1, (int)(bits - is_signed));

    if (value >= limit)
        return low_bits(bits - is_signed);
    if (is_signed)
        return isnan(value) ? 0 : (u64)(i64)MAX(value, -limit);
    return value > 0 ? (u64)value : 0;
}

/* Undoes division_scale with one rounding: the quotient so far tells which way it was scaled. */
double division_fma(double a, double b, double c, Format format)
{
    const double step = format.bits == 32 ? 0x1p64 : 0x1p128;
    const double scale = fabs(c) >= 2 ? step : 1 / step,
                 rounded = (format.bits == 32 ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c)) * scale;

    /* The result is rounded once: scaling is exact, unless it makes a denormal. */
    return fabs(rounded) > (format.bits == 32 ? 0x1p-126 : 0x1p-1022) ? rounded : (double)(((Quad)a * b + c) * scale);
}

double two_over_pi_bits(double value, u32 segment)
{
    static const u64 digits[] = {0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
                                 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
                                 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
                                 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
                                 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};
    /* As in V_TRIG_PREOP_F64's pseudo-code. */
    enum { SEGMENTS = 32, LAST_BIT = 1200, UNSHIFTED_EXPONENT = 1077, SCALED_EXPONENT = 1968, SCALE = 128 };
    const i32 exponent = exponent_field(f64_bits(value), FORMAT_f64),
              shift = (i32)(segment % SEGMENTS) * DBL_MANT_DIG + MAX(exponent - UNSHIFTED_EXPONENT, 0);
    u64 bits = 0;

    for (i32 at = shift; at < shift + DBL_MANT_DIG; at++)
        bits = bits << 1 | (at <= LAST_BIT ? digits[at / 64] >> (63 - at % 64) & 1 : 0);
    return ldexp((double)bits, -DBL_MANT_DIG - shift + (exponent >= SCALED_EXPONENT ? SCALE : 0));
}

/* Two draws err all away from zero or toward it, and two all up or down, which bounds a sum. In the next few each step
 * errs its own way, and in the rest by any part of the error, which every other draw changes with the value. */
u64 perturbed(u64 bits, u32 draw, u32 k, Format format)
{
    enum { DRAWS_BY_SIZE = 2, DRAWS_BY_SIGN = 4, DRAWS_AT_FULL_ERROR = 18 };
    const bool follows_value = draw > DRAWS_AT_FULL_ERROR && draw % 2;
    const bool turns = draw > DRAWS_BY_SIZE && bits & sign_bit(format);
    const u32 absolute_log = k >> ERROR_ABSOLUTE_SHIFT & 0xff, most = k & ERROR_ULPS,
              chance = hash_words(draw * 0x10001, follows_value ? hash_words(k, (u32)(bits ^ bits >> 32)) : k);
    const u32 ulps = draw <= DRAWS_AT_FULL_ERROR ? most : (chance >> 21) % (most + 1);
    const bool up = draw <= DRAWS_BY_SIGN ? draw % 2 != turns : chance >> 20 & 1;
    u64 size = magnitude(bits, format);

    if (!draw || !ulps || size >= infinity_bits(format))
        return bits;
    size = up ? MIN(size + (size ? ulps : 0), infinity_bits(format)) : size - MIN(size, ulps);
    bits = (bits & sign_bit(format)) | size;
    if (!absolute_log)
        return bits;
    const double error = ldexp(up == !(bits & sign_bit(format)) ? 1 : -1, -(int)absolute_log);
    return float_bits(float_value(bits, format) + error, format);
}
