#include "sim/exec/image.h"

#include <stdlib.h>

#include "sim/exec/member.h"

Places places_of_start(Arena *arena, const Program *program, const Bindings *bindings)
{
    const Place others[] = {stack_pointer_at_start(program),
                            program->units[UNIT_MODE],
                            program->assembly_runs[0],
                            program->assembly_runs[1],
                            {SLOT_EXEC},
                            {SLOT_EXEC + 1}};
    Places places = {0};

    EACH(binding, *bindings)
        if (!binding->shares_word)
            PUSH(arena, places, binding->place);
    for (u32 i = 0; i < COUNT(others); i++)
        if (others[i].slot)
            PUSH(arena, places, others[i]);
    return places;
}

static bool is_never_written(const Program *program, Place place)
{
    for (u32 unit = 0; unit < UNIT_COUNT; unit++)
        if (program->units[unit].slot == place.slot)
            return !bit_test(program->written_units, unit) && !phys_covers(phys_reg(UNIT_EXEC, 64), unit);
    return false;
}

Places places_that_change(Arena *arena, const Program *program, Places places)
{
    Places changing = {0};

    EACH(place, places)
        if (!is_never_written(program, *place))
            PUSH(arena, changing, *place);
    return changing;
}

void copy_to_member(Wave *wave, u32 member, const Wave *from, Places places)
{
    EACH(place, places)
        member_write(wave, *place, member, from->file + place->slot);
}

static int by_place_in_file(const void *a, const void *b)
{
    const size_t first = ((const struct ImagePart *)a)->at, second = ((const struct ImagePart *)b)->at;
    return (first > second) - (first < second);
}

/* Neighbours are copied as one. */
static void join_parts(WaveImage *image)
{
    u32 kept = 0;

    if (image->count)
        qsort(image->at, image->count, sizeof *image->at, by_place_in_file);
    EACH(part, *image) {
        struct ImagePart *last = kept ? &image->at[kept - 1] : NULL;
        if (last && part->at <= last->at + last->count)
            last->count = MAX(last->count, part->at + part->count - last->at);
        else
            image->at[kept++] = *part;
    }
    image->count = kept;
}

WaveImage image_of(Arena *arena, Wave *wave, u32 members, Places places)
{
    WaveImage image = {0};

    EACH(place, places) {
        if (!place->is_row)
            PUSH(arena, image, {(size_t)(wave_slot(wave, place->slot) - wave->file), 1U << wave->spread});
        for (u32 lane = 0; place->is_row && lane < wave->lanes; lane += CHUNK)
            PUSH(arena, image, {(size_t)(member_lane(wave, place->slot, 0, lane) - wave->file), members * CHUNK});
    }
    join_parts(&image);
    EACH(part, image) {
        const size_t bytes = part->count * sizeof(u32);
        part->values = memcpy(arena_alloc_aligned(arena, bytes, CACHE_LINE), wave->file + part->at, bytes);
    }
    return image;
}
