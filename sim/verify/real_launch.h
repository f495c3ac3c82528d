/* Decides whether two functions leave the same in the buffers of one real launch. */
#pragma once

#include "sim/exec/grid.h"
#include "sim/verify/tolerance.h"
#include "sim/verify/verify.h"

typedef struct {
    const Function *function;
    Grid grid;        /* both sides have the same buffers, which stay as they are */
    u64 instructions; /* set to how many it executed, if it ran to its end */
} LaunchSide;

typedef struct {
    LaunchSide before, after;
    Strings buffer_names;
    Tolerance tolerance;
    Owed owed;
} RealLaunch;

/* The judgement's text goes to `arena`. */
Judgement judge_real_launch(Arena *arena, RealLaunch *launch);
/* The same launch on buffers of its own, in the arena. */
Grid grid_on_copies(Arena *arena, const Grid *grid);
