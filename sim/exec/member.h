/* Copies a member's part of a register out of its gang or into it. The words outside are in the order of the lanes. */
#pragma once

#include "sim/exec/wave.h"

static inline void member_read(Wave *wave, Place place, size_t member, u32 *words)
{
    if (!place.is_row) {
        *words = wave_slot(wave, place.slot)[member];
        return;
    }
    for (u32 lane = 0; lane < wave->lanes; lane += CHUNK)
        memcpy(words + lane, member_lane(wave, place.slot, member, lane), CHUNK * sizeof *words);
}

static inline void member_write(Wave *wave, Place place, size_t member, const u32 *words)
{
    if (!place.is_row) {
        wave_slot(wave, place.slot)[member] = *words;
        return;
    }
    for (u32 lane = 0; lane < wave->lanes; lane += CHUNK)
        memcpy(member_lane(wave, place.slot, member, lane), words + lane, CHUNK * sizeof *words);
}
