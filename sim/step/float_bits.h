/* Floating-point formats and the operations that are defined on their bits. */
#pragma once

#include "isa/base.h"

#include <math.h>

#define LANE_INLINE static inline __attribute__((always_inline, unused))

typedef struct {
    u32 bits, mantissa;
} Format;

#define FORMAT_f16 ((Format){16, 10})
#define FORMAT_bf16 ((Format){16, 7})
#define FORMAT_f32 ((Format){32, 23})
#define FORMAT_f64 ((Format){64, 52})

LANE_INLINE Format format_of(u32 bits)
{
    if (bits == 16)
        return FORMAT_f16;
    return bits == 32 ? FORMAT_f32 : FORMAT_f64;
}

LANE_INLINE u64 sign_bit(Format f) { return 1ULL << (f.bits - 1); }
LANE_INLINE u64 infinity_bits(Format f) { return sign_bit(f) - (1ULL << f.mantissa); }
LANE_INLINE u64 quiet_bit(Format f) { return 1ULL << (f.mantissa - 1); }
LANE_INLINE u64 default_nan(Format f) { return infinity_bits(f) | quiet_bit(f); }
LANE_INLINE u64 one_bits(Format f) { return infinity_bits(f) >> 1 & infinity_bits(f); }
LANE_INLINE i32 exponent_bias(Format f) { return (i32)(one_bits(f) >> f.mantissa); }
LANE_INLINE u64 magnitude(u64 x, Format f) { return x & (sign_bit(f) - 1); }
LANE_INLINE i32 exponent_field(u64 x, Format f) { return (i32)(magnitude(x, f) >> f.mantissa); }
LANE_INLINE bool is_nan_bits(u64 x, Format f) { return magnitude(x, f) > infinity_bits(f); }
LANE_INLINE bool is_signalling(u64 x, Format f) { return (int)is_nan_bits(x, f) & !(x & quiet_bit(f)); }
/* An integer that orders as the floats do, with -0 below +0. */
LANE_INLINE i64 order_key(u64 x, Format f)
{
    return x & sign_bit(f) ? -1 - (i64)magnitude(x, f) : (i64)magnitude(x, f);
}

LANE_INLINE float f32_value(u32 bits)
{
    return (union {
               u32 bits;
               float value;
           }){bits}
        .value;
}
LANE_INLINE u32 f32_bits(float value)
{
    return (union {
               float value;
               u32 bits;
           }){value}
        .bits;
}
LANE_INLINE double f64_value(u64 bits)
{
    return (union {
               u64 bits;
               double value;
           }){bits}
        .value;
}
LANE_INLINE u64 f64_bits(double value)
{
    return (union {
               double value;
               u64 bits;
           }){value}
        .bits;
}
LANE_INLINE float bf16_value(u32 bits) { return f32_value(bits << 16); }

/* For the exponents of normal doubles. */
LANE_INLINE double power_of_two(i32 exponent)
{
    return f64_value((u64)((u32)(exponent + exponent_bias(FORMAT_f64)) << (FORMAT_f64.mantissa - 32)) << 32);
}

LANE_INLINE float f16_value(u32 bits)
{
    const u32 size = bits & 0x7fff, bias = size >= 0x7c00 ? 224U << 23 : 112U << 23;
    return f32_value((bits & 0x8000) << 16 |
                     (size < 0x400 ? f32_bits((float)(i32)size * 0x1p-24F) : (size << 13) + bias));
}

/* Rounds as the host is set to: an addition drops the extra bits, and a scaled conversion decides overflow. */
LANE_INLINE u32 f16_bits(double value)
{
    const u64 bits = f64_bits(value), exponent = MIN(MAX(bits >> 52 & 0x7ff, 1023U - 14), 1023U + 16);
    const double magic = f64_value((bits & 1ULL << 63) | (exponent + 42) << 52), rounded = value + magic - magic;
    const u32 scaled = f32_bits((float)(rounded * 0x1p112)) & 0x7fffffff, smallest_normal = (127U + 112 - 14) << 23;
    const u32 denormal = (u32)(i32)(f32_value(MIN(scaled, smallest_normal)) * 0x1p-88F);
    const u32 size = scaled < smallest_normal ? denormal : (scaled >> 13) - (224U << 10);
    return scaled > 0x7f800000 ? 0x7e00 : ((u32)(bits >> 48) & 0x8000) | size;
}

