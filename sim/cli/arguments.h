/* Builds a launch from --grid, --block, --arg and --set, and writes its buffers back. */
#pragma once

#include "sim/cli/cli.h"
#include "sim/exec/grid.h"

typedef struct {
    Arena arena;
    Grid grid;
    Strings inputs;  /* files that no output may replace */
    Strings outputs; /* for each buffer, or NULL */
} Launch;

/* Both report their own failures. */
bool launch_prepare(Launch *launch, const Options *options, const Function *function);
bool launch_write_outputs(const Launch *launch, const Options *options);
void launch_free(Launch *launch);
