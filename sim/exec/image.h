/* What a launch sets in a wave differs from one workgroup to the next only in the workgroup's ids. An image keeps the
 * rest, so that starting a short wave costs no more than a few of its steps. */
#pragma once

#include "sim/exec/launch.h"

typedef struct {
    VEC(struct ImageWord {
        u32 slot;
        u32 value;
    }) scalars;
    VEC(struct ImageRow {
        u32 slot;
        u32 values[MAX_LANES];
    }) rows;
} WaveImage;

/* Keeps what the wave now holds at a place, if it has that place. */
void image_add(Arena *arena, WaveImage *image, const Wave *wave, Place place);
/* Of a wave that start_wave has just started. */
WaveImage image_of_start(Arena *arena, const Wave *wave, const Bindings *bindings);

static inline void image_restore(const WaveImage *image, Wave *wave)
{
    const size_t half = sizeof image->rows.at->values / 2;

    EACH(word, image->scalars)
        wave->file[word->slot] = word->value;
    EACH(row, image->rows) {
        memcpy(wave->file + row->slot, row->values, half);
        if (wave->lanes == MAX_LANES)
            memcpy(wave->file + row->slot + MAX_LANES / 2, row->values + MAX_LANES / 2, half);
    }
}
