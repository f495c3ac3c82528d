/* What the fast paths to real memory start from. A chunk that none of them fits, as one with a fault, takes the general
 * path. */
#pragma once

#include "sim/exec/mapped.h"
#include "sim/exec/rows/octets.h"

/* A chunk's access. Each lane's address is `base` plus its two words. */
typedef struct {
    const Access *access;
    Chunk chunk;
    u32 *rows; /* with `spread`, finds the chunk's lanes by a row's slot */
    size_t spread;
    const u32 *low, *high;
    u64 base;
    u32 mask, first; /* the lanes, and the first of them */
} Request;

LANE_INLINE u32 *request_row(const Request *request, u32 slot)
{
    return request->rows + ((size_t)slot << request->spread);
}

LANE_INLINE Request request_of(Wave *wave, const Access *access, Chunk chunk, u32 mask)
{
    Request request = {access, chunk, wave->file + chunk.index * CHUNK, wave->spread};

    request.low = request_row(&request, access->address[0]);
    request.high = request_row(&request, access->address[1]);
    request.base = member_value(wave, access->base, chunk.member) + (u64)access->offset;
    request.mask = mask;
    request.first = (u32)__builtin_ctz(mask);
    return request;
}

/* A chunk, and any other of its wave that must come after it. */
LANE_INLINE u32 chunks_from(const Wave *wave, Chunk chunk)
{
    return chunk.is_high ? 1U << chunk.index : chunks_of(wave, 1U << chunk.member);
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

/* scratch.c: takes a step for some chunks. What is not in scratch goes to the general path. */
const Step *FOR_THIS_LEVEL(run_scratch_chunks)(Wave *wave, const Step *step, u32 chunks);
