#include "sim/exec/image.h"

void image_add(Arena *arena, WaveImage *image, const Wave *wave, Place place)
{
    if (!place.slot)
        return;
    if (!place.is_row) {
        PUSH(arena, image->scalars, {place.slot, wave->file[place.slot]});
        return;
    }
    PUSH(arena, image->rows, {place.slot});
    memcpy(LAST(image->rows).values, wave->file + place.slot, wave->lanes * sizeof(u32));
}

WaveImage image_of_start(Arena *arena, const Wave *wave, const Bindings *bindings)
{
    const Program *program = wave->program;
    const Place others[] = {stack_pointer_at_start(program), program->units[UNIT_MODE], program->assembly_runs[0],
                            program->assembly_runs[1],       program->units[UNIT_EXEC], program->units[UNIT_EXEC + 1]};
    WaveImage image = {0};

    EACH(binding, *bindings)
        if (!binding->shares_word)
            image_add(arena, &image, wave, binding->place);
    for (u32 i = 0; i < COUNT(others); i++)
        image_add(arena, &image, wave, others[i]);
    return image;
}
