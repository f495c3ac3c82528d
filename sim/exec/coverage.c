#include "sim/exec/coverage.h"

/* A run may start just past the last instruction. */
Coverage coverage_new(Arena *arena, const Program *program)
{
    return (Coverage){program, NEW(arena, u32, program->sources.count + 2)};
}

static void note_run(void *context, const Wave *wave, u32 first, u32 end)
{
    const Coverage *coverage = context;

    (void)wave;
    coverage->run_ends[first] = MAX(coverage->run_ends[first], end);
}

Observer coverage_observer(Coverage *coverage) { return (Observer){coverage, .run = note_run}; }

u32 coverage_count(const Coverage *coverage)
{
    u32 count = 0, end = 0;

    for (u32 serial = 1; serial < coverage->program->own_sources; serial++) {
        end = MAX(end, coverage->run_ends[serial]);
        count += serial < end;
    }
    return count;
}
