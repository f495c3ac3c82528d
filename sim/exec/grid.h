/* Runs a grid of workgroups on real buffers. */
#pragma once

#include "sim/exec/launch.h"

typedef struct {
    u32 unit;
    u32 values[MAX_LANES];
} Setting;

/* Stands in for workgroup_run, for a timing model that interleaves several workgroups. */
typedef Wave *GroupRunner(void *context, Wave *const *waves, u32 waves_per_group, u32 groups);

typedef struct {
    Geometry geometry;
    const u8 *arguments; /* the explicit ones */
    u32 argument_bytes;
    VEC(Region) buffers; /* each with REGION_PADDING readable bytes after it, at buffer_address(index) */
    VEC(Setting) settings;
    u32 dynamic_lds, threads;
    u64 step_limit;                 /* for each wave */
    Host host;                      /* sees only the first wave */
    Observers observers;            /* with any, the launch runs on one thread */
    const struct RowHandlers *rows; /* NULL for the best that the host has */
    GroupRunner *runner;
    void *runner_context;
    u32 resident_groups; /* how many workgroups `runner` takes at once */
    bool may_interleave; /* waves in any order that the hardware could, rather than each as far as it can go */
    bool runs_one_group;
    u64 only_group;
} Grid;

/* Where a wave stopped short of its end. */
typedef struct {
    WaveStatus status;
    const char *why;
    Source source;
    u32 wave, lane; /* waves are numbered through all workgroups */
} GridStop;

typedef struct {
    u64 instructions;  /* of the workgroups that ended */
    const char *error; /* names the instruction, wave and lane */
    bool is_unsupported;
    GridStop stop; /* with an error */
} GridResult;

static inline u64 buffer_address(u32 index) { return (u64)(REGION_BUFFERS + index) << 32; }

GridResult grid_run(Arena *arena, const Program *program, const Grid *grid);
