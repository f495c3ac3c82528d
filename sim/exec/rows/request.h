/* What the fast paths to real memory start from. A chunk that none of them fits, as one with a fault, takes the general
 * path. */
#pragma once

#include "sim/exec/rows/level.h"

/* A chunk's access. Each lane's address is `base` plus its two words. */
typedef struct {
    const Access *access;
    u32 *rows;
    const u32 *low, *high;
    u64 base;
    u32 mask, first; /* the lanes, and the first of them */
} Request;

LANE_INLINE Request request_of(Chunk chunk, const Access *access, u32 mask)
{
    const u64 base = (chunk.file[access->base[0]] | (u64)chunk.file[access->base[1]] << 32) + (u64)access->offset;

    return (Request){access, chunk.rows, chunk.rows + access->address[0], chunk.rows + access->address[1],
                     base,   mask,       (u32)__builtin_ctz(mask)};
}

/* Whether the lanes that share the first one's high word are in this aperture. */
LANE_INLINE bool is_in_aperture(const Request *request, u32 aperture)
{
    const Access *access = request->access;
    return access->space == MEMORY_FLAT && request->base == (u64)access->offset &&
           request->high[request->first] == aperture;
}

/* Nonzero in the lanes whose high word is not the first one's. */
LANE_INLINE void find_other_highs(const Request *request, u32 *astray)
{
    const u32 first_high = request->high[request->first];

    EACH_LANE(lane)
        astray[lane] |= request->high[lane] ^ first_high;
}

LANE_INLINE u32 kept_bits(u32 bytes) { return (u32)low_bits(MIN(bytes, sizeof(u32)) * 8); }

/* scratch.c: takes a step from a chunk on, since a load may have overwritten the addresses of those before it. What is
 * not in scratch goes to the general path. */
const Step *FOR_THIS_LEVEL(run_from_chunk)(Wave *wave, const Step *step, size_t index);
