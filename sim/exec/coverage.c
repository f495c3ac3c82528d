#include "sim/exec/coverage.h"

#include "sim/exec/wave.h"

/* As measured in trials, whose memory is a table. */
enum { ACCESS_WORK = 24, WORD_WORK = 48, PRODUCTS_PER_WORK = 4, EVENT_WORK = 4 };

static u64 work_of(const Step *step)
{
    switch (step->kind) {
    case STEP_MEMORY:
        return ACCESS_WORK + (step->is_scalar ? 1 : WORD_WORK) * words_for(step->access->bytes * 8);
    case STEP_BLOCK_MOVE:
        return ACCESS_WORK + WORD_WORK * MAX_LANES;
    case STEP_MATRIX: {
        const Operation *row = step->product->row;
        return (u64)row->size * row->size * row->depth * row->blocks / PRODUCTS_PER_WORK;
    }
    case STEP_EVENT:
        return (u64)EVENT_WORK * step->event->words.count;
    case STEP_BROADCAST: /* to recycle a row is to do later what a trial's start does for nothing */
        return step->src[0][0] != SLOT_UNDEF;
    default:
        return !step_has(step, STEP_IS_OPTIONAL) && !step_applies(step, LANE_mov);
    }
}

/* A run may start just past the last instruction. */
Coverage coverage_new(Arena *arena, const Program *program)
{
    const u32 count = program->sources.count + 2;
    const Coverage coverage = {program, {NEW(arena, u32, count), NEW(arena, u32, count)}, NEW(arena, u64, count)};

    EACH_STEP(step, program->steps)
        coverage.work_before[step->serial + 1] += work_of(step);
    for (u32 serial = 1; serial < count; serial++)
        coverage.work_before[serial] += coverage.work_before[serial - 1] + 1;
    return coverage;
}

/* EXEC stays as it is now until the next run ends. */
static void note_exec(void *context, const Wave *wave)
{
    Coverage *coverage = context;
    const u64 bit = 1ULL << wave->index % 64;

    coverage->waves_with_lanes = wave_exec(wave) ? coverage->waves_with_lanes | bit : coverage->waves_with_lanes & ~bit;
}

static void note_run(void *context, const Wave *wave, u32 first, u32 end)
{
    Coverage *coverage = context;
    u32 *longest = &coverage->run_ends[coverage->waves_with_lanes >> wave->index % 64 & 1][first];

    *longest = MAX(*longest, end);
    coverage->work += coverage->work_before[MAX(first, end)] - coverage->work_before[first];
    note_exec(coverage, wave);
}

Observer coverage_observer(Coverage *coverage) { return (Observer){coverage, note_exec, .run = note_run}; }

u32 coverage_count(const Coverage *coverage)
{
    u32 count = 0, end = 0;

    for (u32 serial = 1; serial < coverage->program->own_sources; serial++) {
        end = MAX(end, MAX(coverage->run_ends[false][serial], coverage->run_ends[true][serial]));
        count += serial < end;
    }
    return count;
}

const bool *coverage_acted(Arena *arena, const Coverage *coverage)
{
    const Program *program = coverage->program;
    bool *acted = NEW(arena, bool, program->own_sources), *is_masked = NEW(arena, bool, program->sources.count + 1);
    u32 ends[2] = {0};

    EACH_STEP(step, program->steps)
        is_masked[step->serial] |= step->mask == SLOT_EXEC || step->kind == STEP_PACK;
    for (u32 serial = 1; serial < program->own_sources; serial++) {
        for (u32 has_lanes = 0; has_lanes < 2; has_lanes++)
            ends[has_lanes] = MAX(ends[has_lanes], coverage->run_ends[has_lanes][serial]);
        acted[serial] = serial < ends[true] || (serial < ends[false] && !is_masked[serial]);
    }
    return acted;
}
