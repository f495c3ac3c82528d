/* Moves words between rows and places that each lane has for itself, at each SIMD level. */
#pragma once

#include "sim/exec/simd.h"

#ifdef __AVX2__

/* Turns four rows of eight lanes into pairs of lanes four apart, each of four words, and back. */
LANE_INLINE void transpose_quads(__m256i *rows)
{
    const __m256i a = _mm256_unpacklo_epi32(rows[0], rows[1]), b = _mm256_unpacklo_epi32(rows[2], rows[3]);
    const __m256i c = _mm256_unpackhi_epi32(rows[0], rows[1]), d = _mm256_unpackhi_epi32(rows[2], rows[3]);

    rows[0] = _mm256_unpacklo_epi64(a, b);
    rows[1] = _mm256_unpackhi_epi64(a, b);
    rows[2] = _mm256_unpacklo_epi64(c, d);
    rows[3] = _mm256_unpackhi_epi64(c, d);
}

/* Reads four words at each offset, of which `size` bytes are wanted. */
LANE_INLINE void gather_quads(u32 rows[QUAD][CHUNK], const u8 *bytes, const u32 *offsets, size_t size)
{
    for (size_t at = 0; at < CHUNK; at += 2 * QUAD) {
        __m256i pairs[QUAD];
        for (size_t i = 0; i < QUAD; i++)
            pairs[i] = _mm256_loadu2_m128i((const void *)(bytes + offsets[at + QUAD + i]),
                                           (const void *)(bytes + offsets[at + i]));
        transpose_quads(pairs);
        for (size_t word = 0; word < size / sizeof(u32); word++)
            _mm256_storeu_si256((void *)(rows[word] + at), pairs[word]);
    }
}

LANE_INLINE void interleave_rows(u8 *quads, const u32 *const *rows)
{
    for (size_t at = 0; at < CHUNK; at += 2 * QUAD) {
        __m256i pairs[QUAD];
        for (size_t word = 0; word < QUAD; word++)
            pairs[word] = _mm256_loadu_si256((const void *)(rows[word] + at));
        transpose_quads(pairs);
        for (size_t i = 0; i < QUAD; i++)
            _mm256_storeu2_m128i((void *)(quads + (at + QUAD + i) * QUAD_BYTES),
                                 (void *)(quads + (at + i) * QUAD_BYTES), pairs[i]);
    }
}

#else

LANE_INLINE void gather_quads(u32 rows[QUAD][CHUNK], const u8 *bytes, const u32 *offsets, size_t size)
{
    for (size_t word = 0; word < size / sizeof(u32); word++)
        EACH_LANE(lane)
            rows[word][lane] = word_at(bytes + offsets[lane] + word * sizeof(u32));
}

#endif

/* In a line, each lane's words lie together. It need not be aligned. */
typedef u32 LineWord __attribute__((aligned(1), may_alias));

LANE_INLINE void rows_from_line(u32 rows[QUAD][CHUNK], const u8 *line, size_t words)
{
#pragma omp simd
    for (size_t lane = 0; lane < CHUNK; lane++)
        for (size_t word = 0; word < words; word++)
            rows[word][lane] = ((const LineWord *)line)[lane * words + word];
}

LANE_INLINE void line_from_rows(u8 *line, const u32 *const *rows, size_t words)
{
#if defined __AVX2__ && !defined __AVX512F__
    if (words == QUAD) {
        interleave_rows(line, rows);
        return;
    }
#endif
#pragma omp simd
    for (size_t lane = 0; lane < CHUNK; lane++)
        for (size_t word = 0; word < words; word++)
            ((LineWord *)line)[lane * words + word] = rows[word][lane];
}

/* The words need not be aligned. */
LANE_INLINE void gather_words(u32 *to, const u8 *bytes, const u32 *offsets)
{
#ifdef __AVX2__
    /* The host's own gathers are slower than this on most processors that have them. */
    for (size_t at = 0; at < CHUNK; at += 2 * QUAD) {
        int words[2 * QUAD];
        for (size_t i = 0; i < COUNT(words); i++)
            words[i] = (int)word_at(bytes + offsets[at + i]);
        _mm256_storeu_si256((void *)(to + at), _mm256_setr_epi32(words[0], words[1], words[2], words[3], words[4],
                                                                 words[5], words[6], words[7]));
    }
#else
    EACH_LANE(lane)
        to[lane] = word_at(bytes + offsets[lane]);
#endif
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
