/* Which lanes of an access lie in one buffer, or in LDS. */
#pragma once

#include "sim/exec/journal.h"
#include "sim/exec/rows/request.h"

/* A lane with this high word, whose low word is at most `span` above `least`, is wholly in the region, at that word
 * plus `shift`. */
typedef struct {
    u8 *bytes;
    u32 high, shift, least, span;
    u32 pitch; /* from one workgroup's bytes to the next, where each has its own */
    u32 region;
    Journal *journal; /* that must hear of the access */
} Reach;

LANE_INLINE bool reach_lds(const Wave *wave, Lead lead, u32 bytes, Reach *reach)
{
    *reach = (Reach){wave->lds.bytes, lead.high, (u32)lead.base, -(u32)lead.base, (u32)wave->lds.size - bytes,
                     wave->lds_pitch};
    return wave->lds.size >= bytes;
}

LANE_INLINE bool find_reach(const Wave *wave, const Access *access, Lead lead, u32 bytes, bool stores, Reach *reach)
{
    if (access->space == MEMORY_LDS)
        return reach_lds(wave, lead, bytes, reach);

    const u64 address = lead.base + (lead.low | (u64)lead.high << 32);
    const u32 index = (u32)(address >> 32) - REGION_FIRST, offset = (u32)address;
    if (index >= wave->region_count)
        return is_in_aperture(access, lead, APERTURE_SHARED) && reach_lds(wave, lead, bytes, reach);

    const Region region = wave->regions[index];
    const u64 room = MIN(region.size, UINT32_MAX) - offset - bytes;
    const u32 below = MIN(lead.low, offset), span = below + (u32)MIN(room, ~lead.low);
    *reach = (Reach){region.bytes, lead.high, offset - lead.low, lead.low - below, span, .region = index};
    if ((i64)room < 0 || !wave->journal)
        return (i64)room >= 0;
    if (stores || journal_is_in_place(wave->journal, index))
        reach->journal = wave->journal;
    return journal_allows(wave->journal, index, stores);
}

LANE_INLINE Reach reach_of_member(const Wave *wave, Reach reach, size_t member)
{
    reach.bytes += wave->group_of[member] * reach.pitch;
    return reach;
}
