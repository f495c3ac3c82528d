/* An observer that counts cycles. */
#pragma once

#include "sim/exec/grid.h"

/* Where a wave's cycles go: issuing to a unit, or stalled for a cause. They add up to the total. */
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

typedef struct Timer Timer;

/* When an instruction issued, and for how long it held its wave. */
typedef struct {
    u64 cycle;
    u32 duration;
} Issue;

/* With `interleaves`, waves share one compute unit and timer_run_groups must run them; else each has one to itself. */
Timer *timer_new(bool interleaves);
void timer_free(Timer *timer);
Observer timer_observer(Timer *timer);
/* For an observer that comes after the timer. It follows each instruction, as if its wave had a compute unit alone. */
const Issue *timer_share_issues(Timer *timer);
GroupRunner timer_run_groups;
/* Ends the measurement, and readies the timer for another. Without interleaving, it is the slowest wave's; with it, the
 * total is the compute unit's and the split is summed over its waves. */
Cycles timer_finish(Timer *timer);
/* How many workgroups fit one compute unit at this occupancy. */
u32 resident_groups(Target target, u32 occupancy, u32 block_items);
