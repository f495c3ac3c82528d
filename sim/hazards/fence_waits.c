#include "sim/hazards/fence_waits.h"

#include "isa/mir/query.h"
#include "isa/mir/waiting.h"

/* A search backwards from the end of a block, while so many earlier operations may still be outstanding. */
typedef struct {
    u32 block, outstanding;
} Visit;

struct FenceWaits {
    Arena *arena;
    const Function *function;
    Indexes *predecessors;
    struct {
        u32 search, outstanding;
    } * seen; /* by block */
    u32 search;
    VEC(Visit) visits;
};

FenceWaits *fence_waits_new(Arena *arena, const Function *function)
{
    FenceWaits *waits = NEW(arena, FenceWaits, 1);

    *waits = (FenceWaits){arena, function, NEW(arena, Indexes, function->blocks.count),
                          arena_alloc(arena, function->blocks.count * sizeof *waits->seen)};
    EACH(block, function->blocks) {
        const Indexes successors = block_successors(arena, function, *block);
        EACH(successor, successors)
            PUSH(arena, waits->predecessors[*successor], (*block)->index);
    }
    return waits;
}

static bool raises(const Inst *inst, Counter counter, Target target)
{
    EACH_BIT(queue, inst_queues(inst, target))
        if (queue_counter((Queue)queue, target) == counter)
            return true;
    return false;
}

static void visit_predecessors(FenceWaits *waits, const Block *block, u32 outstanding)
{
    EACH(index, waits->predecessors[block->index]) {
        if (waits->seen[*index].search == waits->search && waits->seen[*index].outstanding >= outstanding)
            continue;
        waits->seen[*index].search = waits->search;
        waits->seen[*index].outstanding = outstanding;
        PUSH(waits->arena, waits->visits, {*index, outstanding});
    }
}

/* Looks from `last` back to the start of its block. */
static bool meets_a_result(FenceWaits *waits, Counter counter, const Block *block, const Inst *last, u32 outstanding)
{
    const Target target = waits->function->target;

    for (const Inst *inst = last; inst && outstanding; inst = inst->prev) {
        outstanding = MIN(outstanding, inst_wait(inst, target).allowed[counter]);
        if (!raises(inst, counter, target))
            continue;
        if (inst->results || inst_loads_into_lds(inst))
            return true;
        /* Scalar loads return in any order, so only a count of zero rules one out. */
        outstanding -= outstanding != ANY_COUNT && counter != queue_counter(QUEUE_SCALAR, target);
    }
    if (!outstanding)
        return false;
    visit_predecessors(waits, block, outstanding);
    return !block->index && !waits->function->is_entry && counter != COUNTER_VS;
}

static bool may_await_a_result(FenceWaits *waits, const Inst *wait, Counter counter)
{
    waits->search++;
    waits->visits.count = 0;
    if (meets_a_result(waits, counter, wait->block, wait->prev, ANY_COUNT))
        return true;
    while (waits->visits.count) {
        const Visit visit = waits->visits.at[--waits->visits.count];
        const Block *block = waits->function->blocks.at[visit.block];
        if (meets_a_result(waits, counter, block, block->last, visit.outstanding))
            return true;
    }
    return false;
}

u8 spaces_fenced_by(FenceWaits *waits, const Inst *wait)
{
    const Target target = waits->function->target;
    const Wait counts = inst_wait(wait, target);
    u8 spaces = 0;

    /* No fence is about scalar memory. */
    for (Counter counter = 0; counter < COUNTERS; counter++)
        if (counter != COUNTER_KM && !counts.allowed[counter] && !may_await_a_result(waits, wait, counter))
            spaces |= counter == queue_counter(QUEUE_LDS, target) ? ORDERS_LDS : ORDERS_GLOBAL;
    return spaces;
}
