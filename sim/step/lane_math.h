/* Arithmetic for lanes.def. The long and rare is in lane_math.c. */
#pragma once

#include "sim/step/float_bits.h"
#include "sim/step/narrow_floats.h"

/* `k` has a bit for each relation that counts: less, equal, greater, unordered. */
#define RELATED(a, b, k) (((a) < (b) ? (k) : (a) == (b) ? (k) >> 1 : (a) > (b) ? (k) >> 2 : (k) >> 3) & 1)
#define MEDIAN(a, b, c) MAX(MIN(a, b), MIN(MAX(a, b), c))

LANE_INLINE i64 saturated(i64 value, i64 low, i64 high) { return MIN(MAX(value, low), high); }
LANE_INLINE u32 sat_u16(i64 value) { return (u32)saturated(value, 0, UINT16_MAX); }
LANE_INLINE u32 sat_i16(i64 value) { return (u16)saturated(value, INT16_MIN, INT16_MAX); }
LANE_INLINE u32 sat_u32(i64 value) { return (u32)saturated(value, 0, UINT32_MAX); }
LANE_INLINE u32 sat_i32(i64 value) { return (u32)saturated(value, INT32_MIN, INT32_MAX); }
LANE_INLINE i64 signed24(u32 value) { return (i32)(value << 8) >> 8; }
LANE_INLINE u32 sext32(u32 value, u32 bits) { return (u32)((i32)(value << (-bits & 31)) >> (-bits & 31)); }
LANE_INLINE u32 mask32(u32 bits) { return (1U << (bits & 31)) - 1; }
LANE_INLINE u32 distance(u32 a, u32 b) { return a > b ? a - b : b - a; }

/* Conversions saturate, and take NaN to zero. */
LANE_INLINE i32 truncated(double value, double low, double high)
{
    return isnan(value) ? 0 : (i32)MIN(MAX(value, low), high);
}
LANE_INLINE u32 truncated_u32(double value) { return isnan(value) ? 0 : (u32)(i64)MIN(MAX(value, 0.0), 4294967295.0); }

LANE_INLINE u32 leading_zeros(u64 value, u32 bits) { return value ? (u32)__builtin_clzll(value) - (64 - bits) : ~0U; }
LANE_INLINE u32 trailing_zeros(u64 value) { return value ? (u32)__builtin_ctzll(value) : ~0U; }

LANE_INLINE u32 count_ones(u32 x)
{
    x -= x >> 1 & 0x55555555;
    x = (x & 0x33333333) + (x >> 2 & 0x33333333);
    return ((x + (x >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
}

LANE_INLINE u32 reversed(u32 x)
{
    x = (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
    x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
    return __builtin_bswap32((x & 0x0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f));
}

LANE_INLINE u32 truth_table(u32 a, u32 b, u32 c, u32 table)
{
    u32 result = 0;
    for (u32 row = 0; row < 8; row++)
        result |= table >> row & 1 ? (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c) : 0;
    return result;
}

LANE_INLINE u32 permuted_byte(u32 high, u32 low, u32 selector)
{
    enum { FIRST_SIGN = 8, ZEROS = 12 }; /* before them come bytes, and after them ones */
    const u32 byte = (selector & 4 ? high : low) >> (selector & 3) * 8,
              sign = (selector & 2 ? high : low) >> (selector & 1 ? 31 : 15) & 1;
    const u32 fill = selector < ZEROS ? sign : selector != ZEROS;

    return (selector < FIRST_SIGN ? byte : 0 - fill) & 0xff;
}

LANE_INLINE u32 permuted(u32 high, u32 low, u32 selectors)
{
    return permuted_byte(high, low, selectors & 0xff) | permuted_byte(high, low, selectors >> 8 & 0xff) << 8 |
           permuted_byte(high, low, selectors >> 16 & 0xff) << 16 | permuted_byte(high, low, selectors >> 24) << 24;
}

LANE_INLINE u32 hash_words(u32 a, u32 b)
{
    u32 x = (a ^ b) * 0x9e3779b1;
    x = (x ^ x >> 15) * 0x85ebca77;
    return x ^ x >> 13;
}

/* Bits of a lane function's constant. */
enum {
    K_CLAMP = 1 << 8,
    K_FIRST_SIGNED = 1,
    K_SECOND_SIGNED = 2,
    K_SUM_SIGNED = 4,
    K_FLUSH = 1,
};

u64 scalar_field(u64 value, u32 control, u32 bits, bool is_signed);
u64 whole_quads(u64 mask);
u64 quad_mask(u64 mask);
u64 replicated_bits(u32 value);
u32 byte_averages(u32 a, u32 b, u32 rounding);
u32 absolute_differences(u32 a, u32 b, u32 bits, bool skip_zeros);
u32 accumulated(u32 sum, u64 term, u32 k);
u64 quad_differences(u64 a, u32 b, u64 sums, bool skip_zeros, u32 k);
u32 integer_dot(u32 a, u32 b, u32 sum, u32 bits, u32 k);

/* The value of an f16 or a bf16. */
float short_value(u32 bits, Format format, u32 k);
float float_dot(u32 a, u32 b, float sum, Format format, u32 k);
double fraction(double value, Format format);
/* Whether x - trunc(x / y) * y can miss the remainder when the quotient comes from an approximate reciprocal. */
bool is_fragile_remainder(double x, double y, Format format);
double frexp_mantissa(double value);
u32 frexp_exponent(double value);
double sine_of_turns(double turns, bool cosine);
float cube_map(float x, float y, float z, u32 which);
u32 normalised(double value, bool is_signed);
u32 f16_toward_zero(float value);
u64 integer_from_float(double value, u32 bits, bool is_signed);

u64 division_scale(u64 value, u64 divisor, u64 dividend, Format format, bool wants_flag);
double division_fma(double a, double b, double c, Format format);
u64 division_fixup(u64 quotient, u64 divisor, u64 dividend, Format format);
double two_over_pi_bits(double value, u32 segment);

/* Moves a value by an error of `k`'s size, in the direction that `draw` picks; draw 0 leaves it. */
enum { ERROR_ULPS = 0xff, ERROR_ABSOLUTE_SHIFT = 8, DRAW_KEY_SHIFT = 16 };
u64 perturbed(u64 bits, u32 draw, u32 k, Format format);

/* Whether a draw keeps denormals at one step. Bit 0 of `k` lets it flush even where MODE keeps them. */
LANE_INLINE u32 keeps_in_draw(u32 draw, u32 mode_keeps, u32 k)
{
    const u32 chosen = draw <= 2 ? draw & 1 : hash_words(draw * 0x10001, k) >> 20 & 1;
    return draw ? chosen | (mode_keeps & ~k) : mode_keeps;
}
