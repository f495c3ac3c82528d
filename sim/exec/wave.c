#include "sim/exec/wave.h"

Wave *wave_new_wide(const Executable *executable, u32 spread)
{
    static const Observers none;
    const Program *program = executable->program;
    const size_t words = ((size_t)program->slot_count << spread) + MAX_LANES;
    Arena arena = {0};
    Wave *wave = arena_alloc_aligned(&arena, sizeof(Wave) + words * sizeof(u32), _Alignof(Wave));

    wave->arena = arena;
    wave->program = program;
    wave->lanes = program->lanes;
    wave->all_lanes = low_bits(program->lanes);
    wave->executable = executable;
    wave->observers = &none;
    wave->step_limit = wave->longest_move = wave->address_mask = UINT64_MAX;
    wave->spread = wave->scratch_spread = spread;
    wave_select(wave, 1);
    return wave;
}

Wave *wave_new(const Executable *executable)
{
    Wave *wave = wave_new_wide(executable, 0);

    wave->file[SLOT_ALL] = wave->file[SLOT_ALL + 1] = ~0U;
    EACH(preset, executable->program->presets) {
        if (preset->by_lane)
            memcpy(wave->file + preset->place.slot, preset->by_lane, wave->lanes * sizeof(u32));
        else
            wave_fill(wave, preset->place, preset->value);
    }
    return wave;
}

void wave_free(Wave *wave)
{
    Arena arena = wave ? wave->arena : (Arena){0};
    arena_free(&arena);
}

WaveStatus wave_run(Wave *wave)
{
    const Step *step = wave->at;

    wave->status = WAVE_RUNNING;
    if (wave->host.step)
        while (step)
            step = step->kind == STEP_PAGED ? step_run(wave, step) : wave->host.step(wave->host.context, wave, step);
            /* Each copy of the call has its own place in the host's branch predictor. */
#pragma GCC unroll 4
    while (step)
        step = step_run(wave, step);
    return wave->status;
}

Wave *workgroup_run(Wave *const *waves, u32 count)
{
    /* A wave that has ended no longer takes part in barriers, as on the hardware. */
    for (bool any_waits = true; any_waits;) {
        any_waits = false;
        for (u32 i = 0; i < count; i++) {
            if (waves[i]->status != WAVE_ENDED && wave_run(waves[i]) > WAVE_AT_BARRIER)
                return waves[i];
            any_waits |= waves[i]->status == WAVE_AT_BARRIER;
        }
    }
    return NULL;
}

void wave_run_step(Wave *wave, const BoundStep *bound)
{
    if (wave->host.step)
        wave->host.step(wave->host.context, wave, &bound->step);
    else
        bound->run(wave, &bound->step);
}

const Step *wave_undefined(Wave *wave, const Step *step, ExcuseId excuse, u64 lanes)
{
    wave_stop(wave, step, WAVE_UNDEFINED, excuse_of(excuse)->text, lanes);
    wave->excuse = excuse;
    return NULL;
}
