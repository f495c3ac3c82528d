/* Makes handlers from lane functions. Inactive lanes are computed too and then discarded: a fixed count with no branch
 * is what vectorises. */
#pragma once

#include "sim/exec/rows/octets.h"
#include "sim/step/lane_functions.h"

/* One vector's lanes of an operand or a result. A function with any 64-bit value has all of its values in `wide`.
 * The values of f16s are in `halves`. */
typedef struct {
    u32 narrow[STRIP];
    u64 wide[STRIP];
    float halves[STRIP];
} Strip;

/* What a handler knows of an operand or a result when it is compiled. */
typedef struct {
    OperandShape shape;
    bool has_high_word, is_in_wide;
} Kind;

/* Where the low and high words of an operand or a result begin. */
typedef struct {
    u32 *low, *high;
} Words;

LANE_INLINE Words words_of(Wave *wave, const u32 *slots)
{
    return (Words){wave_slot(wave, slots[0]), wave_slot(wave, slots[1])};
}

LANE_INLINE u32 *mask_word(Words words, Chunk chunk) { return (chunk.is_high ? words.high : words.low) + chunk.member; }

LANE_INLINE void read_word(u32 *to, OperandShape shape, const u32 *words, Chunk chunk, size_t at)
{
    if (shape == SHAPE_ROW)
        strip_copy(to, words + chunk.index * CHUNK + at);
    else
        strip_fill(to, shape == SHAPE_SCALAR ? words[chunk.member] : 0);
}

LANE_INLINE void read_strip(Strip *strip, Kind kind, Words words, Chunk chunk, size_t at)
{
    u32 high[STRIP];

    if (kind.shape == SHAPE_MASK)
        strip_of_mask(strip->narrow, *mask_word(words, chunk), at);
    else
        read_word(strip->narrow, kind.shape, words.low, chunk, at);
    if (!kind.is_in_wide)
        return;
    read_word(high, kind.has_high_word ? kind.shape : SHAPE_NONE, words.high, chunk, at);
    strip_join(strip->wide, strip->narrow, high);
}

LANE_INLINE void take_halves(Strip *strip, bool is_f16)
{
    if (is_f16)
        strip_from_halves(strip->halves, strip->narrow);
}

