/* Floating-point formats, and values from bits. */
#pragma once

#include "isa/base.h"

#include <math.h>

/* A loop vectorises only when all that it calls is in line. Under a sanitizer none does, and copies only cost time. */
#ifdef __SANITIZE_ADDRESS__
#define LANE_INLINE static inline __attribute__((unused))
#else
#define LANE_INLINE static inline __attribute__((always_inline, unused))
#endif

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

/* Of the two floats around a value, the odd one, which rounds to fewer bits as the value itself would. */
LANE_INLINE float rounded_to_odd(float near, bool is_too_small, bool is_too_large)
{
    return f32_value((f32_bits(near) - is_too_large) | is_too_small | is_too_large);
}

LANE_INLINE float odd_float_of_double(double value)
{
    const float near = (float)value;
    return rounded_to_odd(near, fabs(value) > fabsf(near), fabs(value) < fabsf(near));
}

/* For 16-bit floats, whose product a float holds. The error is Knuth's, and has the right sign in any rounding mode. */
LANE_INLINE float odd_float_of_fma(float a, float b, float c)
{
    const float product = a * b, sum = product + c, of_c = sum - product;
    const float error = (product - (sum - of_c)) + (c - of_c), outward = sum < 0 ? -error : error;

    return rounded_to_odd(sum, outward > 0, outward < 0);
}

/* Rounds as the host is set to: an addition drops the extra bits, and a scaling decides overflow. */
LANE_INLINE u32 f16_of_float(float value)
{
    const u32 bits = f32_bits(value), exponent = MIN(MAX(bits >> 23 & 0xff, 127U - 14), 127U + 16);
    const float magic = f32_value((bits & 1U << 31) | (exponent + 13) << 23), rounded = value + magic - magic;
    const i32 scaled = (i32)(f32_bits(rounded * 0x1p112F) & 0x7fffffff), smallest_normal = (127 + 112 - 14) << 23;
    const i32 denormal = (i32)(f32_value((u32)MIN(scaled, smallest_normal)) * 0x1p-88F);
    const i32 size = scaled < smallest_normal ? denormal : (scaled >> 13) - (224 << 10);

    return scaled > 0x7f800000 ? 0x7e00 : (bits >> 16 & 0x8000) | (u32)size;
}

/* A float that rounds to the same f16. */
#define float_for_f16(value) _Generic((value), float : (value), default : odd_float_of_double(value))
#define f16_bits(value) f16_of_float(float_for_f16(value))

LANE_INLINE u32 bf16_bits(float value)
{
    const u32 bits = f32_bits(value);
    return isnan(value) ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

/* How a minimum or a maximum treats NaNs. Without the second, its NaNs are one pattern, as other results' are. */
enum { SIGNALLING_NAN_WINS = 1, NAN_KEEPS_PAYLOAD = 2 };

/* The rules are compiled for two widths, since a vector holds twice as many of the narrower. A call's first argument
 * chooses, and the wider takes the bits of any format. */
#define Word u32
#define Signed i32
#define Real float
#define REAL_FORMAT FORMAT_f32
#define RULE(name) name##_32
#define real_value f32_value
#define real_bits f32_bits
#define MATH(name) name##f
#include "sim/step/float_rules.h"
#define Word u64
#define Signed i64
#define Real double
#define REAL_FORMAT FORMAT_f64
#define RULE(name) name##_64
#define real_value f64_value
#define real_bits f64_bits
#define MATH(name) name
#include "sim/step/float_rules.h" /* NOLINT(readability-duplicate-include) */

#define BY_WIDTH(rule, first, ...) \
    _Generic((first), u32 : rule##_32, float : rule##_32, default : rule##_64)(first, ##__VA_ARGS__)
#define magnitude(...) BY_WIDTH(magnitude, __VA_ARGS__)
#define exponent_field(...) BY_WIDTH(exponent_field, __VA_ARGS__)
#define is_nan_bits(...) BY_WIDTH(is_nan_bits, __VA_ARGS__)
#define is_signalling(...) BY_WIDTH(is_signalling, __VA_ARGS__)
#define order_key(...) BY_WIDTH(order_key, __VA_ARGS__)
#define flushed(...) BY_WIDTH(flushed, __VA_ARGS__)
#define class_index(...) BY_WIDTH(class_index, __VA_ARGS__)

LANE_INLINE double float_value(u64 bits, Format f) { return value_of_64(bits, f); }
LANE_INLINE u64 float_bits(double value, Format f) { return bits_of_64(value, f); }
