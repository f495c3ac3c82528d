/* Lane functions that AVX-512 has an instruction or two for, where the compiler takes ten to twenty. They give the bits
 * that lanes.def says. */
#pragma once

#include "sim/exec/rows/level.h"

#ifdef __AVX512F__

#define IS_DIRECT(function) \
    ((function) == LANE_ldexp_f32 || (function) == LANE_ldexp_f64 || (function) == LANE_rndne_f32 || \
     (function) == LANE_rndne_f64 || (function) == LANE_u32_from_f32 || (function) == LANE_i32_from_f32 || \
     (function) == LANE_u32_from_f64 || (function) == LANE_i32_from_f64 || (function) == LANE_f64_from_u32 || \
     (function) == LANE_ffbh_u32 || (function) == LANE_ffbl_b32)

/* For vfixupimm: each class of operand picks a digit. A NaN keeps the default, and any other gives the operand. */
enum { ALL_BUT_NANS = 0x11111100 };

LANE_INLINE Vector settled_floats(Vector floats)
{
    return (Vector)_mm512_fixupimm_ps((__m512)splat((u32)default_nan(FORMAT_f32)), (__m512)floats, splat(ALL_BUT_NANS),
                                      0);
}

LANE_INLINE Vector settled_doubles(Vector doubles)
{
    return (Vector)_mm512_fixupimm_pd((__m512d)_mm512_set1_epi64((i64)default_nan(FORMAT_f64)), (__m512d)doubles,
                                      splat(ALL_BUT_NANS), 0);
}

/* Of one vector, in which all values have 64 bits if any has. Its NaNs are the host's. A maximum gives its second
 * operand for a NaN, and an unsigned conversion all ones for what is too large. */
LANE_INLINE Vector direct_vector(LaneId function, Vector a, Vector b, Vector k)
{
    enum { TO_NEAREST = _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC };
    const __m512 x = (__m512)a;
    const __m512d y = (__m512d)a;
    const Vector unused_bits = _mm512_and_si512(_mm512_sub_epi32(splat(0), k), splat(31));
    const Vector unused_of_wide = _mm512_add_epi64(_mm512_srli_epi64(unused_bits, 32), _mm512_set1_epi64(32));

    switch (function) {
    case LANE_ldexp_f32:
        return (Vector)_mm512_scalef_ps(
            x, _mm512_cvtepi32_ps(_mm512_srav_epi32(_mm512_sllv_epi32(b, unused_bits), unused_bits)));
    case LANE_ldexp_f64:
        return (Vector)_mm512_scalef_pd(
            y, _mm512_cvtepi64_pd(_mm512_srav_epi64(_mm512_sllv_epi64(b, unused_of_wide), unused_of_wide)));
    case LANE_rndne_f32:
        return (Vector)_mm512_roundscale_ps(x, TO_NEAREST);
    case LANE_rndne_f64:
        return (Vector)_mm512_roundscale_pd(y, TO_NEAREST);
    case LANE_u32_from_f32:
        return _mm512_cvttps_epu32(_mm512_max_ps(x, _mm512_setzero_ps()));
    case LANE_i32_from_f32:
        return _mm512_mask_mov_epi32(_mm512_maskz_cvttps_epi32(_mm512_cmp_ps_mask(x, x, _CMP_ORD_Q), x),
                                     _mm512_cmp_ps_mask(x, _mm512_set1_ps(0x1p31F), _CMP_GE_OQ), splat(INT32_MAX));
    case LANE_u32_from_f64:
        return _mm512_cvttpd_epi64(_mm512_min_pd(_mm512_max_pd(y, _mm512_setzero_pd()), _mm512_set1_pd(UINT32_MAX)));
    case LANE_i32_from_f64:
        return _mm512_maskz_cvttpd_epi64(
                   _mm512_cmp_pd_mask(y, y, _CMP_ORD_Q),
                   _mm512_min_pd(_mm512_max_pd(y, _mm512_set1_pd(INT32_MIN)), _mm512_set1_pd(INT32_MAX))) &
               _mm512_set1_epi64(UINT32_MAX);
    case LANE_ffbh_u32:
        return _mm512_mask_lzcnt_epi32(splat(~0U), _mm512_test_epi32_mask(a, a), a);
    case LANE_ffbl_b32:
        return _mm512_sub_epi32(splat(31), _mm512_lzcnt_epi32(a & _mm512_sub_epi32(splat(0), a)));
    case LANE_f64_from_u32:
        return (Vector)_mm512_cvtepi64_pd(a & _mm512_set1_epi64(UINT32_MAX));
    default:
        __builtin_unreachable();
    }
}

#endif