LANE_INLINE u32 bf16_bits(float value)
{
    const u32 bits = f32_bits(value);
    return isnan(value) ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

LANE_INLINE double float_value(u64 bits, Format f)
{
    if (f.bits == 16)
        return f16_value((u32)bits);
    return f.bits == 32 ? f32_value((u32)bits) : f64_value(bits);
}
LANE_INLINE u64 float_bits(double value, Format f)
{
    if (f.bits == 16)
        return f16_bits(value);
    return f.bits == 32 ? f32_bits((float)value) : f64_bits(value);
}

/* `keep` is 1 to keep denormals. */
LANE_INLINE u64 flushed(u64 x, u32 keep, Format f) { return (x & infinity_bits(f)) | keep ? x : x & sign_bit(f); }

/* How a minimum or a maximum treats NaNs. Without the second, its NaNs are one pattern, as other results' are. */
enum { SIGNALLING_NAN_WINS = 1, NAN_KEEPS_PAYLOAD = 2 };

LANE_INLINE u64 passed_nan(u64 nan, u32 rules, Format f)
{
    return rules & NAN_KEEPS_PAYLOAD ? nan | quiet_bit(f) : default_nan(f);
}

/* V_MIN and V_MAX: a NaN gives way to a number, unless it signals in IEEE mode. */
LANE_INLINE u64 extreme(u64 a, u64 b, bool larger, u32 rules, Format f)
{
    const u64 ordered = (order_key(a, f) > order_key(b, f)) == larger ? a : b;
    const u64 if_b_is_a_number = is_nan_bits(a, f) ? b : ordered;
    const u64 chosen = is_nan_bits(b, f) ? a : if_b_is_a_number;
    const bool signals = (int)is_signalling(a, f) | (int)is_signalling(b, f);
    return ((rules & SIGNALLING_NAN_WINS & signals) | is_nan_bits(chosen, f)) ? passed_nan(chosen, rules, f) : chosen;
}

LANE_INLINE u64 extreme3(u64 a, u64 b, u64 c, bool first_larger, bool then_larger, u32 rules, Format f)
{
    return extreme(extreme(a, b, first_larger, rules, f), c, then_larger, rules, f);
}

LANE_INLINE u64 median(u64 a, u64 b, u64 c, u32 rules, Format f)
{
    const double largest = float_value(extreme3(a, b, c, true, true, rules, f), f);

    if (is_nan_bits(a, f) || is_nan_bits(b, f) || is_nan_bits(c, f))
        return extreme3(a, b, c, false, false, rules, f);
    return largest == float_value(a, f) ? extreme(b, c, true, rules, f)
                                        : extreme(a, largest == float_value(b, f) ? c : b, true, rules, f);
}

/* IEEE 754-2019's minimum and maximum, where any NaN wins: one that signals before one that does not. */
LANE_INLINE u64 strict_extreme(u64 a, u64 b, bool larger, u32 rules, Format f)
{
    const u64 ordered = (order_key(a, f) > order_key(b, f)) == larger ? a : b;
    const bool a_wins = (int)is_signalling(a, f) | ((int)is_nan_bits(a, f) & !is_signalling(b, f));
    return (int)is_nan_bits(a, f) | (int)is_nan_bits(b, f) ? passed_nan(a_wins ? a : b, rules, f) : ordered;
}

LANE_INLINE u64 clamped_to_unit(u64 x, bool nan_to_zero, Format f)
{
    const u64 of_nan = nan_to_zero ? 0 : default_nan(f), of_number = x & sign_bit(f) ? 0 : MIN(x, one_bits(f));
    return is_nan_bits(x, f) ? of_nan : of_number;
}

/* The bit of V_CMP_CLASS's mask that this value selects. */
LANE_INLINE u32 class_index(u64 x, Format f)
{
    enum { NEGATIVE_ZERO = 5, POSITIVE_ZERO = 6 };
    const u64 size = magnitude(x, f);
    const u32 rank = (u32)(size != 0) + (size >= 1ULL << f.mantissa) + (size == infinity_bits(f));
    const u32 of_number = x & sign_bit(f) ? NEGATIVE_ZERO - rank : POSITIVE_ZERO + rank;

    return is_nan_bits(x, f) ? (x & quiet_bit(f)) != 0 : of_number;
}
