#include "sim/lower/control/schedule.h"

#include "isa/mir/block_order.h"
#include "sim/lower/build/emit.h"

void schedule_blocks(Lower *l, Routine *routine)
{
    const u32 count = routine->function->blocks.count;
    const BlockOrder order = order_blocks(&l->scratch, routine->function);

    routine->block_turn = NEW(&l->scratch, u32, count);
    routine->latch_turn = NEW(&l->scratch, u32, count);
    EACH(turn, order) {
        routine->latch_turn[turn->block] = routine->schedule.count;
        if (!turn->ends_loop)
            routine->block_turn[turn->block] = routine->schedule.count;
        PUSH(l->arena, routine->schedule, {new_slots(l, SCALAR, 2), block_label(routine, turn->block)});
    }
}
