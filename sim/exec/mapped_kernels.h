/* The fast path to real buffers, for kernels.c: whole words, every lane within one region. */
#pragma once

#include "sim/exec/simd.h"
#include "sim/exec/wave.h"

enum { PREFETCH_DISTANCE = 2048 };

/* Visits each 32 lanes, with `file` moved so that a row's slot finds them and `*mask` telling which to write. */
#define EACH_CHUNK(file, mask, wave, op) \
    for (u32 *file = (wave)->file, *mask = file + (op)->mask, *end_ = file + (wave)->lanes; file < end_; file += CHUNK, mask++)

LANE_INLINE u32 word_at(const u8 *bytes)
{
    u32 word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* The region in which a chunk's first lane falls, with the offset that its row's low words add to. */
LANE_INLINE bool locate_chunk(const Wave *wave, const Access *access, const u32 *file, u32 first, Region *region, u32 *start)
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

LANE_INLINE bool is_contiguous(const u32 *low, const u32 *high)
{
    u32 gaps[CHUNK];

    for (u32 lane = 0; lane < CHUNK; lane++)
        gaps[lane] = (low[lane] ^ (low[0] + lane * 4)) | (high[lane] ^ high[0]);
    return low[0] <= UINT32_MAX - CHUNK * 4 && !nonzero_lanes(gaps);
}

LANE_INLINE bool move_chunk(const Wave *wave, const Access *access, u32 *file, u32 mask)
{
    const u32 first = (u32)__builtin_ctz(mask), *low = file + access->address[0], *high = file + access->address[1];
    u32 start, offsets[CHUNK], outside[CHUNK], distant[CHUNK], values[CHUNK];
    Region region;

    if (!locate_chunk(wave, access, file, first, &region, &start) || region.size < access->bytes)
        return false;
    const u32 last = (u32)(region.size - access->bytes), origin = start + low[first], first_high = high[first];
    const u32 least = access->space == MEMORY_LDS ? 0 : start;
    if (mask == ~0U && access->bytes == 4 && (u64)origin + sizeof values <= region.size && is_contiguous(low, high)) {
        __builtin_prefetch(region.bytes + origin + PREFETCH_DISTANCE);
        __builtin_prefetch(region.bytes + origin + PREFETCH_DISTANCE + sizeof values / 2);
        if (access->stores)
            memcpy(region.bytes + origin, file + access->data[0], sizeof values);
        else
            memcpy(file + access->result[0], region.bytes + origin, sizeof values);
        return true;
    }
    for (u32 lane = 0; lane < CHUNK; lane++) {
        offsets[lane] = start + low[lane];
        outside[lane] = (offsets[lane] > last) | (offsets[lane] < least) | (high[lane] != first_high);
        distant[lane] = (offsets[lane] - origin) & ~(CHUNK * 4U - 4);
    }
    if (nonzero_lanes(outside) & mask)
        return false;

    if (access->stores) {
        EACH_BIT(lane, mask)
            for (size_t word = 0; word < access->bytes / 4; word++)
                memcpy(region.bytes + offsets[lane] + word * 4, file + access->data[word] + lane, 4);
    } else if (!(nonzero_lanes(distant) & mask)) {
        /* Every region has a chunk's worth of padding, so a window may hang over its end. */
        EACH_LANE(lane)
            distant[lane] = (offsets[lane] - origin) / 4;
        for (size_t word = 0; word < access->bytes / 4; word++) {
            u32 window[CHUNK];
            memcpy(window, region.bytes + origin + word * 4, sizeof window);
            look_up(values, window, distant);
            store_masked(file + access->result[word], values, mask);
        }
    } else {
        for (size_t word = 0; word < access->bytes / 4; word++)
            EACH_BIT(lane, mask)
                file[access->result[word] + lane] = word_at(region.bytes + offsets[lane] + word * 4);
    }
    return true;
}

static const Op *run_mapped_access(Wave *wave, const Op *op)
{
    EACH_CHUNK(file, mask, wave, op) {
        if (*mask && !move_chunk(wave, op->data, file, *mask)) {
            /* The general path takes the lanes that are left, since a load may have overwritten the others' addresses. */
            const u64 left = wave_mask(wave, op) & ~low_bits((u32)(file - wave->file));
            return run_access_lanes(wave, op, left);
        }
    }
    return op + 1;
}
