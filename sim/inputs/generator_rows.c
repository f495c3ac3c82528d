/* A generator's values for a whole wave at once. This is compiled once for each SIMD level. */
#include "sim/exec/gathers.h"
#include "sim/inputs/generator.h"
#include "sim/step/lane_functions.h"

/* Many trials have values of one kind only. `half` stands for `halves` where that is NULL. */
LANE_INLINE void generate_chunk(const Generator *restrict generator, const u32 *seeds, const u32 *halves, u32 half,
                                u32 *restrict row)
{
    u32 choices[CHUNK], indexes[CHUNK], specials[CHUNK];

    if (generator->random_below == ALL_KINDS) {
        EACH_LANE(lane)
            row[lane] = generate_bits(seeds[lane], halves ? halves[lane] : half);
        return;
    }
    EACH_LANE(lane) {
        choices[lane] = generate_choice(generator, seeds[lane], halves ? halves[lane] : half);
        indexes[lane] =
            (choices[lane] >> CHOICE_ENTRY & generator->palette_mask) + (halves ? halves[lane] * PALETTE_SIZE : 0);
    }
    if (halves)
        look_up(specials, generator->palette, indexes);
    else
        look_up_in_16(specials, generator->palette[half], indexes);
    if (!generator->random_below && !generator->small_below) {
        store_masked(row, specials, ~0U);
        return;
    }
    EACH_LANE(lane)
        row[lane] = generate_pick(generator, seeds[lane], halves ? halves[lane] : half, choices[lane], specials[lane]);
}

static void generate_row(const Generator *restrict generator, u32 name, u32 keep, u32 lanes, u32 *restrict row)
{
    const u32 seed = register_seed(generator, name), half = register_half(generator, name);

    for (size_t at = 0; at < lanes; at += CHUNK) {
        u32 seeds[CHUNK], values[CHUNK];
        EACH_LANE(lane)
            seeds[lane] = seed + generator->lane_keys[at + lane];
        generate_chunk(generator, seeds, NULL, half, values);
        EACH_LANE(lane)
            row[at + lane] = values[lane] & keep;
    }
}

LANE_INLINE void fill_chunk(const Generator *restrict generator, const Fill *fill, const u32 *zones, const u32 *low,
                            u32 word, u32 *restrict values)
{
    const Fill own = *fill;

    EACH_LANE(lane)
        values[lane] = generate_filled(generator, &own, zones[lane], low[lane] + word * 4);
}

/* Word `word` from the aligned address of each lane. */
LANE_INLINE void generate_memory_chunk(const Generator *restrict generator, const Fill *fill, const u32 *zones,
                                       const u32 *low, u32 word, u32 *restrict values)
{
    const u32 even_mask = generator->memory_masks[0], odd_mask = generator->memory_masks[1];
    u32 seeds[CHUNK], halves[CHUNK];

    if (fill) {
        fill_chunk(generator, fill, zones, low, word, values);
        return;
    }
    EACH_LANE(lane) {
        const u32 address = low[lane] + word * 4;
        seeds[lane] = memory_seed(zones[lane], address);
        halves[lane] = address >> 2 & 1;
    }
    generate_chunk(generator, seeds, halves, 0, values);
    EACH_LANE(lane)
        values[lane] &= halves[lane] ? odd_mask : even_mask;
}

/* For lanes of which some start inside a word. */
LANE_INLINE void load_shifted(const Generator *generator, const Fill *fill, const u32 *zones, const u32 *low, u32 bytes,
                              u32 mask, u32 at, u32 *const *words)
{
    u32 spills[CHUNK], generated[2][CHUNK], values[CHUNK];

    EACH_LANE(lane)
        spills[lane] = (low[lane] % 4 + (bytes - 1) % 4) / 4;
    const u32 count = words_for(bytes * 8), needed = count + ((nonzero_lanes(spills) & mask) != 0);
    for (u32 word = 0; word <= count; word++) {
        if (word < needed)
            generate_memory_chunk(generator, fill, zones, low, word, generated[word % 2]);
        if (!word)
            continue;
        const u32 kept = (u32)low_bits((bytes - (word - 1) * 4) * 8);
        const u32 *lower = generated[(word - 1) % 2], *upper = word < needed ? generated[word % 2] : lower;
        EACH_LANE(lane)
            values[lane] = lane_alignbyte(upper[lane], lower[lane], low[lane], 0) & kept;
        store_masked(words[word - 1] + at, values, mask);
    }
}

static u64 generate_memory_rows(const Generator *restrict generator, const Wave *wave, const Access *access, u64 lanes,
                                const u64 *addresses, u32 regions, u32 *const *words)
{
    const u32 space = access->space == MEMORY_FLAT ? MEMORY_GLOBAL : access->space, bytes = access->bytes;
    const u32 by_lane = space == MEMORY_PRIVATE ? ~0U : 0, first_lane = wave->index * MAX_LANES;
    const u32 first_top = (u32)(addresses[__builtin_ctzll(lanes)] >> 32);
    const u32 has_fills = space == MEMORY_GLOBAL && (generator->fill_count || generator->other_fill.is_set);
    const Fill *fill = has_fills ? generator_fill(generator, first_top) : NULL;
    const u32 fill_count = generator->fill_count, first_index = MIN(fill_index(first_top), fill_count);
    const u32 zone_base = fill ? 0 : memory_high(space, 0);
    u64 special = 0;

    for (u32 at = 0; at < MIN(wave->lanes, (u32)MAX_LANES); at += CHUNK) {
        u32 low[CHUNK], zones[CHUNK], unusual[CHUNK], offsets[CHUNK], values[CHUNK];
        const u64 *own = addresses + at;
        const u32 mask = (u32)(lanes >> at);
        if (!mask)
            continue;
        for (u32 lane = 0; lane < CHUNK; lane++) {
            const u32 top = (u32)(own[lane] >> 32);
            low[lane] = (u32)own[lane];
            zones[lane] = zone_seed(generator, zone_base + (top | ((first_lane + at + lane) & by_lane)));
            const u32 has_other_fill = has_fills & (MIN(fill_index(top), fill_count) != first_index);
            const u32 may_be_given = top - REGION_FIRST < regions, is_in_aperture = top >> (ADDRESS_BITS - 32);
            unusual[lane] = may_be_given | is_in_aperture | (low[lane] > 0 - bytes) | has_other_fill;
            offsets[lane] = low[lane] % 4;
        }
        special |= (u64)nonzero_lanes(unusual) << at;
        if (bytes % 4 || nonzero_lanes(offsets) & mask) {
            load_shifted(generator, fill, zones, low, bytes, mask, at, words);
            continue;
        }
        for (u32 word = 0; word < bytes / 4; word++) {
            generate_memory_chunk(generator, fill, zones, low, word, values);
            store_masked(words[word] + at, values, mask);
        }
    }
    return special;
}

const GeneratorRows FOR_THIS_LEVEL(generator_rows) = {generate_row, generate_memory_rows};
