/* What the fast paths to real memory start from. A chunk that none of them fits, as one with a fault, takes the general
 * path. */
#pragma once

#include "sim/exec/mapped.h"
#include "sim/exec/rows/octets.h"

/* A chunk's access. Each lane's address is the step's base for its member, plus its two words. */
typedef struct {
    const u32 *low, *high;
    u32 *rows[QUAD]; /* that it stores, or loads to */
    u32 mask;
} Request;

/* For the first chunk, with no lanes, and the rows of so many bytes. */
LANE_INLINE Request request_of(Wave *wave, const Access *access, u32 bytes, bool stores)
{
    Request request = {wave_slot(wave, access->address[0]), wave_slot(wave, access->address[1])};

    for (size_t word = 0; word < words_for(bytes * 8); word++)
        request.rows[word] = summed(wave_slot(wave, (stores ? access->data : access->result)[word]));
    return request;
}

LANE_INLINE Request request_at(Request first, size_t index, u32 mask, u32 bytes)
{
    Request request = {first.low + index * CHUNK, first.high + index * CHUNK, .mask = mask};

    for (size_t word = 0; word < words_for(bytes * 8); word++)
        request.rows[word] = first.rows[word] + index * CHUNK;
    return request;
}

/* Where the first of a request's lanes points. */
typedef struct {
    u64 base;
    u32 low, high;
} Lead;

LANE_INLINE Lead lead_of(Wave *wave, const Access *access, const Request *request, size_t member)
{
    const u32 first = (u32)__builtin_ctz(request->mask);
    return (Lead){member_value(wave, access->base, member) + (u64)access->offset, request->low[first],
                  request->high[first]};
}

/* Whether two scalars are the same for all members that take the step. */
LANE_INLINE bool shares_value(Wave *wave, const u32 *slots)
{
    return !(slots[0] | slots[1]) ||
           (is_shared(wave_slot(wave, slots[0]), wave->members) && is_shared(wave_slot(wave, slots[1]), wave->members));
}

/* A chunk, and any other of its wave that must come after it. */
LANE_INLINE u32 chunks_from(const Wave *wave, Chunk chunk)
{
    return chunk.is_high ? 1U << chunk.index : chunks_of(wave, 1U << chunk.member);
}

/* Whether the lanes that share the lead's high word are in this aperture. */
LANE_INLINE bool is_in_aperture(const Access *access, Lead lead, u32 aperture)
{
    return access->space == MEMORY_FLAT && lead.base == (u64)access->offset && lead.high == aperture;
}

/* Nonzero in the lanes that have another high word. */
LANE_INLINE void find_other_highs(const Request *request, u32 high, u32 *astray)
{
    EACH_LANE(lane)
        astray[lane] |= request->high[lane] ^ high;
}

LANE_INLINE u32 kept_bits(u32 bytes) { return (u32)low_bits(MIN(bytes, sizeof(u32)) * 8); }

/* scratch.c */
Handler FOR_THIS_LEVEL(run_scratch);
/* Takes a step for some chunks. What is not in scratch goes to the general path. */
const Step *FOR_THIS_LEVEL(run_scratch_chunks)(Wave *wave, const Step *step, u32 chunks);
