/* One thread's part in a launch: its waves or gangs, on which it runs a few workgroups at a time. */
#pragma once

#include "sim/exec/grid.h"
#include "sim/exec/image.h"

/* What the workers of a launch share. */
typedef struct {
    const Program *program;
    const Grid *grid;
    Executable *executable;
    Memory memory;
    Region *regions;
    u32 region_count;
    KernargLayout layout;
    u32 waves_per_group, groups_at_once;
    bool has_gangs;
} Dispatch;

/* They gain little by sharing a gang, and so stop once its journal costs much. */
static inline bool has_large_groups(const Dispatch *dispatch)
{
    enum { SMALL_GROUP_LANES = 128 };
    return dispatch->waves_per_group * dispatch->program->lanes > SMALL_GROUP_LANES;
}

typedef struct Worker Worker;

Worker *worker_new(Dispatch *dispatch);
void worker_free(Worker *worker);
/* Runs up to `groups_at_once` workgroups. Returns the first wave to stop short of its end, or NULL. */
const Wave *worker_run(Worker *worker, u64 first, u32 count);
/* Of the workgroups that have ended. */
u64 worker_instructions(const Worker *worker);
