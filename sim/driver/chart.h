/* What the report draws of one version of a function, as JSON. Instructions are known by their positions, from 0.
 *
 *   points  [sgprs, vgprs, agprs, position] along the function, with each file's peak among them
 *   lines   [position, line] wherever an instruction's line does not follow the one before
 *   hot     [position, share of the cycles, chief stall] of the hottest
 *   fault   the position of the instruction that an alarm names, or null */
#pragma once

#include "sim/timing/profile.h"

/* `fault` may be NULL. */
const char *chart_json(Arena *arena, const Function *function, const Profile *profile, const Inst *fault);
