/* Finds waits for more than is needed before the next wait on their counter. Fences are waits too, so one stays as it
 * is wherever anything that orders memory is near, and where its block ends first. */
#include "sim/hazards/wait_paths.h"
#include "sim/hazards/waits.h"

#include <stdlib.h>

/* One counter of a wait, until that counter is waited for again. */
typedef struct {
    const Inst *inst; /* NULL for none */
    u8 written;
    Progress before; /* as it would be with the earlier waits loosened */
    u64 reach[QUEUES], needed[QUEUES];
    bool must_stay;
} Span;

typedef struct {
    Arena *arena;
    Target target;
    Flight *flight;
    u64 completed[QUEUES]; /* with the waits loosened */
    Span spans[COUNTERS];
    StrongWaits found;
} Loosener;

static Wait wait_on(Counter counter, u32 count)
{
    Wait wait;

    memset(wait.allowed, ANY_COUNT, sizeof wait.allowed);
    wait.allowed[counter] = (u8)count;
    return wait;
}

static u32 count_that_suffices(const Loosener *l, const Span *span)
{
    u32 count = ANY_COUNT;

    if (span->must_stay)
        return span->written;
    for (Queue queue = 0; queue < QUEUES; queue++) {
        const u64 needed = MIN(span->needed[queue], span->reach[queue]);
        const u32 younger = (u32)MIN(span->before.issued[queue] - needed, ANY_COUNT);
        if (needed > span->before.completed[queue])
            count = MIN(count, count_that_completes(queue, younger, l->target));
    }
    return count;
}

static void close_span(Loosener *l, Counter counter)
{
    Span *span = &l->spans[counter];
    bool stalls_for_nothing = false;

    if (!span->inst)
        return;
    const u32 enough = count_that_suffices(l, span);
    for (Queue queue = 0; queue < QUEUES; queue++) {
        if (queue_counter(queue, l->target) != counter)
            continue;
        l->completed[queue] = completed_after(&span->before, queue, wait_on(counter, enough), l->target);
        stalls_for_nothing |= l->completed[queue] < span->reach[queue];
    }
    if (stalls_for_nothing)
        PUSH(l->arena, l->found, {span->inst, counter, span->written, (u8)enough});
    span->inst = NULL;
}

/* What the open wait completes and this one does not may be needed at any time. */
static void hand_over(Loosener *l, Counter counter, u8 written)
{
    Span *span = &l->spans[counter];
    Progress alone = *flight_progress(l->flight);

    memcpy(alone.completed, l->completed, sizeof alone.completed);
    for (Queue queue = 0; queue < QUEUES; queue++)
        if (completed_after(&alone, queue, wait_on(counter, written), l->target) < span->reach[queue])
            span->needed[queue] = span->reach[queue];
    close_span(l, counter);
}

static void open_span(Loosener *l, const Inst *inst, Counter counter, u8 written)
{
    Span *span = &l->spans[counter];

    *span = (Span){inst, written, *flight_progress(l->flight)};
    memcpy(span->before.completed, l->completed, sizeof l->completed);
    for (Queue queue = 0; queue < QUEUES; queue++) {
        if (queue_counter(queue, l->target) != counter)
            continue;
        span->reach[queue] = completed_after(&span->before, queue, wait_on(counter, written), l->target);
        span->must_stay |= flight_has_ordered_access(l->flight, queue);
    }
}

static bool may_order_memory(const Inst *inst)
{
    if (inst->opcode->traits & META || inst->opcode->row->cost == COST_WAIT || inst_is(inst, OP_S_ENDPGM))
        return false;
    return inst->opcode->traits & (EFFECTS | CALLS | EXITS) || inst_is_ordered_access(inst);
}

static void pass_instruction(Loosener *l, const Inst *inst)
{
    const Needs needs = flight_take_needs(l->flight, inst);
    const Wait wait = inst_wait(inst, l->target);
    /* A store may be to where a scalar load still reads. */
    const bool stores = inst->opcode->row->access & STORES && inst->opcode->row->cost != COST_LDS;

    EACH(need, needs) {
        u64 *needed = &l->spans[queue_counter(need->queue, l->target)].needed[need->queue];
        *needed = MAX(*needed, need->number);
    }
    if (stores)
        l->spans[queue_counter(QUEUE_SCALAR, l->target)].needed[QUEUE_SCALAR] = UINT64_MAX;
    for (Counter counter = 0; counter < COUNTERS; counter++) {
        l->spans[counter].must_stay |= may_order_memory(inst);
        if (wait.allowed[counter] == ANY_COUNT)
            continue;
        hand_over(l, counter, wait.allowed[counter]);
        open_span(l, inst, counter, wait.allowed[counter]);
    }
    if (inst->opcode->traits & CALLS)
        for (Counter counter = 0; counter < COUNTERS; counter++)
            close_span(l, counter);
    flight_issue(l->flight, inst);
    if (inst->opcode->traits & CALLS)
        memcpy(l->completed, flight_progress(l->flight)->completed, sizeof l->completed);
}

static void pass_block(Loosener *l, const Block *block, Pendings start)
{
    flight_restore(l->flight, start);
    memcpy(l->completed, flight_progress(l->flight)->completed, sizeof l->completed);
    for (const Inst *inst = block->first; inst; inst = inst->next)
        pass_instruction(l, inst);
    for (Counter counter = 0; counter < COUNTERS; counter++) {
        l->spans[counter].must_stay |= !block->last || !inst_is(block->last, OP_S_ENDPGM);
        close_span(l, counter);
    }
}

/* Such a function may have results in flight that nothing here knows of. */
static bool has_unknown_instruction(const Function *function)
{
    EACH_INST(inst, function)
        if (inst_is(inst, OP_UNKNOWN) || inst_is(inst, OP_INLINEASM))
            return true;
    return false;
}

static int by_line(const void *a, const void *b)
{
    const StrongWait *ours = a, *theirs = b;

    if (ours->inst->line != theirs->inst->line)
        return ours->inst->line < theirs->inst->line ? -1 : 1;
    return (int)ours->counter - (int)theirs->counter;
}

StrongWaits find_strong_waits(Arena *arena, const Function *function)
{
    Arena scratch = {0};

    if (has_unknown_instruction(function))
        return (StrongWaits){0};
    Loosener l = {arena, function->target, flight_new(&scratch, function)};
    const BlockStart *starts = block_starts(&scratch, function, l.flight);
    for (u32 block = 0; block < function->blocks.count; block++)
        if (starts[block].is_reached)
            pass_block(&l, function->blocks.at[block], starts[block].pendings);
    arena_free(&scratch);
    if (l.found.count)
        qsort(l.found.at, l.found.count, sizeof *l.found.at, by_line);
    return l.found;
}
