/* AVX-512 compares straight into masks, but gcc makes a 0 or a 1 of each lane first, and then tests that. These are the
 * commonest predicates without that detour. */
#pragma once

#include "sim/exec/rows/strips.h"

#ifdef __AVX512F__

/* For a constant `k`, with 0 for one that is known only when it runs. */
LANE_INLINE bool has_direct_bits(LaneId function, u32 k)
{
    if (function == LANE_compare_u32 || function == LANE_compare_i32 || function == LANE_compare_f32)
        return k;
    return function == LANE_add_carry || function == LANE_sub_borrow;
}

#define RELATED_BITS(compare, a, b, k, LT, EQ, LE, GT, NE, GE) \
    switch (k) { \
    case RELATIONS_LT: \
        return compare(a, b, LT); \
    case RELATIONS_EQ: \
        return compare(a, b, EQ); \
    case RELATIONS_LE: \
        return compare(a, b, LE); \
    case RELATIONS_GT: \
        return compare(a, b, GT); \
    case RELATIONS_NE: \
        return compare(a, b, NE); \
    default: \
        return compare(a, b, GE); \
    }
#define RELATED_INTEGERS(compare, a, b, k) \
    RELATED_BITS(compare, a, b, k, _MM_CMPINT_LT, _MM_CMPINT_EQ, _MM_CMPINT_LE, _MM_CMPINT_NLE, _MM_CMPINT_NE, \
                 _MM_CMPINT_NLT)

/* `carries` are the strip's bits of the third operand, if that is a mask. */
LANE_INLINE u32 direct_bits(LaneId function, const Strip *first, const Strip *second, bool has_carries,
                            __mmask16 carries, u32 k)
{
    const Vector a = load_vector(first->narrow), b = load_vector(second->narrow), sum = _mm512_add_epi32(a, b);

    if (function == LANE_compare_u32)
        RELATED_INTEGERS(_mm512_cmp_epu32_mask, a, b, k)
    if (function == LANE_compare_i32)
        RELATED_INTEGERS(_mm512_cmp_epi32_mask, a, b, k)
    if (function == LANE_compare_f32)
        RELATED_BITS(_mm512_cmp_ps_mask, (__m512)a, (__m512)b, k, _CMP_LT_OQ, _CMP_EQ_OQ, _CMP_LE_OQ, _CMP_GT_OQ,
                     _CMP_NEQ_OQ, _CMP_GE_OQ)

    const bool adds = function == LANE_add_carry;
    const __mmask16 anyway = adds ? _mm512_cmplt_epu32_mask(sum, a) : _mm512_cmplt_epu32_mask(a, b);
    if (!has_carries)
        return anyway;
    return _mm512_kor(anyway, _mm512_mask_cmpeq_epi32_mask(carries, adds ? sum : a, adds ? splat(~0U) : b));
}

LANE_INLINE u32 joined_bits(const u32 *strips) { return _mm512_kunpackw((__mmask16)strips[1], (__mmask16)strips[0]); }

#else

#define has_direct_bits(...) false
#define direct_bits(...) 0
#define joined_bits(strips) (strips)[0]

#endif
