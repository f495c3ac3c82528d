/* Loads and stores of one chunk, by the pattern of its addresses: nearby, in line or scattered. */
#pragma once

#include "sim/exec/rows/reach.h"

enum { STRIP_BYTES = STRIP * sizeof(u32) };

_Static_assert(QUAD == (u32)JOURNAL_WORDS, "a pending store holds a chunk's");

/* Neighbouring lanes mostly load from one place, or from one after another. A strip then takes one wide load. */
typedef struct {
    u32 distances[CHUNK]; /* from the strip's first lane */
    const u8 *starts[CHUNK / STRIP];
} Nearby;

LANE_INLINE bool find_nearby(const Request *request, Reach reach, u32 unit, bool has_highs, Nearby *nearby)
{
    const u32 farthest = STRIP_BYTES - unit;
    u32 astray[CHUNK], highest = 0;

    EACH_STRIP(at) {
        const u32 origin = request->low[at];
        highest = MAX(highest, origin - reach.least);
        EACH_STRIP_LANE(lane) {
            nearby->distances[at + lane] = request->low[at + lane] - origin;
            astray[at + lane] = nearby->distances[at + lane] & ~farthest;
        }
    }
    if (has_highs)
        find_other_highs(request, reach.high, astray);
    if ((u64)highest + farthest > reach.span || any_nonzero(astray))
        return false;
    EACH_STRIP(at)
        nearby->starts[at / STRIP] = reach.bytes + (request->low[at] + reach.shift);
    return true;
}

LANE_INLINE void load_nearby(const Nearby *nearby, size_t beyond, u32 unit, u32 *result, u32 mask)
{
    u32 values[CHUNK];

    EACH_STRIP(at)
        strip_pick(values + at, nearby->starts[at / STRIP] + beyond, nearby->distances + at);
    if (unit < sizeof(u32))
        EACH_LANE(lane)
            values[lane] = values[lane] >> nearby->distances[lane] % sizeof(u32) * 8 & kept_bits(unit);
    store_masked(result, values, mask);
}

LANE_INLINE bool load_if_nearby(const Request *request, Reach reach, u32 bytes)
{
    const u32 unit = MIN(bytes, (u32)sizeof(u32));
    Nearby nearby;

    if (!find_nearby(request, reach, unit, true, &nearby))
        return false;
    for (size_t word = 0; word < words_for(bytes * 8); word++)
        load_nearby(&nearby, word * sizeof(u32), unit, request->rows[word], request->mask);
    return true;
}

/* In line, each lane's bytes follow those of the one before, idle lanes included. */
LANE_INLINE bool ends_are_in_line(const Request *request, u32 bytes)
{
    return request->low[CHUNK - 1] - request->low[0] == (CHUNK - 1) * bytes;
}

/* Adds to one strip of lanes that are not zero where any is astray. */
LANE_INLINE void find_out_of_line(const Request *request, Reach reach, u32 origin, u32 stride, u32 *astray)
{
    EACH_STRIP(at) {
        EACH_STRIP_LANE(lane) {
            const u32 start = request->low[at + lane] - ((u32)at + (u32)lane) * stride;
            astray[lane] |= (start ^ origin) | (request->high[at + lane] ^ reach.high);
        }
    }
}

LANE_INLINE bool is_in_line(const Request *request, Reach reach, u32 bytes)
{
    u32 astray[STRIP] = {0};

    if (!ends_are_in_line(request, bytes) || (u64)(request->low[0] - reach.least) + (CHUNK - 1) * bytes > reach.span)
        return false;
    find_out_of_line(request, reach, request->low[0], bytes, astray);
    return !strip_has_nonzero(astray);
}

/* As far as the next gang will reach. */
LANE_INLINE void prefetch_ahead(const u8 *start, u32 bytes)
{
    for (size_t line = 0; line < CHUNK * bytes; line += CACHE_LINE)
        __builtin_prefetch(start + GANG_CHUNKS * CHUNK * MAX(bytes, sizeof(u32)) + line);
}

LANE_INLINE void write_results(const Request *request, u32 values[][CHUNK], u32 bytes)
{
    for (size_t word = 0; word < words_for(bytes * 8); word++)
        store_masked(request->rows[word], values[word], request->mask);
}

LANE_INLINE u16 half_at(const u8 *bytes)
{
    u16 half;
    memcpy(&half, bytes, sizeof half);
    return half;
}

