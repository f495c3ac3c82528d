/* Where a wave's cycles go: issuing to a unit, or stalled for a cause. They add up to the total. */
#pragma once

#include "isa/base.h"

typedef enum {
    SPENT_VALU,
    SPENT_MATRIX,
    SPENT_SALU,
    SPENT_BRANCH,
    SPENT_MEMORY,
    SPENT_LDS,
    SPENT_WAIT, /* the wait and no-step instructions themselves */
    STALL_DEPENDENCY,
    STALL_MEMORY,
    STALL_LDS,
    STALL_UNIT_BUSY,
    STALL_BARRIER,
    SPENT_KINDS,
} Spent;

typedef struct {
    u64 total, spent[SPENT_KINDS];
} Cycles;

const char *spent_name(Spent kind);
/* What it stalled for longest, such as "memory"; NULL where it never did. */
const char *chief_stall(const Cycles *cycles);
