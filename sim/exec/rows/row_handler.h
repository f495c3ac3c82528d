/* Makes handlers from lane functions. Inactive lanes are computed too and then discarded: a fixed count with no branch
 * is what vectorises. */
#pragma once

#include "sim/exec/rows/octets.h"
#include "sim/exec/rows/predicates.h"

/* Where the low and high words of an operand or a result begin. */
typedef struct {
    u32 *low, *high;
} Words;

typedef struct {
    Words sources[STEP_SOURCES], row;
    u32 *bits; /* a result that is a mask */
    const u32 *masks;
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
    read_word(strip->narrow, kind.shape, words.low, member, at);
    if (!kind.is_in_wide)
        return;
    read_word(strip->high, kind.has_high_word ? kind.shape : SHAPE_NONE, words.high, member, at);
    strip_join(strip->wide, strip->narrow, strip->high);
}

LANE_INLINE void write_strip(u32 *low, u32 *high, const Strip *strip, bool is_in_wide)
{
    if (is_in_wide)
        strip_split(low, high, strip->wide);
    else
        strip_copy(low, strip->narrow);
}

#define READ_STRIP(strip, name, shape, source) \
    Strip strip; \
    read_strip(&strip, (Kind){SHAPE_##shape, name##_wide_##source, name##_is_wide}, operands->sources[source], member, \
               at)

/* The mask that a step's third operand is, or NULL. */
#define THIRD_MASK(C) (SHAPE_##C == SHAPE_MASK ? operands->sources[2].low + member : NULL)
#define READ_STRIPS(name, A, B, C) \
    READ_STRIP(a, name, A, 0); \
    READ_STRIP(b, name, B, 1); \
    READ_STRIP(c, name, C, 2)

/* Computes one member's chunk. */
#define CHUNK_FUNCTION(function, name, A, B, C, fixed_k) \
    LANE_INLINE void function(const Operands *operands, size_t member, u32 *low, u32 *high) \
    { \
        EACH_STRIP(at) { \
            READ_STRIPS(name, A, B, C); \
            Strip result; \
            if (LANE_##name == LANE_select && SHAPE_##C == SHAPE_MASK) { \
                strip_choose(low + at, a.narrow, b.narrow, THIRD_MASK(C), at); \
            } else if (LANE_##name == LANE_add_u64) { \
                add_by_words(low + at, high + at, &a, &b); \
            } else { \
                strip_##name(&result, &a, &b, &c, (Manner){(fixed_k) ?: operands->k}); \
                write_strip(low + at, high + at, &result, name##_is_wide); \
            } \
        } \
    }

/* Gives the lanes in which that chunk is not zero. */
#define BITS_FUNCTION(function, name, A, B, C, fixed_k) \
    LANE_INLINE u32 function##_bits(const Operands *operands, size_t member) \
    { \
        u32 low[CHUNK], high[CHUNK], bits[CHUNK / STRIP]; \
        if (!has_direct_bits(LANE_##name, fixed_k)) { \
            function(operands, member, low, high); \
            return nonzero_lanes(low); \
        } \
        EACH_STRIP(at) { \
            READ_STRIPS(name, A, B, C); \
            bits[at / STRIP] = direct_bits(LANE_##name, &a, &b, SHAPE_##C == SHAPE_MASK, \
                                           SHAPE_##C == SHAPE_MASK ? strip_bits(THIRD_MASK(C), at) : 0, fixed_k); \
        } \
        return joined_bits(bits); \
    }

/* How a chunk's lanes are written: see store_masked and store_under. */
typedef enum { TO_ALL_LANES, TO_MOSTLY_ALL, TO_ANY_LANES } Writing;

LANE_INLINE void write_chunk(u32 *row, const u32 *values, const u32 *mask, Writing writing)
{
    if (writing == TO_ANY_LANES)
        store_under(row, values, mask);
    else
        store_masked(row, values, writing == TO_ALL_LANES ? ~0U : *mask);
}

/* A handler's traits. */
enum {
    GIVES_ROW = 1 << 0,
    GIVES_MASK = 1 << 1, /* with both, the row is the next step's, which has the same operands and is taken too */
    HAS_HIGH_ROW = 1 << 2,
    SERVES_LAUNCHES = 1 << 3,
    UNROLLS = 1 << 4, /* it takes so few instructions that those of the loop around it count */
};

/* Finds a step's operands from a chunk on, so that this one counts as the first member's. */
typedef struct {
    u32 *file;
    size_t spread;
    Chunk chunk;
} Vantage;

LANE_INLINE u32 *words_from(Vantage from, u32 slot, size_t distance)
{
    return summed(summed(from.file + ((size_t)slot << from.spread)) + distance);
}

LANE_INLINE Words operand_from(Vantage from, const u32 *slots, OperandShape shape)
{
    const Chunk chunk = from.chunk;
    const size_t distance = shape == SHAPE_ROW ? chunk.index * CHUNK : chunk.member;

    if (shape == SHAPE_MASK)
        return (Words){words_from(from, chunk.is_high ? slots[1] : slots[0], distance)};
    return (Words){words_from(from, slots[0], distance), words_from(from, slots[1], distance)};
}

LANE_INLINE Operands operands_from(Vantage from, const Step *step, const u32 *row, const OperandShape *shapes)
{
    return (Operands){{operand_from(from, step->src[0], shapes[0]), operand_from(from, step->src[1], shapes[1]),
                       operand_from(from, step->src[2], shapes[2])},
                      operand_from(from, row, SHAPE_ROW),
                      operand_from(from, step->dst, SHAPE_MASK).low,
                      words_from(from, step->mask, from.chunk.index),
                      step->k};
}

#define EACH_HALF(half, wave) for (u32 half = 0; half <= (wave)->lanes / MAX_LANES; half++)
#define IS_FOR_TWINS(traits) ((traits)&GIVES_MASK && (traits)&GIVES_ROW)

/* From the chunk functions of its mask and of its row. The low half of a mask is written before the high one is
 * computed, so it must not be an operand of that. */
#define ROW_HANDLER(handler, of_mask, of_row, A, B, C, traits) \
    LANE_INLINE void handler##_take(const Operands *operands, size_t member, Writing writing) \
    { \
        const u32 bits = (traits)&GIVES_MASK ? of_mask##_bits(operands, member) : 0, *mask = operands->masks + member; \
        u32 low[CHUNK], high[CHUNK]; \
        if ((traits)&GIVES_ROW) { \
            of_row(operands, member, low, high); \
            write_chunk(operands->row.low + member * CHUNK, low, mask, writing); \
        } \
        if ((traits)&HAS_HIGH_ROW) \
            write_chunk(operands->row.high + member * CHUNK, high, mask, writing); \
        if ((traits)&GIVES_MASK) \
            operands->bits[member] = writing == TO_ALL_LANES ? bits : bits & *mask; \
    } \
    static __attribute__((noinline)) const Step *handler##_by_members(Wave *wave, const Step *step) \
    { \
        const Step *last = IS_FOR_TWINS(traits) ? step_after(step) : step; \
        EACH_HALF(half, wave) { \
            const Vantage from = {wave->file, wave->spread, {half << wave->spread, 0, half}}; \
            const Operands operands = \
                operands_from(from, step, last->dst, (OperandShape[]){SHAPE_##A, SHAPE_##B, SHAPE_##C}); \
            EACH_BIT(member, wave->members) \
                handler##_take(&operands, member, (traits)&SERVES_LAUNCHES ? TO_ANY_LANES : TO_MOSTLY_ALL); \
        } \
        return step_after(last); \
    } \
    static const Step *handler(Wave *wave, const Step *step) \
    { \
        if (!((traits)&UNROLLS) || !wave->quads || !fills_chunks(wave, step)) \
            return handler##_by_members(wave, step); \
        const Step *last = IS_FOR_TWINS(traits) ? step_after(step) : step, own = *step, of_the_row = *last; \
        const size_t spread = wave->spread; \
        EACH_BIT(first, wave->quads) { \
            const Vantage from = {wave->file, spread, chunk_at(first, spread)}; \
            const Operands operands = \
                operands_from(from, &own, of_the_row.dst, (OperandShape[]){SHAPE_##A, SHAPE_##B, SHAPE_##C}); \
            _Pragma("GCC unroll 4") for (size_t member = 0; member < QUAD; member++) \
                handler##_take(&operands, member, TO_ALL_LANES); \
        } \
        return step_after(last); \
    }

#define TRAITS_ROW(name) (GIVES_ROW | (name##_wide_result ? HAS_HIGH_ROW : 0))
#define TRAITS_MASK(name) GIVES_MASK
#ifdef __AVX2__
#define LAUNCH_TRAITS(name) (SERVES_LAUNCHES | (name##_takes_doubles ? 0 : UNROLLS))
#else
#define LAUNCH_TRAITS(name) SERVES_LAUNCHES
#endif

#define LANE_HANDLER(handler, name, RESULT, A, B, C, fixed_k, traits) \
    CHUNK_FUNCTION(handler##_chunk, name, A, B, C, fixed_k) \
    BITS_FUNCTION(handler##_chunk, name, A, B, C, fixed_k) \
    ROW_HANDLER(handler, handler##_chunk, handler##_chunk, A, B, C, TRAITS_##RESULT(name) | (traits))
