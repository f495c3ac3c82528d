/* Looks back from a step to those that wrote its operands. */
#include "sim/exec/simplify.h"

bool step_writes(Binder *binder, u32 at, u32 slot)
{
    step_list_writes(&binder->scratch, step_at(binder, at), &binder->writes);
    return slots_hold(&binder->writes, slot);
}

const Step *fresh_producer(Binder *binder, u32 reader, u32 slot)
{
    u32 at = reader;

    if (!BY_SLOT(binder->slots, slot).is_temporary)
        return NULL;
    do {
        if (!at || reader - at == FARTHEST_PRODUCER || !step_has(step_at(binder, --at), STEP_IS_STRAIGHT))
            return NULL;
    } while (!step_writes(binder, at, slot));

    const Step *producer = step_at(binder, at);
    for (; at < reader; at++)
        if (step_writes(binder, at, producer->src[0][0]) || step_writes(binder, at, producer->src[0][1]))
            return NULL;
    return producer->mask == SLOT_ALL ? producer : NULL;
}
