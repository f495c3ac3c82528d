/* Whether a function's waits cover its loads, on every path. docs/waits.md has the rules. */
#pragma once

#include "isa/counters.h"
#include "isa/mir/finding.h"

typedef struct {
    Findings missing; /* at most one for each load and one for each user, in the order of the users */
    u32 placed;       /* waits that stand right before the first user of a plain load, as wait insertion puts them */
} WaitSurvey;

WaitSurvey survey_waits(Arena *arena, const Function *function);

/* A wait for more than anything needs. All of a function's can be loosened together. */
typedef struct {
    const Inst *inst;
    Counter counter;
    u8 written, enough; /* `enough` may be ANY_COUNT */
} StrongWait;

typedef VEC(StrongWait) StrongWaits;

StrongWaits find_strong_waits(Arena *arena, const Function *function);
