/* The few row operations that the compiler cannot vectorise well by itself. A strip is as many lanes as
 * one of the host's vectors holds. */
#pragma once

#include "sim/exec/wave.h"
#include "sim/step/float_bits.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

/* A file that is compiled once for each level gives its table a name that ends in the level's. */
#ifndef SIMD_LEVEL
#define SIMD_LEVEL baseline
#endif
#define JOINED_(name, level) name##_##level
#define JOINED(name, level) JOINED_(name, level)
#define FOR_THIS_LEVEL(name) JOINED(name, SIMD_LEVEL)
#define QUOTED_(level) #level
#define QUOTED(level) QUOTED_(level)
#define LEVEL_NAME QUOTED(SIMD_LEVEL)

#ifdef __AVX512F__
enum { STRIP = 16 };
typedef __m512i Vector;
#define VECTOR(operation) _mm512_##operation
#define WHOLE_VECTOR(operation) _mm512_##operation##_si512
#define permuted_words(words, places) _mm512_permutexvar_epi32(places, words)
#elif defined __AVX2__
enum { STRIP = 8 };
typedef __m256i Vector;
#define VECTOR(operation) _mm256_##operation
#define WHOLE_VECTOR(operation) _mm256_##operation##_si256
#define permuted_words(words, places) _mm256_permutevar8x32_epi32(words, places)
#else
enum { STRIP = 16 }; /* several vectors, as some of their lanes are computed one by one */
#endif

enum { QUAD = 4, QUAD_BYTES = QUAD * sizeof(u32) };

#define EACH_LANE(lane) for (size_t lane = 0; lane < CHUNK; lane++)
#define EACH_STRIP(at) for (size_t at = 0; at < CHUNK; at += STRIP)
/* Left to itself, the compiler would unroll so short a loop before it tried to vectorise it. */
#define EACH_STRIP_LANE(lane) _Pragma("omp simd") for (size_t lane = 0; lane < STRIP; lane++)

