/* Makes handlers from lane functions. Inactive lanes are computed too and then discarded: a fixed count with no branch
 * is what vectorises. */
#pragma once

#include "sim/exec/rows/octets.h"
#include "sim/exec/rows/predicates.h"

/* Where the low and high words of an operand or a result begin, for one half of the lanes. */
typedef struct {
    u32 *low, *high;
} Words;

LANE_INLINE Words words_of(Wave *wave, const u32 *slots, OperandShape shape, size_t half)
{
    const u32 lanes = shape == SHAPE_ROW ? (u32)half * CHUNK : 0;

    if (shape == SHAPE_MASK)
        return (Words){summed(wave_slot(wave, slots[half]))};
    return (Words){summed(wave_slot(wave, slots[0] + lanes)), summed(wave_slot(wave, slots[1] + lanes))};
}

LANE_INLINE Words words_from(Words words, OperandShape shape, size_t member)
{
    const size_t distance = shape == SHAPE_ROW ? member * CHUNK : member;
    return (Words){summed(words.low + distance), shape == SHAPE_MASK ? NULL : summed(words.high + distance)};
}

typedef struct {
    Words sources[STEP_SOURCES], row;
    u32 *bits; /* a result that is a mask */
    u32 k;
} Operands;

/* What a handler knows of an operand when it is compiled. */
typedef struct {
    OperandShape shape;
    bool has_high_word, is_in_wide;
} Kind;

LANE_INLINE void read_word(u32 *to, OperandShape shape, const u32 *words, size_t member, size_t at)
{
    if (shape == SHAPE_ROW)
        strip_copy(to, words + member * CHUNK + at);
    else if (shape == SHAPE_MASK)
        strip_of_mask(to, words + member, at);
    else
        strip_fill(to, shape == SHAPE_SCALAR ? words[member] : 0);
}

LANE_INLINE void read_strip(Strip *strip, Kind kind, Words words, size_t member, size_t at)
{
    u32 high[STRIP];

    read_word(strip->narrow, kind.shape, words.low, member, at);
    if (!kind.is_in_wide)
        return;
    read_word(high, kind.has_high_word ? kind.shape : SHAPE_NONE, words.high, member, at);
    strip_join(strip->wide, strip->narrow, high);
}

