#include "sim/exec/gang.h"

enum {
    GANG_LANES = 256,  /* more would push the rows that are in use out of the host's first cache */
    PATIENCE = 1 << 16 /* in steps */
};

u32 gang_size(const Program *program)
{
    /* The host has one rounding mode for all. */
    EACH(step, program->steps)
        if (step->kind == STEP_ROUNDING)
            return 1;
    return GANG_LANES / program->lanes;
}

/* Those that can go on, in order. */
typedef struct {
    Wave *at[GANG_LANES / (MAX_LANES / 2)];
    u32 count;
    Wave *failed;
} Runnable;

/* Waves after one that has failed no longer matter. */
static void drop_stopped(Runnable *waves)
{
    u32 kept = 0;

    for (u32 i = 0; i < waves->count; i++) {
        Wave *wave = waves->at[i];
        if (wave->status > WAVE_AT_BARRIER) {
            waves->failed = wave;
            break;
        }
        waves->at[kept] = wave;
        kept += wave->status == WAVE_RUNNING;
    }
    waves->count = kept;
}

static const Step *earliest_step(const Runnable *waves)
{
    const Step *earliest = waves->at[0]->at;

    for (u32 i = 1; i < waves->count; i++)
        earliest = MIN(earliest, waves->at[i]->at);
    return earliest;
}

/* Makes partners of the waves at a step, and returns the first. `meeting` is lowered to where any other waits. */
static Wave *link_partners(const Runnable *waves, const Step *step, const Step **meeting)
{
    Wave *first = NULL;

    for (u32 i = waves->count; i--;) {
        Wave *wave = waves->at[i];
        wave->partner = first;
        first = wave->at == step ? wave : first;
        *meeting = wave->at > step ? MIN(*meeting, wave->at) : *meeting;
    }
    return first;
}

/* Until they part, stop or come to the meeting. False if that takes too long. */
static bool run_together(Wave *first, const Step *meeting)
{
    const Step *step = first->at;
    u32 patience = PATIENCE;

#pragma GCC unroll 4
    do
        step = step_run(first, step);
    while (step && step < meeting && --patience);
    if (step)
        EACH_PARTNER(wave, first)
            wave->at = step;
    return patience;
}

static Wave *run_one_by_one(Wave *const *waves, u32 count)
{
    for (u32 i = 0; i < count; i++) {
        waves[i]->partner = NULL;
        waves[i]->is_in_gang = false;
        if (waves[i]->status != WAVE_ENDED && wave_run(waves[i]) > WAVE_AT_BARRIER)
            return waves[i];
    }
    return NULL;
}

/* Those that are behind go first, which brings them together again. But they may be waiting for an earlier wave, so
 * once that has kept it waiting long, it leads. From an atomic on, they go one by one, which fixes the order. */
static Wave *run_to_barrier(Runnable *waves, const Executable *executable)
{
    const Step *end = &executable->steps.at[executable->steps.count].step;
    bool first_leads = false;

    for (drop_stopped(waves); waves->count; drop_stopped(waves)) {
        const Step *meeting = end;
        Wave *first = link_partners(waves, first_leads ? waves->at[0]->at : earliest_step(waves), &meeting);
        if (first->at->kind == STEP_MEMORY && first->at->access->atomic)
            return run_one_by_one(waves->at, waves->count) ?: waves->failed;
        if (!run_together(first, meeting) && first != waves->at[0])
            first_leads = true;
    }
    return waves->failed;
}

static Wave *run_gang(Wave *const *waves, u32 count)
{
    Runnable gang;

    if (count == 1)
        return run_one_by_one(waves, count);
    gang.count = count;
    gang.failed = NULL;
    for (u32 i = 0; i < count; i++) {
        gang.at[i] = waves[i];
        waves[i]->is_in_gang = true;
        if (waves[i]->status == WAVE_AT_BARRIER)
            waves[i]->status = WAVE_RUNNING;
    }
    return run_to_barrier(&gang, waves[0]->executable);
}

Wave *gangs_run(Wave *const *waves, u32 count, u32 size)
{
    /* A wave that has ended no longer takes part in barriers, as on the hardware. */
    for (bool waiting = true; waiting;) {
        for (u32 first = 0; first < count; first += size) {
            Wave *failed = run_gang(waves + first, MIN(size, count - first));
            if (failed)
                return failed;
        }
        waiting = false;
        for (u32 i = 0; i < count; i++)
            waiting |= waves[i]->status == WAVE_AT_BARRIER;
    }
    return NULL;
}
