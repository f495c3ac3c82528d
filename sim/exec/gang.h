/* A gang is a few waves that take each step together for as long as they go the same way. Finding and starting a
 * handler costs more than most steps do, and a gang pays for it once. */
#pragma once

#include "sim/exec/wave.h"

/* How many waves of this program should run together. */
u32 gang_size(const Program *program);
/* Runs waves in turn, `size` at a time, until all have ended, and returns one that stopped otherwise, or NULL. They may
 * be of several workgroups, which then pass their barriers together. */
Wave *gangs_run(Wave *const *waves, u32 count, u32 size);

static inline Wave *workgroup_run(Wave *const *waves, u32 count) { return gangs_run(waves, count, 1); }