#define READ_STRIP(strip, name, shape, source) \
    Strip strip; \
    read_strip(&strip, (Kind){SHAPE_##shape, name##_wide_##source, name##_is_wide}, operands->sources[source], member, \
               at)

/* Defines `function`, which computes one member's chunk, and function_bits, which gives the lanes where that is not 0.
 */
#define CHUNK_FUNCTION(function, name, A, B, C, fixed_k) \
    LANE_INLINE void function(const Operands *operands, size_t member, u32 *low, u32 *high, u32 *bits) \
    { \
        EACH_STRIP(at) { \
            const u32 *mask = SHAPE_##C == SHAPE_MASK ? operands->sources[2].low + member : NULL; \
            READ_STRIP(a, name, A, 0); \
            READ_STRIP(b, name, B, 1); \
            READ_STRIP(c, name, C, 2); \
            Strip result; \
            if (bits) \
                bits[at / STRIP] = direct_bits(LANE_##name, &a, &b, SHAPE_##C == SHAPE_MASK, mask, at, fixed_k); \
            else if (LANE_##name == LANE_select && SHAPE_##C == SHAPE_MASK) \
                strip_choose(low + at, a.narrow, b.narrow, mask, at); \
            else if (strip_##name(&result, &a, &b, &c, (fixed_k) ?: operands->k), name##_is_wide) \
                strip_split(low + at, high + at, result.wide); \
            else \
                strip_copy(low + at, result.narrow); \
        } \
    } \
    LANE_INLINE u32 function##_bits(const Operands *operands, size_t member) \
    { \
        u32 low[CHUNK], high[CHUNK], bits[CHUNK / STRIP]; \
        const bool is_direct = has_direct_bits(LANE_##name, fixed_k); \
        function(operands, member, low, high, is_direct ? bits : NULL); \
        return is_direct ? joined_bits(bits) : nonzero_lanes(low); \
    }

/* How a chunk's lanes are written. */
typedef enum { TO_ALL_LANES, TO_MOSTLY_ALL, TO_ANY_LANES } Writing;

LANE_INLINE void write_chunk(u32 *row, const u32 *values, const u32 *mask, Writing writing)
{
    if (writing == TO_ANY_LANES)
        store_under(row, values, mask);
    else
        store_masked(row, values, writing == TO_ALL_LANES ? ~0U : *mask);
}

/* Whether the members come in fours, with all their lanes on. The answer must only steer a branch: addresses that had
 * to wait for it would cost more than the step. */
LANE_INLINE bool fills_quads(Wave *wave, const Step *step)
{
    return wave->quads && !(wave->chunks & ~words_equal_to(wave_slot(wave, step->mask), ~0U));
}

/* A handler's traits. */
enum {
    GIVES_ROW = 1 << 0,
    GIVES_MASK = 1 << 1, /* with both, the row is the next step's, which has the same operands and is taken too */
    HAS_HIGH_ROW = 1 << 2,
    SERVES_LAUNCHES = 1 << 3,
    UNROLLS = 1 << 4, /* it takes so few instructions that those of the loop around it count */
};

LANE_INLINE Operands operands_of(Wave *wave, const Step *step, const Step *of_row, const OperandShape *shapes,
                                 size_t half)
{
    return (Operands){{words_of(wave, step->src[0], shapes[0], half), words_of(wave, step->src[1], shapes[1], half),
                       words_of(wave, step->src[2], shapes[2], half)},
                      words_of(wave, of_row->dst, SHAPE_ROW, half),
                      summed(wave_slot(wave, step->dst[half])),
                      step->k};
}

/* As if this member were the first. */
LANE_INLINE Operands operands_from(Operands all, const OperandShape *shapes, size_t member)
{
    return (Operands){{words_from(all.sources[0], shapes[0], member), words_from(all.sources[1], shapes[1], member),
                       words_from(all.sources[2], shapes[2], member)},
                      words_from(all.row, SHAPE_ROW, member),
                      summed(all.bits + member),
                      all.k};
}

#define EACH_HALF(half, wave) for (u32 half = 0, last_half = (wave)->lanes / MAX_LANES; half <= last_half; half++)

/* From the chunk functions of its mask and of its row. The low half of a mask is written before the high one is
 * computed, so it must not be an operand of that. */
#define ROW_HANDLER(handler, of_mask, of_row, A, B, C, traits) \
    LANE_INLINE void handler##_take(const Operands *operands, size_t member, const u32 *masks, Writing writing) \
    { \
        const u32 bits = (traits)&GIVES_MASK ? of_mask##_bits(operands, member) : 0; \
        u32 low[CHUNK], high[CHUNK]; \
        if ((traits)&GIVES_ROW) { \
            of_row(operands, member, low, high, NULL); \
            write_chunk(operands->row.low + member * CHUNK, low, masks + member, writing); \
        } \
        if ((traits)&HAS_HIGH_ROW) \
            write_chunk(operands->row.high + member * CHUNK, high, masks + member, writing); \
        if ((traits)&GIVES_MASK) \
            operands->bits[member] = writing == TO_ALL_LANES ? bits : bits & masks[member]; \
    } \
    static const Step *handler(Wave *wave, const Step *step) \
    { \
        const OperandShape shapes[] = {SHAPE_##A, SHAPE_##B, SHAPE_##C}; \
        const Step *last = (traits)&GIVES_MASK && (traits)&GIVES_ROW ? step_after(step) : step; \
        if ((traits)&UNROLLS && fills_quads(wave, step)) { \
            EACH_HALF(half, wave) { \
                const Operands operands = operands_of(wave, step, last, shapes, half); \
                EACH_BIT(first, wave->quads) { \
                    const Operands quad = operands_from(operands, shapes, first); \
                    _Pragma("GCC unroll 4") for (size_t i = 0; i < QUAD; i++) \
                        handler##_take(&quad, i, quad.bits, TO_ALL_LANES); \
                } \
            } \
            return step_after(last); \
        } \
        EACH_HALF(half, wave) { \
            const Operands operands = operands_of(wave, step, last, shapes, half); \
            const u32 *masks = summed(wave_slot(wave, step->mask + half)); \
            EACH_BIT(member, wave->members) \
                handler##_take(&operands, member, masks, (traits)&SERVES_LAUNCHES ? TO_ANY_LANES : TO_MOSTLY_ALL); \
        } \
        return step_after(last); \
    }

#define TRAITS_ROW(name) (GIVES_ROW | (name##_wide_result ? HAS_HIGH_ROW : 0))
#define TRAITS_MASK(name) GIVES_MASK
#ifdef __AVX2__
#define LAUNCH_TRAITS(name) (SERVES_LAUNCHES | (name##_is_wide ? 0 : UNROLLS))
#else
#define LAUNCH_TRAITS(name) SERVES_LAUNCHES
#endif

#define LANE_HANDLER(handler, name, RESULT, A, B, C, fixed_k, traits) \
    CHUNK_FUNCTION(handler##_chunk, name, A, B, C, fixed_k) \
    ROW_HANDLER(handler, handler##_chunk, handler##_chunk, A, B, C, TRAITS_##RESULT(name) | (traits))
