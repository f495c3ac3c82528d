/* Orders the blocks of a generic function so that lanes which part at a branch meet again as early as they can:
 * reverse post-order, each loop kept together, and after it a turn for the lanes that go round again. */
#pragma once

#include "sim/lower/lower.h"

void schedule_blocks(Lower *l, Routine *routine);
