/* Turns each lane function into strip_<name>, which computes as many lanes as one of the host's vectors holds. */
#pragma once

#include "sim/exec/rows/direct.h"
#include "sim/step/lane_functions.h"

/* One vector's lanes of an operand or a result. A function with any 64-bit value has all of its values in `wide`,
 * and its operands also by words in `narrow` and `high`.
 * The values of f16s are in `halves`. */
typedef struct {
    u32 narrow[STRIP], high[STRIP];
    u64 wide[STRIP];
    float halves[STRIP];
} Strip;

/* Where handlers and stencils differ. */
typedef struct {
    u32 k;
    const u32 *k_by_lane; /* where set, stands for k: a stencil has only vectors */
    bool leaves_nans;     /* as the host gives them, where the function gives floats or doubles */
} Manner;

LANE_INLINE void take_halves(Strip *strip, bool is_f16)
{
    if (is_f16)
        strip_from_halves(strip->halves, strip->narrow);
}

#ifdef __AVX512F__
/* `result`, `a` and `b` have `count` vectors each. */
LANE_INLINE void compute_directly(LaneId function, LaneType type, size_t count, void *result, const void *a,
                                  const void *b, Manner manner)
{
    const Vector k = manner.k_by_lane ? load_vector(manner.k_by_lane) : splat(manner.k);

    for (size_t i = 0; i < count; i++) {
        Vector value =
            direct_vector(function, load_vector((const Vector *)a + i), load_vector((const Vector *)b + i), k);
        if (!manner.leaves_nans && lane_type_is_float(type))
            value = type == LANE_F32 ? settled_floats(value) : settled_doubles(value);
        store_vector((Vector *)result + i, value);
    }
}

