#include "sim/exec/wave.h"

Wave *wave_new(const Executable *executable) { return wave_new_partner(executable, 0); }

Wave *wave_new_partner(const Executable *executable, u32 place)
{
    enum { PAGE = 4096, STAGGER = 9 * 64 };
    static const Observers none;
    const Program *program = executable->program;
    Arena arena = {0};
    const size_t offset = (size_t)place * STAGGER % PAGE;
    const size_t size = sizeof(Wave) + (program->slot_count + MAX_LANES) * sizeof(u32);
    Wave *wave = (Wave *)((u8 *)arena_alloc_aligned(&arena, offset + size, place ? PAGE : _Alignof(Wave)) + offset);

    wave->arena = arena;
    wave->program = program;
    wave->lanes = program->lanes;
    wave->all_lanes = low_bits(program->lanes);
    wave->executable = executable;
    wave->observers = &none;
    wave->step_limit = wave->longest_move = wave->address_mask = UINT64_MAX;
    wave->file[SLOT_ALL] = wave->file[SLOT_ALL + 1] = ~0U;
    EACH(preset, program->presets)
        wave->file[preset->slot] = preset->value;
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
            step = wave->host.step(wave->host.context, wave, step);
            /* Each copy of the call has its own place in the host's branch predictor. */
#pragma GCC unroll 4
    while (step)
        step = step_run(wave, step);
    return wave->status;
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
