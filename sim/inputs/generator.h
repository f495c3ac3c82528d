/* The values of a trial: any register lane or memory word is a pure function of a Generator and its name. */
#pragma once

#include "sim/exec/rows.h"
#include "sim/inputs/fill.h"

enum { PALETTE_SIZE = 16, ALL_KINDS = 256 };
/* Where a choice's random bits start that pick the size of a small value, a palette entry, and the kind of value. */
enum { CHOICE_SIZE = 8, CHOICE_ENTRY = 16, CHOICE_KIND = 24 };

typedef struct {
    u32 palette[2][PALETTE_SIZE]; /* low and high words of the special values */
    u32 lane_keys[MAX_LANES];     /* lanes with one key get the same values */
    u32 key;
    u32 random_below, small_below; /* of ALL_KINDS: random bits, then small values, then the palette */
    u32 small_mask, palette_mask;
    u32 independent_halves; /* 1 where the two words of a pair are chosen apart, else 0 */
    u32 pair_parity;        /* 1 where register pairs start at odd numbers */
    u32 memory_masks[2];    /* clear bits of memory words, so that pointers loaded from them are aligned */
    u32 step_mask;          /* the same for placeholders and other values that steps draw */
    struct Given *given;    /* where set, has the last word on every value */

    /* Where set, these take the place of all that for global memory. */
    u32 fill_count, fill_mask;
    Fill other_fill, fills[MOST_FILLS];
} Generator;

/* NULL where global memory with this high word has none. */
static inline const Fill *generator_fill(const Generator *generator, u32 high)
{
    const u32 index = fill_index(high);
    const Fill *fill = index < generator->fill_count ? &generator->fills[index] : &generator->other_fill;

    return fill->is_set ? fill : NULL;
}

/* What the words of 4 GiB of memory have in common. */
LANE_INLINE u32 zone_seed(const Generator *generator, u32 high) { return hash_words(high, generator->key); }

/* What a word of a fill is, with the bits cleared that would make a pointer unfair. */
LANE_INLINE u32 generate_filled(const Generator *generator, const Fill *fill, u32 zone, u32 low)
{
    return fill_word(fill, generator->key, zone, low) & generator->fill_mask;
}

LANE_INLINE u32 generate_choice(const Generator *generator, u32 seed, u32 half)
{
    return hash_words(seed, (half & generator->independent_halves) + 1);
}

LANE_INLINE u32 generate_bits(u32 seed, u32 half) { return hash_words(seed, half + 3); }

/* It chooses by masks, since a branch around a load keeps a loop from being vectorised. */
LANE_INLINE u32 generate_pick(const Generator *generator, u32 seed, u32 half, u32 choice, u32 special)
{
    const u32 bits = generate_bits(seed, half), is_low = (half & ~generator->independent_halves) - 1;
    const u32 small = bits >> (choice >> CHOICE_SIZE & 3) & generator->small_mask & is_low;
    const i32 kind = (i32)(choice >> CHOICE_KIND);
    const u32 is_random = -(u32)(kind < (i32)generator->random_below),
              is_small = -(u32)(kind < (i32)generator->small_below);

    return (bits & is_random) | (((small & is_small) | (special & ~is_small)) & ~is_random);
}

/* One half of the pair that `seed` names. */
LANE_INLINE u32 generate_word(const Generator *generator, u32 seed, u32 half)
{
    const u32 choice = generate_choice(generator, seed, half);
    return generate_pick(generator, seed, half, choice,
                         generator->palette[half][choice >> CHOICE_ENTRY & generator->palette_mask]);
}

LANE_INLINE u32 register_seed(const Generator *generator, u32 name)
{
    return hash_words((name + generator->pair_parity) / 2, generator->key);
}
LANE_INLINE u32 register_half(const Generator *generator, u32 name) { return (name + generator->pair_parity) & 1; }
LANE_INLINE u32 generate_scalar(const Generator *generator, u32 name)
{
    return generate_word(generator, register_seed(generator, name), register_half(generator, name));
}

LANE_INLINE u32 memory_high(u32 space, u32 high) { return high + space * 0x3c6ef372; }

/* `zone` comes from zone_seed. */
LANE_INLINE u32 memory_seed(u32 zone, u32 low) { return hash_words(zone, low >> 3); }

/* `high` comes from memory_high. */
LANE_INLINE u32 generate_memory(const Generator *generator, u32 low, u32 high)
{
    return generate_word(generator, memory_seed(zone_seed(generator, high), low), low >> 2 & 1) &
           generator->memory_masks[low >> 2 & 1];
}

typedef struct {
    void (*row)(const Generator *generator, u32 name, u32 keep, u32 lanes, u32 *row);
    /* Loads what it puts at the addresses. Returns the lanes that it has not served: those that may lie in a region or
     * an aperture, or that pass a multiple of 4 GiB. */
    u64 (*memory)(const Generator *generator, const Wave *wave, const Access *access, u64 lanes, const u64 *addresses,
                  u32 regions, u32 *const *words);
} GeneratorRows;

extern const GeneratorRows generator_rows_baseline, generator_rows_avx2, generator_rows_avx512;

/* At the level that the wave runs at. */
static inline const GeneratorRows *generator_rows(const Wave *wave)
{
#ifdef __x86_64__
    if (wave->executable->rows->level == SIMD_avx512)
        return &generator_rows_avx512;
    if (wave->executable->rows->level == SIMD_avx2)
        return &generator_rows_avx2;
#endif
    return &generator_rows_baseline;
}