#define WORDS_OF(name, strip) (name##_is_wide ? (void *)(strip)->wide : (void *)(strip)->narrow)
#define RETURN_IF_DIRECT(name, R) \
    if (IS_DIRECT(LANE_##name)) { \
        compute_directly(LANE_##name, LANE_##R, 1 + name##_is_wide, WORDS_OF(name, result), WORDS_OF(name, first), \
                         WORDS_OF(name, second), manner); \
        return; \
    }
#else
#define RETURN_IF_DIRECT(name, R)
#endif

#define IS(type, other) (LANE_##type == LANE_##other)
#define CHOOSE __builtin_choose_expr
#define STRIP_VALUE(name, type, strip) \
    CHOOSE(IS(type, F16), (strip)->halves[lane], \
           READ_##type((Bits##type)(name##_is_wide ? (strip)->wide[lane] : (strip)->narrow[lane])))
#define STRIP_FUNCTION_COLD(...)
#define STRIP_FUNCTION_OWN(...)
#define STRIP_FUNCTION_HOT(name, R, A, B, C, flow, ...) \
    LANE_INLINE void strip_##name(Strip *result, Strip *first, Strip *second, Strip *third, Manner manner) \
    { \
        RETURN_IF_DIRECT(name, R) \
        take_halves(first, IS(A, F16)); \
        take_halves(second, IS(B, F16)); \
        take_halves(third, IS(C, F16)); \
        EACH_STRIP_LANE(lane) { \
            const __auto_type a = STRIP_VALUE(name, A, first); \
            const __auto_type b = STRIP_VALUE(name, B, second); \
            const __auto_type c = STRIP_VALUE(name, C, third); \
            const u32 k = manner.k_by_lane ? manner.k_by_lane[lane] : manner.k; \
            const __auto_type value = (__VA_ARGS__); \
            (void)a, (void)b, (void)c, (void)k; \
            if (IS(R, F16) && !name##_is_wide) \
                result->halves[lane] = float_for_f16(CHOOSE(IS(R, F16), value, 0.0F)); \
            else if (manner.leaves_nans && name##_gives_doubles) \
                result->wide[lane] = f64_bits((double)CHOOSE(IS(R, F64), value, 0.0)); \
            else if (manner.leaves_nans && name##_gives_floats) \
                result->narrow[lane] = f32_bits((float)CHOOSE(IS(R, F32), value, 0.0F)); \
            else if (name##_is_wide) \
                result->wide[lane] = IS(R, BOOL) ? (u64)value : YIELD_##R(value); \
            else \
                result->narrow[lane] = (u32)YIELD_##R(value); \
        } \
        if (IS(R, F16) && !name##_is_wide) \
            strip_to_halves(result->narrow, result->halves); \
    }
#define STRIP_FUNCTION_WHOLE(name, R, A, B, C, flow, ...) \
    LANE_INLINE void strip_##name(Strip *result, Strip *first, Strip *second, Strip *third, Manner manner) \
    { \
        typedef __typeof__(READ_##R((Bits##R)0)) Values \
            __attribute__((vector_size(STRIP * sizeof(u32)), aligned(1), may_alias)); \
        for (size_t at = 0; at < STRIP; at += STRIP / 2) { \
            const Values a = *(Values *)(first->wide + at), b = *(Values *)(second->wide + at), \
                         c = *(Values *)(third->wide + at); \
            (void)c, (void)manner; \
            *(Values *)(result->wide + at) = (__VA_ARGS__); \
        } \
    }
#define IS_WIDE(type) (sizeof(Bits##type) == sizeof(u64))
#define LANE(name, ...) STRIP_FUNCTION(name, __VA_ARGS__)
#define STRIP_FUNCTION(name, R, A, B, C, speed, ...) \
    enum { \
        name##_wide_result = IS_WIDE(R), \
        name##_wide_0 = IS_WIDE(A), \
        name##_wide_1 = IS_WIDE(B), \
        name##_wide_2 = IS_WIDE(C), \
        name##_is_wide = name##_wide_result | name##_wide_0 | name##_wide_1 | name##_wide_2, \
        name##_takes_doubles = IS(A, F64) || IS(A, B64), \
        name##_gives_doubles = IS(R, F64), \
        name##_gives_floats = IS(R, F32) && !name##_is_wide \
    }; \
    STRIP_FUNCTION_##speed(name, R, A, B, C, __VA_ARGS__)
#include "sim/step/lanes.def"
#undef LANE

/* The compiler takes several times the instructions that the host needs for a full product. */
LANE_INLINE void strip_mad_u64(Strip *result, const Strip *a, const Strip *b, const Strip *c, Manner manner)
{
    (void)manner;
    strip_multiply(result->wide, a->wide, b->wide);
    EACH_STRIP_LANE(lane)
        result->wide[lane] += c->wide[lane];
}

/* Joining and splitting words would take longer than this. */
LANE_INLINE void add_by_words(u32 *low, u32 *high, const Strip *a, const Strip *b)
{
    EACH_STRIP_LANE(lane) {
        low[lane] = lane_add(a->narrow[lane], b->narrow[lane], 0, 0);
        high[lane] = lane_add3(a->high[lane], b->high[lane], lane_add_carry(a->narrow[lane], b->narrow[lane], 0, 0), 0);
    }
}

LANE_INLINE void strip_mul_hi_u32(Strip *result, const Strip *a, const Strip *b, const Strip *c, Manner manner)
{
    (void)c, (void)manner;
    strip_multiply_high(result->narrow, a->narrow, b->narrow);
}

/* The host picks bytes in one instruction, from 16 at a time. A sign is picked as its byte, and then spread. */
LANE_INLINE void strip_perm(Strip *result, const Strip *a, const Strip *b, const Strip *c, Manner manner)
{
#ifdef __AVX2__
    typedef u8 Bytes __attribute__((vector_size(sizeof(Vector))));
    typedef i8 SignedBytes __attribute__((vector_size(sizeof(Vector))));
    u32 word_starts[STRIP];

    EACH_STRIP_LANE(lane)
        word_starts[lane] = (u32)(lane % QUAD * sizeof(u32)) * 0x01010101;
    const Bytes selectors = (Bytes)load_vector(c->narrow), is_sign = (Bytes)(selectors >= PERM_FIRST_SIGN);
    const Bytes bytes = selectors + ((selectors + 1) & is_sign);
    const Vector places = (Vector)(bytes & 3) | load_vector(word_starts);
    const Bytes is_of_a = (Bytes)((bytes & 4) != 0);
    const Bytes picked = ((Bytes)VECTOR(shuffle_epi8)(load_vector(a->narrow), places) & is_of_a) |
                         ((Bytes)VECTOR(shuffle_epi8)(load_vector(b->narrow), places) & ~is_of_a);
    const Bytes of_operands = (picked & ~is_sign) | ((Bytes)((SignedBytes)picked < 0) & is_sign);

    store_vector(result->narrow,
                 (Vector)((of_operands & (Bytes)(selectors < PERM_ZEROS)) | (Bytes)(selectors > PERM_ZEROS)));
#else
    EACH_STRIP_LANE(lane)
        result->narrow[lane] = lane_perm(a->narrow[lane], b->narrow[lane], c->narrow[lane], 0);
#endif
    (void)manner;
}
