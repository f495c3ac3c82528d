/* Arithmetic for lanes.def. The long and rare is in lane_math.c. */
#pragma once

#include "sim/step/float_bits.h"
#include "sim/step/narrow_floats.h"

/* `k` has a bit for each relation that counts: less, equal, greater, unordered. */
#define RELATED(a, b, k) \
    RELATION_AMONG(a, b, _Generic((a), u64 : (u64)(k), i64 : (u64)(k), double : (u64)(k), default : (k)))
#define RELATION_AMONG(a, b, k) \
    ((a) < (b) ? (k)&1 : (a) == (b) ? (k) >> 1 & 1 : (a) > (b) ? (k) >> 2 & 1 : (k) >> 3 & 1)
#define MEDIAN(a, b, c) MAX(MIN(a, b), MIN(MAX(a, b), c))

LANE_INLINE i64 saturated(i64 value, i64 low, i64 high) { return MIN(MAX(value, low), high); }
LANE_INLINE u32 sat_u8(i32 value) { return (u32)MIN(MAX(value, 0), UINT8_MAX); }
LANE_INLINE u32 sat_i8(i32 value) { return (u32)MIN(MAX(value, INT8_MIN), INT8_MAX) & UINT8_MAX; }
LANE_INLINE u32 sat_u16(i32 value) { return (u32)MIN(MAX(value, 0), UINT16_MAX); }
LANE_INLINE u32 sat_i16(i32 value) { return (u32)MIN(MAX(value, INT16_MIN), INT16_MAX) & UINT16_MAX; }
LANE_INLINE u32 sat_u32(i64 value) { return (u32)saturated(value, 0, UINT32_MAX); }
LANE_INLINE u32 sat_i32(i64 value) { return (u32)saturated(value, INT32_MIN, INT32_MAX); }

/* For a conversion to a float. Short of AVX-512, clang makes an unsigned one by a subtraction, which gives -0 for 0
 * where the host rounds down. So it must not learn that this is unsigned. */
#if defined(__clang__) && !defined(__AVX512F__)
LANE_INLINE i64 to_convert(i64 value)
{
    __asm__("" : "+r"(value));
    return value;
}
#else
#define to_convert(value) (value)
#endif

LANE_INLINE i64 signed24(u32 value) { return (i32)(value << 8) >> 8; }
LANE_INLINE u32 sext32(u32 value, u32 bits) { return (u32)((i32)(value << (-bits & 31)) >> (-bits & 31)); }
LANE_INLINE u32 mask32(u32 bits) { return (1U << (bits & 31)) - 1; }
LANE_INLINE u32 distance(u32 a, u32 b) { return a > b ? a - b : b - a; }

LANE_INLINE u32 leading_zeros(u64 value, u32 bits) { return value ? (u32)__builtin_clzll(value) - (64 - bits) : ~0U; }
LANE_INLINE u32 trailing_zeros(u64 value) { return value ? (u32)__builtin_ctzll(value) : ~0U; }

/* The place of the highest bit, by a conversion, which vectors have. With the bit below it clear, none rounds up to the
 * next. */
LANE_INLINE u32 highest_bit(u32 value)
{
    const u32 converted = f32_bits((float)(i32)(value & ~(value >> 1)));
    return (i32)value < 0 ? 31 : (converted >> FORMAT_f32.mantissa) - (u32)exponent_bias(FORMAT_f32);
}
LANE_INLINE u32 leading_zeros32(u32 value) { return (31 - highest_bit(value)) | (value ? 0 : ~0U); }
LANE_INLINE u32 trailing_zeros32(u32 value) { return highest_bit(value & -value) | (value ? 0 : ~0U); }

