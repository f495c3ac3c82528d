/* A scalar of a gang has a word for each member, in one or two octets. Every access to it takes a whole octet, since
 * the host is slow to load what it has just stored in other pieces. */
#pragma once

#include "sim/exec/rows/level.h"

enum { OCTET = 8 };

#define EACH_OCTET(at, members) for (size_t at = 0; (members) >> at; at += OCTET)
#define EACH_OCTET_WORD(word) _Pragma("omp simd") for (size_t word = 0; word < OCTET; word++)

/* Stores the words that have a bit in the low byte of `members`. */
LANE_INLINE void store_octet(u32 *to, const u32 *from, u32 members)
{
#ifdef __AVX2__
    const __m256i old = _mm256_loadu_si256((const void *)to), new = _mm256_loadu_si256((const void *)from);
#ifdef __AVX512F__
    _mm256_storeu_si256((void *)to, _mm256_mask_mov_epi32(old, (__mmask8)members, new));
#else
    store_vector(to, blended(old, new, members, 0));
#endif
#else
    EACH_BIT(word, (u8)members)
        to[word] = from[word];
#endif
}

LANE_INLINE void fill_octet(u32 *words, u32 value, u32 members)
{
    u32 values[OCTET];

    EACH_OCTET_WORD(word)
        values[word] = value;
    store_octet(words, values, members);
}

/* A bit for each of two octets' words that has this value. */
LANE_INLINE u32 words_equal_to(const u32 *words, u32 value)
{
    u32 found = 0;

    for (size_t at = 0; at < GANG_CHUNKS; at += OCTET) {
#ifdef __AVX2__
        const __m256i octet = _mm256_loadu_si256((const void *)(words + at));
        found |= (u32)_mm256_movemask_ps((__m256)_mm256_cmpeq_epi32(octet, _mm256_set1_epi32((int)value))) << at;
#else
        for (size_t word = at; word < at + OCTET; word++)
            found |= (u32)(words[word] == value) << word;
#endif
    }
    return found;
}

/* Whether all these members have the same value. */
LANE_INLINE bool is_shared(const u32 *words, u32 members)
{
    return !(members & ~words_equal_to(words, words[__builtin_ctz(members)]));
}

/* Whether all lanes of the members are on. The answer must only steer a branch: addresses that had to wait for it would
 * cost more than a step. */
LANE_INLINE bool fills_chunks(Wave *wave, const Step *step)
{
    return !(wave->chunks & ~words_equal_to(wave_slot(wave, step->mask), ~0U));
}
