/* The order in which blocks bring together again those that branch apart: a block comes after all that lead to it,
 * back edges aside, and what follows a loop comes after the whole loop. */
#pragma once

#include "isa/mir/mir.h"

typedef VEC(struct BlockTurn {
    u32 block;
    bool ends_loop; /* a header comes a second time, after the last block of its loop */
}) BlockOrder;

/* Of the reachable blocks. */
BlockOrder order_blocks(Arena *arena, const Function *function);