LANE_INLINE void load_line(const Request *request, const u8 *from, u32 bytes)
{
    u32 values[QUAD][CHUNK];

    if (bytes == 1) {
        EACH_LANE(lane)
            values[0][lane] = from[lane];
    } else if (bytes == sizeof(u16)) {
        EACH_LANE(lane)
            values[0][lane] = half_at(from + lane * sizeof(u16));
    } else if (bytes == sizeof(u32)) {
        EACH_STRIP(at)
            strip_copy(values[0] + at, from + at * sizeof(u32));
    } else {
        rows_from_line(values, from, bytes / sizeof(u32));
    }
    write_results(request, values, bytes);
}

LANE_INLINE void load_in_line(const Request *request, Reach reach, u32 bytes)
{
    const u8 *from = reach.bytes + (request->low[0] + reach.shift);

    load_line(request, from, bytes);
    prefetch_ahead(from, bytes);
}

LANE_INLINE void collect_data(const Request *request, u32 bytes, void *values)
{
    line_from_rows(values, (const u32 *const *)request->rows, words_for(bytes * 8));
}

/* Of all lanes. */
LANE_INLINE void store_line(const Request *request, u8 *to, u32 bytes)
{
    u32 values[CHUNK];

    collect_data(request, bytes, bytes < sizeof(u32) ? (u8 *)values : to);
    for (size_t lane = 0; bytes < sizeof(u32) && lane < CHUNK; lane++) {
        const u16 half = (u16)values[lane];
        if (bytes == 1)
            to[lane] = (u8)half;
        else
            memcpy(to + lane * bytes, &half, sizeof half);
    }
}

LANE_INLINE void store_in_line(const Request *request, Reach reach, u32 bytes, PendingStore *pending)
{
    const u32 offset = request->low[0] + reach.shift;

    prefetch_ahead(reach.bytes + offset, bytes);
    if (pending) {
        pending->offsets[0] = offset;
        pending->size = CHUNK * bytes;
        pending->line = (u8 *)pending->values;
    }
    store_line(request, pending ? pending->line : reach.bytes + offset, bytes);
}

/* An idle lane gets the lowest offset in reach. False if a lane that is on is out of reach. */
LANE_INLINE bool find_offsets(const Request *request, Reach reach, u32 *offsets)
{
    const u32 spare = reach.least + reach.shift;
    u32 astray[CHUNK], on[CHUNK];

    EACH_STRIP(at)
        strip_of_mask(on + at, &request->mask, at);
    EACH_LANE(lane) {
        const u32 offset = request->low[lane] + reach.shift;
        astray[lane] = request->low[lane] - reach.least > reach.span;
        offsets[lane] = on[lane] ? offset : spare;
    }
    find_other_highs(request, reach.high, astray);
    return !(nonzero_lanes(astray) & request->mask);
}

LANE_INLINE bool load_scattered(const Request *request, Reach reach, u32 bytes)
{
    u32 offsets[CHUNK], values[QUAD][CHUNK];

    if (!find_offsets(request, reach, offsets))
        return false;
    if (bytes > sizeof(u32)) {
        gather_quads(values, reach.bytes, offsets, bytes);
    } else {
        gather_words(values[0], reach.bytes, offsets);
        EACH_LANE(lane)
            values[0][lane] &= kept_bits(bytes);
    }
    write_results(request, values, bytes);
    return true;
}

LANE_INLINE bool store_scattered(const Request *request, Reach reach, u32 bytes, PendingStore *pending)
{
    PendingStore at_once, *store = pending ?: &at_once;

    if (!find_offsets(request, reach, store->offsets))
        return false;
    collect_data(request, bytes, store->values);
    store->size = bytes;
    if (!pending) {
        store_lanes(reach.bytes, at_once.offsets, at_once.values, request->mask, bytes);
        return true;
    }
    /* The journal would wait for each line in turn. */
#pragma GCC unroll 8
    EACH_LANE(lane)
        __builtin_prefetch(reach.bytes + pending->offsets[lane], 1, 2);
    return true;
}

LANE_INLINE bool load_chunk(const Request *request, Reach reach, u32 bytes)
{
    if (!is_in_line(request, reach, bytes))
        return load_if_nearby(request, reach, bytes) || load_scattered(request, reach, bytes);
    load_in_line(request, reach, bytes);
    return true;
}

/* A store that is given room in a journal goes there instead. */
LANE_INLINE bool store_chunk(const Request *request, Reach reach, u32 bytes, PendingStore *pending)
{
    if (request->mask != ~0U || !is_in_line(request, reach, bytes))
        return store_scattered(request, reach, bytes, pending);
    store_in_line(request, reach, bytes, pending);
    return true;
}
