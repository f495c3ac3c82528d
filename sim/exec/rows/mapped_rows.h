/* The fast path to real buffers, for rows.c: whole words, every lane within one region. */
#pragma once

#include "sim/exec/handlers.h"
#include "sim/exec/simd.h"

enum { PREFETCH_DISTANCE = 2048 };

/* Visits each 32 lanes, with `file` moved so that a row's slot finds them and `*mask` telling which to write. */
#define EACH_CHUNK(file, mask, wave, step) \
    for (u32 *file = (wave)->file, *mask = file + (step)->mask, *end_ = file + (wave)->lanes; file < end_; \
         file += CHUNK, mask++)

/* The region in which a chunk's first lane falls, with the offset that its row's low words add to. */
LANE_INLINE bool locate_chunk(const Wave *wave, const Access *access, const u32 *file, u32 first, Region *region,
                              u32 *start)
{
    const u64 base = (wave->file[access->base[0]] | (u64)wave->file[access->base[1]] << 32) + (u64)access->offset;

    *start = (u32)base;
    if (access->space == MEMORY_LDS) {
        *region = wave->lds;
        return true;
    }
    const u64 address = base + (file[access->address[0] + first] | (u64)file[access->address[1] + first] << 32);
    const u32 index = (u32)(address >> 32) - REGION_FIRST;
    if (index >= wave->region_count || (u64)*start + file[access->address[0] + first] > UINT32_MAX)
        return false;
    *region = wave->regions[index];
    return true;
}

/* Lanes within a chunk's worth of words from the first, as neighbours mostly are, take one wide access. */
LANE_INLINE bool move_nearby(const Access *access, u32 *file, u32 mask, u32 first, u8 *window)
{
    const u32 *low = file + access->address[0], *high = file + access->address[1];
    const u32 first_low = low[first], first_high = high[first], words = access->bytes / 4;
    u32 places[CHUNK], astray[CHUNK], values[CHUNK];

    for (u32 lane = 0; lane < CHUNK; lane++) {
        places[lane] = (low[lane] - first_low) / 4;
        astray[lane] = ((low[lane] - first_low) & ~(CHUNK * 4U - 4)) | (high[lane] ^ first_high);
    }
    if (nonzero_lanes(astray) & mask || first_low > UINT32_MAX - sizeof values)
        return false;
    if (!access->stores) {
        for (size_t word = 0; word < words; word++) {
            look_up(values, window + word * 4, places);
            store_masked(file + access->result[word], values, mask);
        }
        return true;
    }
    for (u32 lane = 0; lane < CHUNK; lane++)
        astray[lane] = places[lane] ^ lane;
    if (mask != ~0U || words != 1 || nonzero_lanes(astray))
        return false;
    memcpy(window, file + access->data[0], sizeof values);
    return true;
}

static __attribute__((noinline)) bool move_scattered(const Access *access, u32 *file, u32 mask, Region region,
                                                     u32 start)
{
    const u32 *low = file + access->address[0], *high = file + access->address[1],
              first_high = high[__builtin_ctz(mask)];
    const u32 last = (u32)(region.size - access->bytes), least = access->space == MEMORY_LDS ? 0 : start;
    u32 offsets[CHUNK], outside[CHUNK];

    EACH_LANE(lane) {
        offsets[lane] = start + low[lane];
        outside[lane] = (offsets[lane] > last) | (offsets[lane] < least) | (high[lane] != first_high);
    }
    if (region.size < access->bytes || nonzero_lanes(outside) & mask)
        return false;
    if (access->stores) {
        EACH_BIT(lane, mask)
            for (size_t word = 0; word < access->bytes / 4; word++)
                memcpy(region.bytes + offsets[lane] + word * 4, file + access->data[word] + lane, 4);
        return true;
    }
    for (size_t word = 0; word < access->bytes / 4; word++) {
        u32 *result = file + access->result[word];
        EACH_BIT(lane, mask)
            result[lane] = word_at(region.bytes + offsets[lane] + word * 4);
    }
    return true;
}

LANE_INLINE bool move_chunk(const Wave *wave, const Access *access, u32 *file, u32 mask)
{
    const u32 first = mask & 1 ? 0 : (u32)__builtin_ctz(mask);
    Region region;
    u32 start;

    if (!locate_chunk(wave, access, file, first, &region, &start))
        return false;
    const u32 origin = start + file[access->address[0] + first];
    if ((u64)origin + (CHUNK - 1) * sizeof(u32) + access->bytes <= region.size &&
        move_nearby(access, file, mask, first, region.bytes + origin)) {
        __builtin_prefetch(region.bytes + origin + PREFETCH_DISTANCE);
        __builtin_prefetch(region.bytes + origin + PREFETCH_DISTANCE + CHUNK * sizeof(u32) / 2);
        return true;
    }
    return move_scattered(access, file, mask, region, start);
}

static const Step *run_mapped_access(Wave *wave, const Step *step)
{
    EACH_CHUNK(file, mask, wave, step) {
        if (*mask && !move_chunk(wave, step->access, file, *mask)) {
            /* The general path takes the lanes that are left, since a load may have overwritten the others' addresses.
             */
            const u64 left = wave_mask(wave, step) & ~low_bits((u32)(file - wave->file));
            return run_access_lanes(wave, step, left);
        }
    }
    return step_after(step);
}