LANE_INLINE u32 word_at(const u8 *bytes)
{
    u32 word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

#ifdef __AVX2__

LANE_INLINE Vector load_vector(const void *from) { return WHOLE_VECTOR(loadu)(from); }
LANE_INLINE void store_vector(void *to, Vector value) { WHOLE_VECTOR(storeu)(to, value); }
LANE_INLINE Vector splat(u32 value) { return VECTOR(set1_epi32)((int)value); }

/* Has `new` in the lanes that have a bit, counted from `at`. */
LANE_INLINE Vector blended(Vector old, Vector new, u32 bits, size_t at)
{
#ifdef __AVX512F__
    return _mm512_mask_mov_epi32(old, (__mmask16)(bits >> at), new);
#else
    const Vector shifts = _mm256_sub_epi32(_mm256_setr_epi32(31, 30, 29, 28, 27, 26, 25, 24), splat((u32)at));
    return (Vector)_mm256_blendv_ps((__m256)old, (__m256) new, (__m256)_mm256_sllv_epi32(splat(bits), shifts));
#endif
}

LANE_INLINE void strip_copy(u32 *to, const void *from) { store_vector(to, load_vector(from)); }
LANE_INLINE void strip_fill(u32 *to, u32 value) { store_vector(to, splat(value)); }

/* The lanes of a joined strip are in the order that is quickest, and splitting restores theirs. */
LANE_INLINE void strip_join(u64 *to, const u32 *low, const u32 *high)
{
    store_vector(to, VECTOR(unpacklo_epi32)(load_vector(low), load_vector(high)));
    store_vector(to + STRIP / 2, VECTOR(unpackhi_epi32)(load_vector(low), load_vector(high)));
}

LANE_INLINE void strip_split(u32 *low, u32 *high, const u64 *from)
{
    const __auto_type first = VECTOR(loadu_ps)((const void *)from);
    const __auto_type second = VECTOR(loadu_ps)((const void *)(from + STRIP / 2));

    store_vector(low, (Vector)VECTOR(shuffle_ps)(first, second, _MM_SHUFFLE(2, 0, 2, 0)));
    store_vector(high, (Vector)VECTOR(shuffle_ps)(first, second, _MM_SHUFFLE(3, 1, 3, 1)));
}

/* Of the low words. */
LANE_INLINE void strip_multiply(u64 *to, const u64 *a, const u64 *b)
{
    store_vector(to, VECTOR(mul_epu32)(load_vector(a), load_vector(b)));
    store_vector(to + STRIP / 2, VECTOR(mul_epu32)(load_vector(a + STRIP / 2), load_vector(b + STRIP / 2)));
}

/* to[lane] is the word that holds the byte at distances[lane], which is within a strip's worth. */
LANE_INLINE void strip_pick(u32 *to, const u8 *bytes, const u32 *distances)
{
    store_vector(to, permuted_words(load_vector(bytes), VECTOR(srli_epi32)(load_vector(distances), 2)));
}

LANE_INLINE void strip_from_halves(float *to, const u32 *from)
{
#ifdef __AVX512F__
    const __m256i halves = _mm512_cvtepi32_epi16(load_vector(from));
#else
    const Vector cleared = load_vector(from) & splat(UINT16_MAX);
    const __m128i halves = _mm_packus_epi32(_mm256_castsi256_si128(cleared), _mm256_extracti128_si256(cleared, 1));
#endif
    VECTOR(storeu_ps)(to, VECTOR(cvtph_ps)(halves));
}

LANE_INLINE void strip_to_halves(u32 *to, const float *from)
{
    float numbers[STRIP];

    EACH_STRIP_LANE(lane)
        numbers[lane] = isnan(from[lane]) ? NAN : from[lane];
    store_vector(to, VECTOR(cvtepu16_epi32)(VECTOR(cvtps_ph)(VECTOR(loadu_ps)(numbers), _MM_FROUND_CUR_DIRECTION)));
}

LANE_INLINE bool strip_has_nonzero(const u32 *strip)
{
#ifdef __AVX512F__
    return _mm512_test_epi32_mask(load_vector(strip), load_vector(strip));
#else
    return !_mm256_testz_si256(load_vector(strip), load_vector(strip));
#endif
}

#else

LANE_INLINE void strip_copy(u32 *to, const void *from) { memcpy(to, from, STRIP * sizeof *to); }

LANE_INLINE void strip_fill(u32 *to, u32 value)
{
    EACH_STRIP_LANE(lane)
        to[lane] = value;
}

LANE_INLINE void strip_join(u64 *to, const u32 *low, const u32 *high)
{
    EACH_STRIP_LANE(lane)
        to[lane] = low[lane] | (u64)high[lane] << 32;
}

LANE_INLINE void strip_split(u32 *low, u32 *high, const u64 *from)
{
    EACH_STRIP_LANE(lane) {
        low[lane] = (u32)from[lane];
        high[lane] = (u32)(from[lane] >> 32);
    }
}

LANE_INLINE void strip_multiply(u64 *to, const u64 *a, const u64 *b)
{
    EACH_STRIP_LANE(lane)
        to[lane] = (u64)(u32)a[lane] * (u32)b[lane];
}

LANE_INLINE void strip_pick(u32 *to, const u8 *bytes, const u32 *distances)
{
    for (size_t lane = 0; lane < STRIP; lane++)
        to[lane] = word_at(bytes + distances[lane] / sizeof(u32) * sizeof(u32));
}

LANE_INLINE void strip_from_halves(float *to, const u32 *from)
{
    EACH_STRIP_LANE(lane)
        to[lane] = f16_value(from[lane]);
}

LANE_INLINE void strip_to_halves(u32 *to, const float *from)
{
    EACH_STRIP_LANE(lane)
        to[lane] = f16_bits(from[lane]);
}

LANE_INLINE bool strip_has_nonzero(const u32 *strip)
{
    u32 any = 0;

    for (size_t lane = 0; lane < STRIP; lane++)
        any |= strip[lane];
    return any;
}

#endif

LANE_INLINE bool any_nonzero(const u32 *row)
{
    u32 any[STRIP] = {0};

    EACH_STRIP(at)
        EACH_STRIP_LANE(lane)
            any[lane] |= row[at + lane];
    return strip_has_nonzero(any);
}

LANE_INLINE void strip_multiply_high(u32 *to, const u32 *a, const u32 *b)
{
    u64 wide_a[STRIP], wide_b[STRIP];
    u32 low[STRIP];

    strip_join(wide_a, a, a);
    strip_join(wide_b, b, b);
    strip_multiply(wide_a, wide_a, wide_b);
    strip_split(low, to, wide_a);
}

/* The same pointer. gcc would otherwise keep the terms of its sum apart, and add them up again for each access. */
LANE_INLINE u32 *summed(u32 *pointer)
{
    __asm__("" : "+r"(pointer));
    return pointer;
}

#ifdef __AVX512F__
/* The bits of a chunk's mask from lane `at` on. */
LANE_INLINE __mmask16 strip_bits(const u32 *mask, size_t at)
{
    typedef __mmask16 Half __attribute__((may_alias));
    __mmask16 bits = ((const Half *)mask)[at / STRIP];

    /* Else it passes through an integer register. */
    __asm__("" : "+k"(bits));
    return bits;
}
#endif

/* 1 in the lanes of a chunk's mask, for the strip from lane `at` on. */
LANE_INLINE void strip_of_mask(u32 *to, const u32 *mask, size_t at)
{
#ifdef __AVX512F__
    store_vector(to, _mm512_maskz_set1_epi32(strip_bits(mask, at), 1));
#elif defined __AVX2__
    const Vector lanes = _mm256_add_epi32(_mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7), splat((u32)at));
    store_vector(to, _mm256_srlv_epi32(splat(*mask), lanes) & splat(1));
#else
    /* SSE2 has no shift by each lane's own count. */
    static const u32 lane_bits[STRIP] = {1 << 0, 1 << 1, 1 << 2,  1 << 3,  1 << 4,  1 << 5,  1 << 6,  1 << 7,
                                         1 << 8, 1 << 9, 1 << 10, 1 << 11, 1 << 12, 1 << 13, 1 << 14, 1 << 15};
    const u32 bits = *mask >> at;
    EACH_STRIP_LANE(lane)
        to[lane] = (bits & lane_bits[lane]) != 0;
#endif
}

