/* An observer that counts cycles. */
#pragma once

#include "sim/exec/grid.h"
#include "sim/timing/profile.h"

typedef struct Timer Timer;

/* When an instruction issued, and for how long it held its wave. */
typedef struct {
    u64 cycle;
    u32 duration;
} Issue;

/* With `interleaves`, waves share one compute unit and timer_run_groups must run them; else each has one to itself. */
Timer *timer_new(bool interleaves);
/* Adds all that it times from now on to the profile, which may be NULL. */
void timer_fill_profile(Timer *timer, Profile *profile);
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
