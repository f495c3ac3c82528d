/* A generator's values for a whole wave at once. This is compiled once for each SIMD level. */
#include "sim/exec/simd.h"
#include "sim/inputs/generator.h"
#include "sim/step/lane_functions.h"

LANE_INLINE void generate_chunk(const Generator *restrict generator, const u32 *seeds, const u32 *halves,
                                u32 *restrict row)
{
    u32 choices[CHUNK], indexes[CHUNK], specials[CHUNK];

    EACH_LANE(lane) {
        choices[lane] = generate_choice(generator, seeds[lane], halves[lane]);
        indexes[lane] = (choices[lane] >> CHOICE_ENTRY & generator->palette_mask) + halves[lane] * PALETTE_SIZE;
    }
    look_up(specials, generator->palette, indexes);
    EACH_LANE(lane)
        row[lane] = generate_pick(generator, seeds[lane], halves[lane], choices[lane], specials[lane]);
}

static void generate_row(const Generator *generator, u32 name, u32 keep, u32 lanes, u32 *row)
{
    const u32 seed = register_seed(generator, name), half = register_half(generator, name);

    for (u32 at = 0; at < lanes; at += CHUNK) {
        u32 seeds[CHUNK], halves[CHUNK], values[CHUNK];
        EACH_LANE(lane) {
            seeds[lane] = seed + generator->lane_keys[at + lane];
            halves[lane] = half;
        }
        generate_chunk(generator, seeds, halves, values);
        EACH_LANE(lane)
            row[at + lane] = values[lane] & keep;
    }
}

LANE_INLINE void fill_chunk(const Generator *generator, const Fill *fill, const u32 *low, const u32 *high, u32 word,
                            u32 *restrict values)
{
    const Fill own = *fill;

    EACH_LANE(lane)
        values[lane] = generate_filled(generator, &own, (low[lane] & ~3U) + word * 4,
                                       high[lane] + ((low[lane] & ~3U) + word * 4 < word * 4));
}

/* Word `word` from the aligned address of each lane. */
LANE_INLINE void generate_memory_chunk(const Generator *generator, const Fill *fill, const u32 *low, const u32 *high,
                                       u32 word, u32 *values)
{
    const u32 even_mask = generator->memory_masks[0], odd_mask = generator->memory_masks[1];
    u32 seeds[CHUNK], halves[CHUNK];

    if (fill) {
        fill_chunk(generator, fill, low, high, word, values);
        return;
    }
    EACH_LANE(lane) {
        const u32 address = (low[lane] & ~3U) + word * 4;
        seeds[lane] = memory_seed(generator, address, high[lane] + (address < word * 4));
        halves[lane] = address >> 2 & 1;
    }
    generate_chunk(generator, seeds, halves, values);
    EACH_LANE(lane)
        values[lane] &= halves[lane] ? odd_mask : even_mask;
}

static u64 generate_memory_rows(const Generator *generator, const Wave *wave, const Access *access, u64 lanes,
                                const u64 *addresses, u32 regions, u32 *const *words)
{
    const u32 space = access->space == MEMORY_FLAT ? MEMORY_GLOBAL : access->space, bytes = access->bytes;
    const u32 by_lane = space == MEMORY_PRIVATE ? ~0U : 0, first_lane = wave->index * MAX_LANES;
    const u32 first_top = (u32)(addresses[__builtin_ctzll(lanes)] >> 32);
    const u32 has_fills = space == MEMORY_GLOBAL && (generator->fill_count || generator->other_fill.is_set);
    const Fill *fill = has_fills ? generator_fill(generator, first_top) : NULL;
    const u32 fill_count = generator->fill_count, first_index = MIN(fill_index(first_top), fill_count);
    u64 special = 0;

    for (u32 at = 0; at < MIN(wave->lanes, (u32)MAX_LANES); at += CHUNK) {
        u32 low[CHUNK], high[CHUNK], unusual[CHUNK], spills[CHUNK], current[CHUNK], next[CHUNK], values[CHUNK];
        const u32 mask = (u32)(lanes >> at);
        if (!mask)
            continue;
        for (u32 lane = 0; lane < CHUNK; lane++) {
            const u32 top = (u32)(addresses[at + lane] >> 32);
            low[lane] = (u32)addresses[at + lane];
            high[lane] = fill ? top : memory_high(space, top | ((first_lane + at + lane) & by_lane));
            const u32 has_other_fill =
                has_fills & ((MIN(fill_index(top), fill_count) != first_index) | (low[lane] + bytes < bytes));
            const u32 may_be_given = top - (REGION_FIRST - 1) <= regions, is_in_aperture = top >> (ADDRESS_BITS - 32);
            const u32 wraps = (low[lane] + bytes - 1 < bytes - 1) & (space != MEMORY_GLOBAL || top == UINT16_MAX);
            unusual[lane] = may_be_given | is_in_aperture | wraps | has_other_fill;
            spills[lane] = low[lane] % 4 + (bytes - 1) % 4 > 3;
        }
        special |= (u64)nonzero_lanes(unusual) << at;
        const bool needs_one_more = nonzero_lanes(spills) & mask;
        generate_memory_chunk(generator, fill, low, high, 0, next);
        for (u32 word = 0; word * 4 < bytes; word++) {
            const u32 kept = (u32)low_bits((bytes - word * 4) * 8);
            memcpy(current, next, sizeof current);
            if (needs_one_more || (word + 1) * 4 < bytes)
                generate_memory_chunk(generator, fill, low, high, word + 1, next);
            EACH_LANE(lane)
                values[lane] = lane_alignbyte(next[lane], current[lane], low[lane], 0) & kept;
            store_masked(words[word] + at, values, mask);
        }
    }
    return special;
}

const GeneratorRows FOR_THIS_LEVEL(generator_rows) = {generate_row, generate_memory_rows};
