/* An access that a journal must hear of costs little where it is one line: each work-item of the gang takes the bytes
 * after those of the one before. */
#pragma once

#include "sim/exec/rows/patterns.h"

/* Of the first members, who come in fours. */
typedef struct {
    Request first;
    u32 chunks;
    u32 halves; /* of a wave, less one */
} Line;

/* Its chunks in the order of their work-items. `place` counts them. */
#define EACH_CHUNK_OF_LINE(request, place, line, bytes, ...) \
    for (size_t start = 0; start < (line).chunks; start += QUAD) { \
        const size_t to_next = (line).halves ? GANG_CHUNKS / 2 : 1, to_pair = 2 - (line).halves; \
        _Pragma("GCC unroll 4") for (size_t index = 0; index < QUAD; index++) \
        { \
            const size_t place = start + index; \
            const Request request = request_at( \
                (line).first, (start >> (line).halves) + index % 2 * to_next + index / 2 * to_pair, ~0U, bytes); \
            __VA_ARGS__; \
        } \
    }

LANE_INLINE bool is_unbroken(Line line, Reach reach, u32 bytes)
{
    const u32 origin = line.first.low[0];
    u32 astray[STRIP] = {0};

    EACH_CHUNK_OF_LINE(request, place, line, 0,
                       find_out_of_line(&request, reach, origin + (u32)place * CHUNK * bytes, bytes, astray))
    return !strip_has_nonzero(astray) && (u64)(origin - reach.least) + (line.chunks * CHUNK - 1) * bytes <= reach.span;
}

/* False if it is no line, or the journal has no room for it. All lanes are on. */
LANE_INLINE bool move_line_by_journal(const Wave *wave, Request first, Reach reach, u32 bytes, bool stores)
{
    const Line line = {first, (u32)__builtin_popcount(wave->chunks), wave->lanes / CHUNK - 1};

    if (wave->members & (wave->members + 1) || !is_unbroken(line, reach, bytes))
        return false;

    const JournalLine told = {reach.bytes, reach.region, first.low[0] + reach.shift, line.chunks * CHUNK * bytes,
                              wave->group_lanes * bytes};
    u8 *at = journal_take_line(reach.journal, &told, stores);
    if (!at)
        return false;
    EACH_CHUNK_OF_LINE(request, place, line, bytes, {
        if (stores)
            store_line(&request, at + place * CHUNK * bytes, bytes);
        else
            load_line(&request, at + place * CHUNK * bytes, bytes);
        prefetch_ahead(told.bytes + told.offset + place * CHUNK * bytes, bytes);
    })
    return true;
}
