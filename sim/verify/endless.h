/* Notices that a wave has come back to a state that it was in, and so will never end. The wave is then put forward by
 * whole periods, and meets its limit with the counts and the work that it would have had. */
#pragma once

#include "sim/exec/coverage.h"
#include "sim/verify/side.h"

typedef struct Vigil Vigil;

/* NULL where the program has no loop, or calls outside the file. `coverage` observes the side. */
Vigil *vigil_new(Side *side, Coverage *coverage);
/* For a side that has been started, and that nobody follows. */
void vigil_start(Vigil *vigil);
/* As Host.extend. */
bool vigil_extend(Vigil *vigil, Wave *wave, const Step *jump, const Step *target);