#define IS(type, other) (LANE_##type == LANE_##other)
#define CHOOSE __builtin_choose_expr
#define STRIP_VALUE(name, type, strip) \
    CHOOSE(IS(type, F16), (strip)->halves[lane], \
           READ_##type((Bits##type)(name##_is_wide ? (strip)->wide[lane] : (strip)->narrow[lane])))
#define STRIP_FUNCTION_COLD(...)
#define STRIP_FUNCTION_OWN(...)
#define STRIP_FUNCTION_HOT(name, R, A, B, C, flow, ...) \
    LANE_INLINE void strip_##name(Strip *result, Strip *first, Strip *second, Strip *third, u32 k) \
    { \
        take_halves(first, IS(A, F16)); \
        take_halves(second, IS(B, F16)); \
        take_halves(third, IS(C, F16)); \
        EACH_STRIP_LANE(lane) { \
            const __auto_type a = STRIP_VALUE(name, A, first); \
            const __auto_type b = STRIP_VALUE(name, B, second); \
            const __auto_type c = STRIP_VALUE(name, C, third); \
            const __auto_type value = (__VA_ARGS__); \
            (void)a, (void)b, (void)c, (void)k; \
            if (IS(R, F16) && !name##_is_wide) \
                result->halves[lane] = float_for_f16(CHOOSE(IS(R, F16), value, 0.0F)); \
            else if (name##_is_wide) \
                result->wide[lane] = IS(R, BOOL) ? (u64)value : YIELD_##R(value); \
            else \
                result->narrow[lane] = (u32)YIELD_##R(value); \
        } \
        if (IS(R, F16) && !name##_is_wide) \
            strip_to_halves(result->narrow, result->halves); \
    }
#define STRIP_FUNCTION_WHOLE(name, R, A, B, C, flow, ...) \
    LANE_INLINE void strip_##name(Strip *result, Strip *first, Strip *second, Strip *third, u32 k) \
    { \
        typedef __typeof__(READ_##R((Bits##R)0)) Values \
            __attribute__((vector_size(STRIP * sizeof(u32)), aligned(1), may_alias)); \
        for (size_t at = 0; at < STRIP; at += STRIP / 2) { \
            const Values a = *(Values *)(first->wide + at), b = *(Values *)(second->wide + at), \
                         c = *(Values *)(third->wide + at); \
            (void)c, (void)k; \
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
        name##_is_wide = name##_wide_result | name##_wide_0 | name##_wide_1 | name##_wide_2 \
    }; \
    STRIP_FUNCTION_##speed(name, R, A, B, C, __VA_ARGS__)
#include "sim/step/lanes.def"
#undef LANE

/* The compiler takes several times the instructions that the host needs for a full product. */
LANE_INLINE void strip_mad_u64(Strip *result, const Strip *a, const Strip *b, const Strip *c, u32 k)
{
    (void)k;
    strip_multiply(result->wide, a->wide, b->wide);
    EACH_STRIP_LANE(lane)
        result->wide[lane] += c->wide[lane];
}

LANE_INLINE void strip_mul_hi_u32(Strip *result, const Strip *a, const Strip *b, const Strip *c, u32 k)
{
    (void)c, (void)k;
    strip_multiply_high(result->narrow, a->narrow, b->narrow);
}

/* The host picks bytes in one instruction, from 16 at a time. A sign is picked as its byte, and then spread. */
LANE_INLINE void strip_perm(Strip *result, const Strip *a, const Strip *b, const Strip *c, u32 k)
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

    (void)k;
    store_vector(result->narrow,
                 (Vector)((of_operands & (Bytes)(selectors < PERM_ZEROS)) | (Bytes)(selectors > PERM_ZEROS)));
#else
    EACH_STRIP_LANE(lane)
        result->narrow[lane] = lane_perm(a->narrow[lane], b->narrow[lane], c->narrow[lane], k);
#endif
}

typedef struct {
    Words result, sources[STEP_SOURCES];
    u32 k;
} Operands;

typedef u32 KeptWords[2][GANG_CHUNKS];

/* One half of a mask may be written while the other is still to be computed from the same scalar. */
LANE_INLINE void keep_aside(Words *words, Kind kind, KeptWords kept)
{
    if (kind.shape != SHAPE_SCALAR && kind.shape != SHAPE_MASK)
        return;
    copy_octets(kept[0], words->low);
    if (kind.shape == SHAPE_MASK || kind.has_high_word)
        copy_octets(kept[1], words->high);
    *words = (Words){kept[0], kept[1]};
}

/* Whether the chunks that take the step come in fours, with all their lanes on. The answer should only steer a branch:
 * addresses that had to wait for it would cost more than the step. */
LANE_INLINE bool fills_quads(const Wave *wave, const u32 *masks)
{
    return wave->quads && !(wave->chunks & ~words_equal_to(masks, ~0U));
}

#define KIND(name, shape, source) ((Kind){SHAPE_##shape, name##_wide_##source, name##_is_wide})
#define READ_STRIP(strip, name, shape, source) \
    Strip strip; \
    read_strip(&strip, KIND(name, shape, source), operands->sources[source], chunk, at)

#define CHUNK_FUNCTION(function, name, RESULT, A, B, C) \
    LANE_INLINE void function(const Operands *operands, Chunk chunk, u32 mask) \
    { \
        u32 low[CHUNK], high[CHUNK]; \
        EACH_STRIP(at) { \
            READ_STRIP(a, name, A, 0); \
            READ_STRIP(b, name, B, 1); \
            READ_STRIP(c, name, C, 2); \
            Strip result; \
            strip_##name(&result, &a, &b, &c, operands->k); \
            if (name##_is_wide) \
                strip_split(low + at, high + at, result.wide); \
            else \
                strip_copy(low + at, result.narrow); \
        } \
        if (SHAPE_##RESULT == SHAPE_MASK) \
            *mask_word(operands->result, chunk) = nonzero_lanes(low) & mask; \
        else \
            store_masked(operands->result.low + chunk.index * CHUNK, low, mask); \
        if (name##_wide_result) \
            store_masked(operands->result.high + chunk.index * CHUNK, high, mask); \
    }

/* Where a function takes few instructions, those of the loop around it count, and so it `unrolls`. */
#define ROW_HANDLER(handler, name, RESULT, A, B, C, fixed_k, unrolls) \
    CHUNK_FUNCTION(handler##_chunk, name, RESULT, A, B, C) \
    static const Step *handler(Wave *wave, const Step *step) \
    { \
        Operands operands = { \
            words_of(wave, step->dst), \
            {words_of(wave, step->src[0]), words_of(wave, step->src[1]), words_of(wave, step->src[2])}, \
            (fixed_k) ?: step->k}; \
        const u32 *masks = wave_slot(wave, step->mask); \
        const size_t spread = wave->spread; \
        KeptWords kept[STEP_SOURCES]; \
        if (SHAPE_##RESULT == SHAPE_MASK) { \
            keep_aside(&operands.sources[0], KIND(name, A, 0), kept[0]); \
            keep_aside(&operands.sources[1], KIND(name, B, 1), kept[1]); \
            keep_aside(&operands.sources[2], KIND(name, C, 2), kept[2]); \
        } \
        if ((unrolls) && fills_quads(wave, masks)) { \
            EACH_BIT(first, wave->quads) { \
                const Chunk chunk = chunk_at(first, spread); \
                _Pragma("GCC unroll 4") for (size_t i = 0; i < QUAD; i++) \
                    handler##_chunk(&operands, (Chunk){first + i, chunk.member + i, chunk.is_high}, ~0U); \
            } \
            return step_after(step); \
        } \
        EACH_BIT(index, wave->chunks) \
            handler##_chunk(&operands, chunk_at(index, spread), masks[index]); \
        return step_after(step); \
    }

#ifdef __AVX2__
#define MAY_UNROLL(name) (!name##_is_wide)
#else
#define MAY_UNROLL(name) false
#endif
