/* Loads and stores whose addresses one test serves for all chunks of a gang. */
#pragma once

#include "sim/exec/rows/gang_line.h"

/* For members that come in fours. */
#define EACH_QUAD_CHUNK(request, wave, first, bytes, ...) \
    EACH_BIT(start, (wave)->quads) { \
        const Request of_quad = request_at(first, start, ~0U, bytes); \
        _Pragma("GCC unroll 4") for (size_t index = 0; index < QUAD; index++) \
        { \
            const Request request = request_at(of_quad, index, ~0U, bytes); \
            __VA_ARGS__; \
        } \
    }

/* Whether each lane's address is `stride` past that of the one before, within each chunk. */
LANE_INLINE bool are_all_spaced(const Wave *wave, Request first, Reach reach, u32 stride)
{
    u32 astray[STRIP] = {0}, highest[STRIP] = {0};

    EACH_QUAD_CHUNK(request, wave, first, 0, {
        find_out_of_line(&request, reach, request.low[0], stride, astray);
        EACH_STRIP_LANE(lane)
            highest[lane] = MAX(highest[lane], request.low[lane] - reach.least);
    })
    return !strip_has_nonzero(astray) && highest[0] + (u64)(CHUNK - 1) * stride <= reach.span;
}

/* Whether all lanes are on and have one base, and the first is within a reach. */
LANE_INLINE bool find_common_reach(Wave *wave, const Step *step, Request first, u32 bytes, bool stores, Reach *reach)
{
    const Access *access = step->access;
    const size_t leader = (size_t)__builtin_ctz(wave->members);
    const Request leading = request_at(first, leader, ~0U, 0);

    return fills_chunks(wave, step) && shares_value(wave, access->base) &&
           find_reach(wave, access, lead_of(wave, access, &leading, leader), bytes, stores, reach);
}

/* 0 unless the members come in fours, and the first chunk's ends agree with its first two lanes. */
LANE_INLINE u32 likely_stride(const Wave *wave, Request first)
{
    const u32 *low = request_at(first, (size_t)__builtin_ctz(wave->members), ~0U, 0).low, stride = low[1] - low[0];

    return wave->quads && low[CHUNK - 1] - low[0] == (CHUNK - 1) * stride ? stride : 0;
}

LANE_INLINE void move_in_line(Request request, Reach reach, u32 bytes, bool stores)
{
    if (stores)
        store_in_line(&request, reach, bytes, NULL);
    else
        load_in_line(&request, reach, bytes);
}

/* The commonest access of a gang, with one test for all its chunks. False if it is not of that kind. */
LANE_INLINE bool move_all_in_line(Wave *wave, const Step *step, u32 bytes, bool stores)
{
    const size_t width = 1U << wave->spread, count = wave->lanes / CHUNK * width;
    const Request first = request_of(wave, step->access, bytes, stores);
    Reach reach = {0};

    if (likely_stride(wave, first) != bytes || !find_common_reach(wave, step, first, bytes, stores, &reach))
        return false;
    if (reach.journal)
        return move_line_by_journal(wave, first, reach, bytes, stores);
    if (!are_all_spaced(wave, first, reach, bytes))
        return false;
    /* Stores to one place go in the order of the waves, which that of the chunks is only where each wave has one. */
    if (!reach.pitch && (!stores || wave->lanes == CHUNK)) {
        EACH_QUAD_CHUNK(request, wave, first, bytes, move_in_line(request, reach, bytes, stores))
        return true;
    }
    EACH_BIT(member, wave->members)
        for (size_t index = member; index < count; index += width)
            move_in_line(request_at(first, index, ~0U, bytes), reach_of_member(wave, reach, member), bytes, stores);
    return true;
}

/* Likewise for stores to the fields of an array of structures, where they wait in a journal. */
LANE_INLINE bool defer_all_spaced(Wave *wave, const Step *step, u32 bytes)
{
    enum { WIDEST_STRUCTURE = 512 };
    const size_t width = 1U << wave->spread, count = wave->lanes / CHUNK * width;
    const Request first = request_of(wave, step->access, bytes, true);
    const u32 stride = wave->journal ? likely_stride(wave, first) : 0;
    Reach reach = {0};

    if (stride <= bytes || stride > WIDEST_STRUCTURE || !find_common_reach(wave, step, first, bytes, true, &reach) ||
        !reach.journal || journal_is_in_place(reach.journal, reach.region) ||
        !journal_has_room_for_gang(reach.journal) || !are_all_spaced(wave, first, reach, stride))
        return false;
    EACH_BIT(member, wave->members) {
        for (size_t index = member; index < count; index += width) {
            const Request request = request_at(first, index, ~0U, bytes);
            PendingStore *pending = journal_room(reach.journal);
            pending->bytes = reach.bytes;
            pending->mask = ~0U;
            pending->size = bytes;
            pending->stride = stride;
            pending->offsets[0] = request.low[0] + reach.shift;
            collect_data(&request, bytes, pending->values);
            journal_defer(reach.journal, wave->group_of[member]);
        }
    }
    return true;
}