/* `second` in the lanes of the mask, likewise. */
LANE_INLINE void strip_choose(u32 *to, const u32 *first, const u32 *second, const u32 *mask, size_t at)
{
#ifdef __AVX512F__
    store_vector(to, _mm512_mask_mov_epi32(load_vector(first), strip_bits(mask, at), load_vector(second)));
#elif defined __AVX2__
    store_vector(to, blended(load_vector(first), load_vector(second), *mask, at));
#else
    u32 is_on[STRIP];
    strip_of_mask(is_on, mask, at);
    EACH_STRIP_LANE(lane)
        to[lane] = first[lane] ^ ((first[lane] ^ second[lane]) & -is_on[lane]);
#endif
}

/* For masks that mostly have all lanes, and rows that may be read again at once. */
LANE_INLINE void store_masked(void *row, const u32 *from, u32 mask)
{
    u8 *to = row;

    if (__builtin_expect(mask == ~0U, true)) {
#ifdef __AVX2__
        EACH_STRIP(at)
            store_vector(to + at * sizeof *from, load_vector(from + at));
#else
        memcpy(to, from, CHUNK * sizeof *from);
#endif
        return;
    }
#ifdef __AVX2__
    EACH_STRIP(at) {
        const Vector old = load_vector(to + at * sizeof *from), new = load_vector(from + at);
        store_vector(to + at * sizeof *from, blended(old, new, mask, at));
    }
#else
    EACH_BIT(lane, mask)
        memcpy(to + lane * sizeof *from, from + lane, sizeof *from);
#endif
}

/* For any mask, with no branch to mispredict where the host needs none. */
LANE_INLINE void store_under(u32 *row, const u32 *from, const u32 *mask)
{
#ifdef __AVX512F__
    const __mmask16 bits[] = {strip_bits(mask, 0), strip_bits(mask, STRIP)};
    EACH_STRIP(at)
        _mm512_mask_storeu_epi32(row + at, bits[at / STRIP], load_vector(from + at));
#else
    store_masked(row, from, *mask);
#endif
}

LANE_INLINE u32 nonzero_lanes(const u32 *row)
{
    u32 mask = 0;
#ifdef __AVX512F__
    EACH_STRIP(at)
        mask |= (u32)_mm512_test_epi32_mask(load_vector(row + at), splat(~0U)) << at;
#elif defined __AVX2__
    /* Packing saturates, so what is not zero stays so. It takes each half of a vector by itself. */
    const Vector bytes =
        _mm256_packs_epi16(_mm256_packs_epi32(load_vector(row), load_vector(row + STRIP)),
                           _mm256_packs_epi32(load_vector(row + 2 * STRIP), load_vector(row + 3 * STRIP)));
    const Vector in_order = _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
    mask = ~(u32)_mm256_movemask_epi8(_mm256_cmpeq_epi8(in_order, _mm256_setzero_si256()));
#else
    EACH_LANE(lane)
        mask |= (u32)(row[lane] != 0) << lane;
#endif
    return mask;
}
