/* PHIs, as moves on the edges into their block. */
#pragma once

#include "sim/lower/lower.h"

/* Hands values to the PHIs of the block's successors: those that a terminator defines, or all the others. */
void feed_phis(Lower *l, bool from_terminators);
void take_phis(Lower *l, const Block *block);