LANE_INLINE u32 count_ones(u32 x)
{
    x -= x >> 1 & 0x55555555;
    x = (x & 0x33333333) + (x >> 2 & 0x33333333);
    x = (x + (x >> 4)) & 0x0f0f0f0f;
    x += x >> 8;
    return (x + (x >> 16)) & 0x3f;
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

/* V_PERM_B32's selectors. Before these come bytes, and after them ones. */
enum { PERM_FIRST_SIGN = 8, PERM_ZEROS = 12 };

LANE_INLINE u32 permuted_byte(u32 high, u32 low, u32 selector)
{
    const u32 byte = (selector & 4 ? high : low) >> (selector & 3) * 8,
              sign = (selector & 2 ? high : low) >> (selector & 1 ? 31 : 15) & 1;
    const u32 fill = selector < PERM_ZEROS ? sign : selector != PERM_ZEROS;

    return (selector < PERM_FIRST_SIGN ? byte : 0 - fill) & 0xff;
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
u64 quad_differences(u64 a, u32 b, u64 sums, bool skip_zeros, u32 k);

LANE_INLINE u32 byte_averages(u32 a, u32 b, u32 rounding)
{
    return (a & b) + ((a ^ b) >> 1 & 0x7f7f7f7f) + ((a ^ b) & rounding & 0x01010101);
}

LANE_INLINE u32 absolute_differences(u32 a, u32 b, u32 bits, bool skip_zeros)
{
    u32 sum = 0;
#pragma GCC unroll 4
    for (u32 at = 0; at < 32; at += bits) {
        const u32 other = b >> at & mask32(bits), apart = distance(a >> at & mask32(bits), other);
        sum += skip_zeros && !other ? 0 : apart;
    }
    return sum;
}

LANE_INLINE u32 accumulated(u32 sum, u32 term, u32 k) { return sum + MIN(term, k & K_CLAMP ? ~sum : ~0U); }

LANE_INLINE u32 accumulated_signed(i32 sum, i32 term, u32 k)
{
    const u32 total = (u32)sum + (u32)term, limit = (u32)(sum >> 31) ^ INT32_MAX;
    const u32 overflow = ~(u32)(sum ^ term) & ((u32)sum ^ total) & (k & K_CLAMP ? ~0U : 0);

    return (i32)overflow < 0 ? limit : total;
}

LANE_INLINE i32 integer_at(u32 word, u32 at, u32 bits, u32 is_signed)
{
    return (i32)(sext32(word >> at, bits) & (is_signed ? ~0U : mask32(bits)));
}

/* Of bytes or nibbles, whose products sum to less than a word holds. */
LANE_INLINE u32 integer_dot(u32 a, u32 b, u32 sum, u32 bits, u32 k)
{
    const u32 is_signed = k & (K_FIRST_SIGNED | K_SECOND_SIGNED | K_SUM_SIGNED) ? ~0U : 0;
    i32 products = 0;
#pragma GCC unroll 8
    for (u32 at = 0; at < 32; at += bits)
        products += integer_at(a, at, bits, k & K_FIRST_SIGNED) * integer_at(b, at, bits, k & K_SECOND_SIGNED);
    return (accumulated_signed((i32)sum, products, k) & is_signed) | (accumulated(sum, (u32)products, k) & ~is_signed);
}

u32 dot_of_halves(u32 a, u32 b, u32 sum, u32 k);

/* The value of an f16 or a bf16. */
LANE_INLINE float short_value(u32 bits, Format format, u32 k)
{
    const u32 kept = flushed(bits & 0xffff, ~k & K_FLUSH, format);
    return format.mantissa == FORMAT_bf16.mantissa ? bf16_value(kept) : f16_value(kept);
}

LANE_INLINE float float_dot(u32 a, u32 b, float sum, Format format, u32 k)
{
    return sum + short_value(a, format, k) * short_value(b, format, k) +
           short_value(a >> 16, format, k) * short_value(b >> 16, format, k);
}

LANE_INLINE u32 f16_toward_zero(float value)
{
    const u32 nearest = f16_bits(value);
    return nearest - (fabsf(f16_value(nearest)) > fabsf(value));
}

/* Whether x - trunc(x / y) * y can miss the remainder when the quotient comes from an approximate reciprocal. */
bool is_fragile_remainder(double x, double y, Format format);
double sine_of_turns(double turns, bool cosine);
float cube_map(float x, float y, float z, u32 which);
u32 normalised(double value, bool is_signed);
u64 integer_from_float(double value, u32 bits, bool is_signed);

double division_fma(double a, double b, double c, Format format);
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
