/* Runs a lane function, or moves data, for a whole wave. Inactive lanes are computed too and then discarded: a fixed
 * count with no branch is what vectorises. */
#include "sim/exec/rows.h"

#include "sim/exec/mapped_rows.h"
#include "sim/inputs/given.h"
#include "sim/step/lane_functions.h"

#ifndef SIMD_LEVEL
#define SIMD_LEVEL baseline
#endif

#define ROW(type, slots) \
    (sizeof(Bits##type) == 8 ? (Bits##type)(file[(slots)[0] + lane] | (u64)file[(slots)[1] + lane] << 32) \
                             : (Bits##type)file[(slots)[0] + lane])

#define KERNEL_COLD(...)
#define KERNEL_HOT(name, R, A, B, C) \
    static const Step *row_##name(Wave *wave, const Step *step) \
    { \
        const u32 k = step->k; \
        EACH_CHUNK(file, mask, wave, step) { \
            u32 low[CHUNK], high[CHUNK]; \
            EACH_LANE(lane) { \
                const Bits##R result = \
                    lane_##name(ROW(A, step->src[0]), ROW(B, step->src[1]), ROW(C, step->src[2]), k); \
                low[lane] = (u32)result; \
                high[lane] = (u32)((u64)result >> 32); \
            } \
            store_masked(file + step->dst[0], low, *mask); \
            if (sizeof(Bits##R) == 8) \
                store_masked(file + step->dst[1], high, *mask); \
        } \
        return step + 1; \
    }
#define LANE(name, ...) KERNEL(name, __VA_ARGS__)
#define KERNEL(name, R, A, B, C, speed, ...) KERNEL_##speed(name, R, A, B, C)
#include "sim/step/lanes.def"
#undef LANE

/* Launches spend much of their time on addresses and bounds. These spare them the steps that would spread a scalar
 * first operand over a row, or pack a row of truth values. `first` is that operand. */
#define SHORTCUT(handler, name, first, finish) \
    static const Step *handler##_##name(Wave *wave, const Step *step) \
    { \
        const u32 k = step->k, scalar = wave->file[step->src[0][0]]; \
        u32 packed[MAX_LANES / CHUNK] = {0}, *next = packed; \
        EACH_CHUNK(file, mask, wave, step) { \
            u32 row[CHUNK]; \
            EACH_LANE(lane) \
                row[lane] = lane_##name(first, file[step->src[1][0] + lane], file[step->src[2][0] + lane], k); \
            store_masked(file + step->dst[0], row, *mask); \
            *next++ = nonzero_lanes(row); \
        } \
        (void)scalar; \
        return finish; \
    }

LANE_INLINE const Step *finish_pack(Wave *wave, const Step *pack, const u32 *packed)
{
    const u32 *lanes = wave->file + pack->src[1][0], low = packed[0] & lanes[0];

    if (wave->lanes == 64)
        wave->file[pack->dst[1]] = packed[1] & lanes[1];
    wave->file[pack->dst[0]] = low;
    return pack + 1;
}

#define SHORTCUTS(X) \
    X(add) \
    X(add3) X(add_carry) X(lshl_or) X(xor) X(and) X(mul_f32) X(fma_f32) X(compare_u32) X(compare_i32) X(compare_f32)
#define DEFINE_SHORTCUTS(name) \
    SHORTCUT(of_scalar, name, scalar, step + 1) \
    SHORTCUT(packing, name, file[step->src[0][0] + lane], finish_pack(wave, step + 1, packed)) \
    SHORTCUT(packing_of_scalar, name, scalar, finish_pack(wave, step + 1, packed))
SHORTCUTS(DEFINE_SHORTCUTS)

static const Step *run_broadcast(Wave *wave, const Step *step)
{
    const u32 value = wave->file[step->src[0][0]];
    u32 row[CHUNK];

    EACH_LANE(lane)
        row[lane] = value;
    EACH_CHUNK(file, mask, wave, step)
        store_masked(file + step->dst[0], row, *mask);
    return step + 1;
}

/* Its lanes are those of the mask src1, since a scalar result has no mask of its own. */
static const Step *run_pack(Wave *wave, const Step *step)
{
    const u32 *row = wave->file + step->src[0][0];
    return finish_pack(wave, step,
                       (const u32[]){nonzero_lanes(row), wave->lanes == 64 ? nonzero_lanes(row + CHUNK) : 0});
}

static const Step *run_unpack(Wave *wave, const Step *step)
{
    const u32 *slot = step->src[0];

    EACH_CHUNK(file, mask, wave, step) {
        u32 row[CHUNK];
        lanes_of_mask(row, wave->file[*slot++]);
        store_masked(file + step->dst[0], row, *mask);
    }
    return step + 1;
}

static const Step *run_permute(Wave *wave, const Step *step)
{
    u32 source[MAX_LANES];

    memcpy(source, wave->file + step->src[0][0], CHUNK * sizeof(u32));
    memcpy(source + CHUNK, wave->file + step->src[0][0] + wave->lanes - CHUNK, CHUNK * sizeof(u32));
    EACH_CHUNK(file, mask, wave, step) {
        const u32 *index = file + step->src[1][0];
        u32 low[CHUNK], high[CHUNK];
        look_up(low, source, index);
        look_up(high, source + CHUNK, index);
        EACH_LANE(lane)
            low[lane] = index[lane] & CHUNK ? high[lane] : low[lane];
        store_masked(file + step->dst[0], low, *mask);
    }
    return step + 1;
}

LANE_INLINE void generate_chunk(const Generator *restrict generator, const u32 *seeds, const u32 *halves,
                                u32 *restrict row)
{
    u32 choices[CHUNK], indexes[CHUNK], specials[CHUNK];

    EACH_LANE(lane) {
        choices[lane] = generate_choice(generator, seeds[lane], halves[lane]);
        indexes[lane] = (choices[lane] >> 16 & generator->palette_mask) + halves[lane] * PALETTE_SIZE;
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

/* Word `word` from the aligned address of each lane. */
LANE_INLINE void generate_memory_chunk(const Generator *generator, const u32 *low, const u32 *high, u32 word,
                                       u32 *values)
{
    const u32 even_mask = generator->memory_masks[0], odd_mask = generator->memory_masks[1];
    u32 seeds[CHUNK], halves[CHUNK];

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
    const u32 by_lane = space == MEMORY_PRIVATE ? ~0U : 0, first_lane = wave->index << 6;
    u64 special = 0;

    for (u32 at = 0; at < wave->lanes; at += CHUNK) {
        u32 low[CHUNK], high[CHUNK], unusual[CHUNK], spills[CHUNK], current[CHUNK], next[CHUNK], values[CHUNK];
        const u32 mask = (u32)(lanes >> at);
        for (u32 lane = 0; lane < CHUNK; lane++) {
            const u32 top = (u32)(addresses[at + lane] >> 32);
            low[lane] = (u32)addresses[at + lane];
            high[lane] = memory_high(space, top | ((first_lane + at + lane) & by_lane));
            unusual[lane] = (top - (REGION_FIRST - 1) <= regions) | (top >> (ADDRESS_BITS - 32)) |
                            ((low[lane] + bytes - 1 < bytes - 1) & (space != MEMORY_GLOBAL || top == UINT16_MAX));
            spills[lane] = low[lane] % 4 + (bytes - 1) % 4 > 3;
        }
        special |= (u64)nonzero_lanes(unusual) << at;
        const bool needs_one_more = nonzero_lanes(spills) & mask;
        generate_memory_chunk(generator, low, high, 0, next);
        for (u32 word = 0; mask && word * 4 < bytes; word++) {
            const u32 kept = (u32)low_bits((bytes - word * 4) * 8);
            memcpy(current, next, sizeof current);
            if (needs_one_more || (word + 1) * 4 < bytes)
                generate_memory_chunk(generator, low, high, word + 1, next);
            EACH_LANE(lane)
                values[lane] = lane_alignbyte(next[lane], current[lane], low[lane], 0) & kept;
            store_masked(words[word] + at, values, mask);
        }
    }
    return special;
}

/* `k` names the value, and `lane` has the low bits to clear where it serves as a pointer. */
static const Step *run_input(Wave *wave, const Step *step)
{
    u32 row[MAX_LANES];
    const u32 *from = row;

    if (!wave->generator)
        return step + 1;
    const u32 keep = ~(u32)step->lane_function & wave->generator->step_mask;
    if (step->is_scalar) {
        wave->file[step->dst[0]] = generate_scalar(wave->generator, step->k) & keep;
        given_row(wave->generator->given, GIVEN_STEP, step->k | SCALAR_STEP, wave->file + step->dst[0], 1);
        return step + 1;
    }
    generate_row(wave->generator, step->k, keep, wave->lanes, row);
    given_row(wave->generator->given, GIVEN_STEP, step->k, row, wave->lanes);
    EACH_CHUNK(file, mask, wave, step) {
        store_masked(file + step->dst[0], from, *mask);
        from += CHUNK;
    }
    return step + 1;
}

#define JOIN(a, b) a##b
#define QUOTE(a) #a
#define TABLE(level) const RowHandlers JOIN(row_handlers_, level)
#define LEVEL_NAME(level) QUOTE(level)
#define HANDLER_HOT(name) row_##name
#define HANDLER_COLD(name) run_lane_by_lane

TABLE(SIMD_LEVEL) = {
    .name = LEVEL_NAME(SIMD_LEVEL),
    .lanes =
        {
#define LANE(name, R, A, B, C, speed, ...) HANDLER_##speed(name),
#include "sim/step/lanes.def"
#undef LANE
        },
    .steps = {[STEP_BROADCAST] = run_broadcast,
              [STEP_PACK] = run_pack,
              [STEP_UNPACK] = run_unpack,
              [STEP_PERMUTE] = run_permute,
              [STEP_INPUT] = run_input,
              [STEP_PLACEHOLDER] = run_input},
#define LIST_SHORTCUTS(name) [LANE_##name] = {of_scalar_##name, packing_##name, packing_of_scalar_##name},
    .shortcuts = {SHORTCUTS(LIST_SHORTCUTS)},
    .mapped_access = run_mapped_access,
    .generate_row = generate_row,
    .generate_memory = generate_memory_rows,
};
