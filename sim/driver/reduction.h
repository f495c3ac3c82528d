/* Shrinks a function for as long as an optimizer fails on it in the same way. */
#pragma once

#include "sim/driver/judge.h"
#include "sim/driver/language.h"

typedef struct {
    const Optimizer *optimizer;
    const Language *language;
    TargetName target;
    JudgeSettings judging;
    double deadline; /* as seconds_now gives it; after that, no more is cut */
} ReductionSettings;

/* To close; check its `error`. */
Compilation *compile_specimen(const ReductionSettings *settings, Specimen specimen);
Screening screen_specimen(Arena *arena, const ReductionSettings *settings, Specimen specimen);
/* `alarm` is what screen_specimen gave, and what the result gives too. Where `cause` is set, that is kept as well,
 * which takes blame, and may take much longer. */
Specimen reduce_alarm(Arena *arena, const ReductionSettings *settings, Specimen specimen, Cause alarm,
                      const char *cause);
