/* A launch that the user gives: its sizes, arguments and registers, and the buffers that they name. */
#pragma once

#include "sim/exec/grid.h"

/* As the options of those names spell it. The sizes may be NULL. */
typedef struct {
    const char *grid, *block;
    Strings arguments, settings;
    u64 lds_bytes, step_limit;
} LaunchOptions;

enum { DEFAULT_STEP_LIMIT = 1000000000 };

/* A number, or the address of a buffer. */
typedef struct {
    const char *spec, *recorded; /* as given, and as flags have it */
    u64 value;
    u32 bytes;
} ArgumentValue;

/* Either may be NULL. */
typedef struct {
    const char *input, *output;
} BufferFiles;

typedef struct {
    Arena arena;
    const char *error;
    const char *flags; /* as results record it, without the paths of outputs */
    Grid grid;         /* lacks what depends on the function */
    bool has_block;
    VEC(ArgumentValue) arguments;
    VEC(BufferFiles) files; /* for each buffer */
    Strings buffer_names;   /* likewise */
    const char *longest_list;
    u32 longest_list_lanes; /* among the values for registers */
} Launch;

/* Reads the files too. With false, `error` says why. Free it either way. */
bool launch_read(Launch *launch, const LaunchOptions *options);
/* Why a workgroup cannot have so much, or NULL. */
const char *lds_misfit(Arena *arena, const Function *function, u32 dynamic_lds);
/* The launch of this function, on the launch's own buffers. Returns why the two do not fit, or NULL. */
const char *launch_grid(Arena *arena, const Launch *launch, const Function *function, Grid *grid);
void launch_free(Launch *launch);
