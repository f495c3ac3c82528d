/* Shrinks a function for as long as an optimizer fails on it in the same way. */
#pragma once

#include "sim/driver/judge.h"

typedef struct {
    const Optimizer *optimizer;
    JudgeSettings judging;
    double deadline; /* as seconds_now gives it; after that, no more is cut */
} ReductionSettings;

/* `cause` is what screen_alone gave for the function. Returns the text of a whole file. */
const char *reduce_alarm(Arena *arena, ReductionSettings settings, const Function *function, Cause cause);
