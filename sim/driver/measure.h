/* Turns functions and judgements into the plain records that are stored. */
#pragma once

#include "isa/mir/pressure.h"
#include "sim/timing/timing.h"
#include "sim/verify/real_launch.h"
#include "traces/record.h"

/* Cycles are left unmeasured. */
Metrics metrics_of(Resources resources);
/* The mean over the judged comparison's samples; false where none ends. `profile` may be NULL. */
bool measure_cycles(Comparison *comparison, bool changed, Cycles *mean, Profile *profile);
/* The same for a function that is compared with nothing. Returns the obstacle, in the profile's arena, or NULL. */
const char *time_alone(const Function *function, u64 seed, Cycles *mean, Profile *profile);
/* Has an interleaving timer run the grid's workgroups, as many at once as fit a compute unit. It must observe too. */
void run_on_one_unit(Grid *grid, const Function *function, Timer *timer);
/* Of the whole launch on one compute unit, on copies of its buffers. Returns as time_alone does. */
const char *time_launch(const Function *function, const Grid *given, Cycles *cycles, Profile *profile);
/* The same; false where the side did not end, or is too long to be timed. */
bool measure_launch_cycles(const LaunchSide *side, Cycles *cycles, Profile *profile);
/* The registers live at each instruction, in layout order: virtual ones while there are any, then physical ones. */
Pressure *pressure_profile(Arena *arena, const Function *function, u32 *count);
/* Sets the verdict and its evidence. */
void record_judgement(Arena *arena, Result *result, const Judgement *judgement);
