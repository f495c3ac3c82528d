/* The few row operations that the compiler cannot vectorise well by itself. Each works on 32 lanes. */
#pragma once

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

enum { CHUNK = 32 };

#define EACH_LANE(lane) for (size_t lane = 0; lane < CHUNK; lane++)

LANE_INLINE void store_masked(u32 *to, const u32 *from, u32 mask)
{
#ifdef __AVX512F__
    __m512i low = _mm512_loadu_si512(from), high = _mm512_loadu_si512(from + 16);
    if (mask != ~0U) {
        low = _mm512_mask_mov_epi32(_mm512_loadu_si512(to), (__mmask16)mask, low);
        high = _mm512_mask_mov_epi32(_mm512_loadu_si512(to + 16), (__mmask16)(mask >> 16), high);
    }
    _mm512_storeu_si512(to, low);
    _mm512_storeu_si512(to + 16, high);
#elif defined __AVX2__
    for (u32 at = 0; at < CHUNK; at += 8) {
        __m256i value = _mm256_loadu_si256((const void *)(from + at));
        if (mask != ~0U) {
            const __m256i signs = _mm256_sllv_epi32(_mm256_set1_epi32((int)(mask >> at)),
                                                    _mm256_setr_epi32(31, 30, 29, 28, 27, 26, 25, 24));
            value = (__m256i)_mm256_blendv_ps(_mm256_loadu_ps((const void *)(to + at)), (__m256)value, (__m256)signs);
        }
        _mm256_storeu_si256((void *)(to + at), value);
    }
#else
    if (mask == ~0U)
        memcpy(to, from, CHUNK * sizeof *to);
    else
        EACH_BIT(lane, mask)
            to[lane] = from[lane];
#endif
}

LANE_INLINE u32 nonzero_lanes(const u32 *row)
{
    u32 mask = 0;
#ifdef __AVX512F__
    for (u32 at = 0; at < CHUNK; at += 16)
        mask |= (u32)_mm512_test_epi32_mask(_mm512_loadu_si512(row + at), _mm512_set1_epi32(-1)) << at;
#elif defined __AVX2__
    for (u32 at = 0; at < CHUNK; at += 8)
        mask |= ((u32)_mm256_movemask_ps(
                     (__m256)_mm256_cmpeq_epi32(_mm256_loadu_si256((const void *)(row + at)), _mm256_setzero_si256())) ^
                 0xff)
                << at;
#else
    EACH_LANE(lane)
        mask |= (u32)(row[lane] != 0) << lane;
#endif
    return mask;
}

LANE_INLINE void lanes_of_mask(u32 *row, u32 mask)
{
#ifdef __AVX512F__
    for (u32 at = 0; at < CHUNK; at += 16)
        _mm512_storeu_si512(row + at, _mm512_maskz_set1_epi32((__mmask16)(mask >> at), 1));
#else
    for (u32 lane = 0; lane < CHUNK; lane++)
        row[lane] = mask >> lane & 1;
#endif
}

LANE_INLINE u32 word_at(const u8 *bytes)
{
    u32 word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* to[lane] = words[index[lane] % 32], where the words need not be aligned. */
LANE_INLINE void look_up(u32 *to, const void *words, const u32 *index)
{
    const u8 *table = words;
#ifdef __AVX512F__
    const __m512i low = _mm512_loadu_si512(table), high = _mm512_loadu_si512(table + 64);
    for (u32 at = 0; at < CHUNK; at += 16)
        _mm512_storeu_si512(to + at, _mm512_permutex2var_epi32(low, _mm512_loadu_si512(index + at), high));
#elif defined __AVX2__
    const float *eighths = (const float *)(const void *)table;
    const __m256 first = _mm256_loadu_ps(eighths), second = _mm256_loadu_ps(eighths + 8),
                 third = _mm256_loadu_ps(eighths + 16), fourth = _mm256_loadu_ps(eighths + 24);
    for (u32 at = 0; at < CHUNK; at += 8) {
        const __m256i where = _mm256_loadu_si256((const void *)(index + at));
        const __m256 bit_3 = (__m256)_mm256_slli_epi32(where, 28), bit_4 = (__m256)_mm256_slli_epi32(where, 27);
        const __m256 low =
            _mm256_blendv_ps(_mm256_permutevar8x32_ps(first, where), _mm256_permutevar8x32_ps(second, where), bit_3);
        const __m256 high =
            _mm256_blendv_ps(_mm256_permutevar8x32_ps(third, where), _mm256_permutevar8x32_ps(fourth, where), bit_3);
        _mm256_storeu_si256((void *)(to + at), (__m256i)_mm256_blendv_ps(low, high, bit_4));
    }
#else
    EACH_LANE(lane)
        to[lane] = word_at(table + index[lane] % CHUNK * sizeof(u32));
#endif
}

/* to[lane] = words[index[lane] % 16]. */
LANE_INLINE void look_up_in_16(u32 *to, const u32 *words, const u32 *index)
{
#ifdef __AVX512F__
    for (u32 at = 0; at < CHUNK; at += 16)
        _mm512_storeu_si512(to + at,
                            _mm512_permutexvar_epi32(_mm512_loadu_si512(index + at), _mm512_loadu_si512(words)));
#elif defined __AVX2__
    const __m256 low = (__m256)_mm256_loadu_si256((const void *)words),
                 high = (__m256)_mm256_loadu_si256((const void *)(words + 8));
    for (u32 at = 0; at < CHUNK; at += 8) {
        const __m256i where = _mm256_loadu_si256((const void *)(index + at));
        const __m256 found =
            _mm256_blendv_ps(_mm256_permutevar8x32_ps(low, where), _mm256_permutevar8x32_ps(high, where),
                             (__m256)_mm256_slli_epi32(where, 28));
        _mm256_storeu_si256((void *)(to + at), (__m256i)found);
    }
#else
    EACH_LANE(lane)
        to[lane] = words[index[lane] % 16];
#endif
}
