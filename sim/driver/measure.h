/* Turns functions and judgements into the plain records that are stored. */
#pragma once

#include "isa/mir/pressure.h"
#include "sim/timing/timing.h"
#include "sim/verify/verify.h"
#include "traces/record.h"

/* Cycles are left unmeasured. */
Metrics metrics_of(Resources resources);
/* The mean over the judged comparison's samples; false where none ends. */
bool measure_cycles(Comparison *comparison, bool changed, Cycles *mean);
/* The registers live at each instruction, in layout order: virtual ones while there are any, then physical ones. */
Pressure *pressure_profile(Arena *arena, const Function *function, u32 *count);
const char *pressure_curve(Arena *arena, const Function *function);
const char *counterexample_json(Arena *arena, const Counterexample *example);
/* Prints JSON on one line, and releases it. */
const char *json_text(Arena *arena, json_t *value);

enum { SPLIT_TEXT_SIZE = 64 * SPENT_KINDS };

/* Where the cycles went. The text leaves out what is zero. */
const char *cycle_split_text(char buffer[SPLIT_TEXT_SIZE], const Cycles *cycles);
json_t *cycle_split_json(const Cycles *cycles);
