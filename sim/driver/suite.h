/* Judges lit tests as their RUN lines ask: one job for each run of llc. */
#pragma once

#include "sim/driver/batch.h"
#include "sim/driver/llc/invoke.h"

typedef struct Suite Suite;

/* Reads the RUN lines of the files, and of those in the folders. `llc` has no flags. */
Suite *suite_plan(Arena *arena, Llc llc, Strings operands);
/* The file of each job. */
Strings suite_paths(const Suite *suite);
BatchTotals suite_judge(const Suite *suite, Batch batch, JudgeSettings settings, Receiver receiver);
