/* A virtual register that is not local starts undefined in every lane, and so has rows of its own. Once a program has
 * MANY_SLOTS, those of registers that are done with are made undefined again, and serve later ones. */
#pragma once

#include "sim/lower/lower.h"

/* For such a register. */
u32 new_lasting_slot(Lower *l, Shape shape);
/* No later instruction names the register that has them. `first_block` is where it was given them. */
void give_up_rows(Lower *l, const u32 *rows, u32 count, u32 first_block);
/* Before an instruction that no terminator of its block precedes. */
void recycle_rows(Lower *l);
