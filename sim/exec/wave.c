#include "sim/exec/wave.h"

Wave *wave_new(const Executable *executable)
{
    static const Observers none;
    const Program *program = executable->program;
    Arena arena = {0};
    Wave *wave =
        arena_alloc_aligned(&arena, sizeof *wave + (program->slot_count + MAX_LANES) * sizeof(u32), _Alignof(Wave));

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

void wave_restart(Wave *wave)
{
    wave->status = WAVE_RUNNING;
    wave->at = &wave->executable->steps.at->step;
    wave->steps = wave->barriers = 0;
    wave->entered = 1;
    wave->calls.count = wave->saved.count = 0;
    if (wave->program->clock_reads)
        memset(&wave->file[wave->program->clock_reads], 0, wave->lanes * sizeof *wave->file);
    NOTIFY(wave->observers, start, wave);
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

Wave *workgroup_run(Wave *const *waves, u32 count)
{
    /* A wave that has ended no longer takes part in barriers, as on the hardware. */
    for (bool waiting = true; waiting;) {
        waiting = false;
        for (u32 i = 0; i < count; i++) {
            if (waves[i]->status == WAVE_ENDED)
                continue;
            if (wave_run(waves[i]) > WAVE_AT_BARRIER)
                return waves[i];
            waiting |= waves[i]->status == WAVE_AT_BARRIER;
        }
    }
    return NULL;
}

const Step *wave_stop(Wave *wave, const Step *step, WaveStatus status, const char *why, u64 lanes)
{
    wave_close_run(wave, step, step->serial + 1, true);
    wave->status = status;
    wave->at = step;
    wave->why = why;
    wave->excuse = EXCUSE_none;
    wave->faulty_lanes = lanes;
    return NULL;
}

const Step *wave_undefined(Wave *wave, const Step *step, ExcuseId excuse, u64 lanes)
{
    wave_stop(wave, step, WAVE_UNDEFINED, excuse_of(excuse)->text, lanes);
    wave->excuse = excuse;
    return NULL;
}
