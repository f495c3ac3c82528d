/* The counters of outstanding operations, and the instructions that wait on them. */
#pragma once

#include "isa/opcode.h"

typedef enum {
    COUNTER_VM,   /* vector memory; from gfx10 on, not its stores */
    COUNTER_LGKM, /* LDS, GDS, scalar memory and messages */
    COUNTER_VS,   /* vector stores, from gfx10 on */
    COUNTERS,
} Counter;

enum { ANY_COUNT = UINT8_MAX };

/* The wave goes on once no more than so many of each counter's operations are outstanding. */
typedef struct {
    u8 allowed[COUNTERS];
} Wait;

/* Of a wait instruction with this immediate. */
Wait wait_of(OperationId id, u32 immediate, Target target);
Counter counter_of_access(CostClass unit, bool only_stores, Target target);
const char *counter_name(Counter counter);
