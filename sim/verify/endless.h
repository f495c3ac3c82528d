/* Notices that a wave has come back to a state that it was in, and so will never end. The wave is then put forward by
 * whole periods, and meets its limit with the counts and the work that it would have had. */
#pragma once

#include "sim/exec/coverage.h"
#include "sim/inputs/flow.h"
#include "sim/verify/side.h"

typedef struct Vigil Vigil;

/* NULL where the program has no loop, or calls outside the file. `coverage` observes the side, and `flow` follows some
 * of its runs. */
Vigil *vigil_new(Side *side, Coverage *coverage, InputFlow *flow);
/* For a side that has been started. A run of several waves, or with another follower, is left alone. */
void vigil_start(Vigil *vigil);
/* As Host.extend. */
bool vigil_extend(Vigil *vigil, Wave *wave, const Step *jump, const Step *target);
