/* llc requires that all the writes of a virtual register are connected through its uses. */
#pragma once

#include "isa/mir/mir.h"

/* Gives each unconnected set of writes and reads a register of its own. For the one-word registers from `first_vreg`
 * on.
 */
void split_webs(Function *function, u32 first_vreg);
