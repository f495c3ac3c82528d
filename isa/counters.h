/* The counters of outstanding operations: what raises them, in which order they fall, and what waits for them. */
#pragma once

#include "isa/address_space.h"
#include "isa/opcode.h"

typedef enum {
    COUNTER_VM,   /* vector memory; from gfx10 on, not its stores */
    COUNTER_LGKM, /* LDS and GDS; before gfx12, scalar memory and messages too */
    COUNTER_VS,   /* vector stores, from gfx10 on */
    COUNTER_KM,   /* scalar memory and messages, from gfx12 on */
    COUNTERS,
} Counter;

/* Operations of one kind. Each kind raises one counter, and kinds that share a counter complete in any order among
 * each other (CDNA4 ISA, 4.4; Mesa, aco_insert_waitcnt.cpp). */
typedef enum {
    QUEUE_VECTOR,       /* loads, loads into LDS and atomics that return; before gfx10, stores and write-backs too */
    QUEUE_VECTOR_STORE, /* from gfx10 on: stores, write-backs and the other atomics */
    QUEUE_LDS,
    QUEUE_GDS,
    QUEUE_SCALAR,
    QUEUE_MESSAGE,
    /* Before gfx10, the two halves of a FLAT access that may reach either. Later, they join the queues above. */
    QUEUE_FLAT_VECTOR,
    QUEUE_FLAT_LDS,
    QUEUES,
} Queue;

typedef u16 Queues; /* a bit for each */

enum { ANY_COUNT = UINT8_MAX };

/* The wave goes on once no more than so many of each counter's operations are outstanding. */
typedef struct {
    u8 allowed[COUNTERS];
} Wait;

/* Those that an opcode joins. `space` tells where a FLAT access is known to go, and SPACE_REGION marks a DS one as
 * GDS. isa/mir/waiting.h has this for an instruction. */
Queues queues_of(const Opcode *opcode, AddressSpace space, Target target);
/* Of an access that is no machine instruction yet, by the unit that would serve it. */
Queue queue_of_unit(CostClass unit, bool only_stores, Target target);
Counter queue_counter(Queue queue, Target target);
static inline Counter write_back_counter(Target target)
{
    return queue_counter(queue_of_unit(COST_VMEM, true, target), target);
}
/* Whether its operations complete in the order of their issue. */
bool queue_is_ordered(Queue queue);

/* The largest count that proves an operation complete, after which `younger` more have joined its queue. */
u32 count_that_completes(Queue queue, u32 younger, Target target);
static inline bool wait_completes(Wait wait, Queue queue, u32 younger, Target target)
{
    return wait.allowed[queue_counter(queue, target)] <= count_that_completes(queue, younger, target);
}

bool operation_waits(OperationId id);
/* Of a wait instruction with this immediate. Any other operation allows any count. */
Wait wait_of(OperationId id, u32 immediate, Target target);
const char *counter_name(Counter counter, Target target);
