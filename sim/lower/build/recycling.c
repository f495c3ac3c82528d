#include "sim/lower/build/recycling.h"

#include "isa/mir/query.h"
#include "sim/lower/build/emit.h"

typedef struct {
    u32 farthest;    /* of its successors */
    bool may_repeat; /* it or a later block jumps back to it, or above it */
    u32 loop_start;  /* the first of the blocks in a row that may repeat; else itself */
    u32 sealed_from; /* no block from this one on, and before it, jumps past it */
} BlockFlow;

typedef struct Recycling {
    BlockFlow *blocks;
    VEC(struct SpentRow {
        u32 row;
        u32 first_block; /* that may have written it */
    }) spent;
    Indexes clean;
} Recycling;

static void find_jumps(Lower *l, BlockFlow *blocks)
{
    u32 nearest_of_later = UINT32_MAX;

    for (u32 index = l->function->blocks.count; index--;) {
        const Indexes successors = block_successors(&l->scratch, l->function, l->function->blocks.at[index]);
        EACH(successor, successors) {
            nearest_of_later = MIN(nearest_of_later, *successor);
            blocks[index].farthest = MAX(blocks[index].farthest, *successor);
        }
        blocks[index].may_repeat = nearest_of_later <= index;
    }
}

static Recycling *new_recycling(Lower *l)
{
    Recycling *recycling = NEW(&l->scratch, Recycling, 1);
    BlockFlow *blocks = recycling->blocks = NEW(&l->scratch, BlockFlow, l->function->blocks.count);
    Indexes passing = {0}; /* the earlier blocks that may jump past the present one */

    find_jumps(l, blocks);
    for (u32 index = 0; index < l->function->blocks.count; index++) {
        BlockFlow *block = &blocks[index];
        while (passing.count && blocks[LAST(passing)].farthest <= index)
            passing.count--;
        block->sealed_from = passing.count ? LAST(passing) + 1 : 0;
        block->loop_start = index && block->may_repeat && block[-1].may_repeat ? block[-1].loop_start : index;
        PUSH(&l->scratch, passing, index);
    }
    return recycling;
}

/* The function must run once, with its blocks in their order. trace_origins tells stack objects apart by the rows that
 * point into them. */
static bool may_recycle(const Lower *l)
{
    return l->program->slot_count > MANY_SLOTS && l->function == l->program->function && !l->routine->has_calls &&
           !l->routine->diverges && l->function->stack.count <= 1;
}

u32 new_lasting_slot(Lower *l, Shape shape)
{
    Recycling *recycling = l->routine->recycling;

    if (shape == ROW && recycling && recycling->clean.count)
        return recycling->clean.at[--recycling->clean.count];
    const u32 slot = new_slots(l, shape, 1);
    PUSH(l->arena, l->program->undefined_places, {slot, shape == ROW});
    return slot;
}

void give_up_rows(Lower *l, const u32 *rows, u32 count, u32 first_block)
{
    if (!may_recycle(l))
        return;
    Recycling *recycling = l->routine->recycling = l->routine->recycling ?: new_recycling(l);
    for (u32 i = 0; i < count; i++)
        PUSH(&l->scratch, recycling->spent, {rows[i], recycling->blocks[first_block].loop_start});
}

/* Every path that has written the row comes here, and none goes back. So it is undefined on all paths from here on, and
 * on those that pass this place by. */
void recycle_rows(Lower *l)
{
    Recycling *recycling = l->routine->recycling;
    const BlockFlow *block = recycling ? &recycling->blocks[l->block->index] : NULL;

    while (block && !block->may_repeat && recycling->spent.count &&
           LAST(recycling->spent).first_block >= block->sealed_from) {
        const u32 row = recycling->spent.at[--recycling->spent.count].row;
        emit_move(l, value_at((Place){row, true}), scalar_at(SLOT_UNDEF), SLOT_ALL);
        PUSH(&l->scratch, recycling->clean, row);
    }
}
