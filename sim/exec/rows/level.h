/* The files of this folder are compiled once for each SIMD level. This is what they share. */
#pragma once

#include "sim/exec/handlers.h"
#include "sim/exec/rows.h"
#include "sim/exec/simd.h"

extern Handler *const FOR_THIS_LEVEL(lane_handlers)[], *const FOR_THIS_LEVEL(form_handlers)[];
Handler FOR_THIS_LEVEL(run_matrix), FOR_THIS_LEVEL(run_load_series);
Handler *FOR_THIS_LEVEL(mapped_access)(const Access *access);

/* 32 lanes of a wave. A mask's word for them is `index` on from its first, and `rows` finds them by a row's slot. */
typedef struct {
    u32 *file, *rows;
    size_t index;
} Chunk;

LANE_INLINE size_t last_chunk(const Wave *wave) { return wave->lanes / MAX_LANES; }

#define EACH_CHUNK(chunk, wave, last) \
    for (Chunk chunk = {(wave)->file, (wave)->file, 0}; chunk.index <= (last); chunk.index++, chunk.rows += CHUNK)

LANE_INLINE void write_packed(Wave *wave, const Step *step, const u32 *packed, size_t last)
{
    wave->file[step->dst[0]] = packed[0];
    if (last)
        wave->file[step->dst[1]] = packed[1];
}
