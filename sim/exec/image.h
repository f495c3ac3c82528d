/* What a launch sets in a wave differs from one workgroup to the next only in the workgroup's ids. An image keeps the
 * rest, so that starting a short wave costs no more than a few of its steps. */
#pragma once

#include "sim/exec/launch.h"

typedef VEC(Place) Places;

/* For a wave alone, or for a gang's. */
typedef VEC(struct ImagePart {
    size_t at; /* in the file */
    size_t count;
    const u32 *values;
}) WaveImage;

/* Those that start_wave sets. */
Places places_of_start(Arena *arena, const Program *program, const Bindings *bindings);
/* Less the registers that no instruction writes, which need be set only once. */
Places places_that_change(Arena *arena, const Program *program, Places places);
/* Gives a member of a gang, or a wave alone as member 0, what `from` holds at these places. */
void copy_to_member(Wave *wave, u32 member, const Wave *from, Places places);
/* Keeps what the first `members` now hold at these places. */
WaveImage image_of(Arena *arena, Wave *wave, u32 members, Places places);

static inline void image_restore(const WaveImage *image, Wave *wave)
{
    EACH(part, *image)
        memcpy(wave->file + part->at, part->values, part->count * sizeof(u32));
}
