#include "sim/exec/image.h"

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

void copy_to_member(Wave *wave, u32 member, const Wave *from, Places places)
{
    EACH(place, places) {
        if (!place->is_row)
            wave_slot(wave, place->slot)[member] = from->file[place->slot];
        for (u32 lane = 0; place->is_row && lane < wave->lanes; lane += CHUNK)
            memcpy(member_lane(wave, place->slot, member, lane), from->file + place->slot + lane, CHUNK * sizeof(u32));
    }
}

static void add_part(Arena *arena, WaveImage *image, const Wave *wave, const u32 *words, size_t count)
{
    const size_t bytes = count * sizeof *words;
    u32 *kept = arena_alloc_aligned(arena, bytes, 64);

    PUSH(arena, *image, {(size_t)(words - wave->file), bytes, memcpy(kept, words, bytes)});
}

WaveImage image_of(Arena *arena, Wave *wave, u32 members, Places places)
{
    WaveImage image = {0};

    EACH(place, places) {
        if (!place->is_row)
            add_part(arena, &image, wave, wave_slot(wave, place->slot), 1U << wave->spread);
        for (u32 lane = 0; place->is_row && lane < wave->lanes; lane += CHUNK)
            add_part(arena, &image, wave, member_lane(wave, place->slot, 0, lane), members * CHUNK);
    }
    return image;
}
