/* Powers of two and logarithms of 32-bit floats, which kernels use the most of such functions. Each is summed as a
 * series in doubles, to 40 bits or more, and so nearly always rounds as the real value would. Unlike the C library's,
 * they vectorise. */
#pragma once

#include "sim/step/float_bits.h"

LANE_INLINE float exp2_of_float(float x)
{
    enum { TERMS = 11, BEYOND_FLOATS = 200 };
    const i32 size = MIN(size_of_32(f32_bits(x), FORMAT_f32), (i32)f32_bits(BEYOND_FLOATS));
    const float within = copysignf(f32_value((u32)size), x);
    const float whole = rounded_away_at_half_32(within);
    const double rest = (double)(within - whole) * M_LN2;
    double sum = 1, factor = 1;

    /* Horner's rule, with the factorials multiplied out. */
#pragma GCC unroll 16
    for (u32 term = TERMS; term > 1; term--) {
        factor *= term;
        sum = sum * rest + factor;
    }
    const float of_number = (float)((1 + sum * rest * (1 / factor)) * power_of_two((i32)whole)),
                of_other = x < 0 ? 0 : x;
    return fabsf(x) < INFINITY ? of_number : of_other;
}

/* Of a mantissa m near 1, the natural logarithm is twice the inverse hyperbolic tangent of (m - 1) / (m + 1). */
LANE_INLINE float log2_of_float(float x)
{
    enum { LAST_POWER = 15 };
    const float fraction = frexp_mantissa_32(x), doubling = fraction < (float)M_SQRT1_2 ? 1 : 0;
    const double mantissa = fraction + fraction * doubling, ratio = (mantissa - 1) / (mantissa + 1);
    const float exponent = (float)frexp_exponent_32(x) - doubling;
    double sum = 0;

#pragma GCC unroll 16
    for (i32 power = LAST_POWER; power > 0; power -= 2)
        sum = sum * (ratio * ratio) + 2 / M_LN2 / power;

    const float of_number = (float)(exponent + ratio * sum), of_positive = x == 1 ? 0 : of_number;
    const float of_finite = x > 0 ? of_positive : NAN, of_nonzero = x < INFINITY ? of_finite : x;
    return x == 0 ? -INFINITY : of_nonzero;
}
