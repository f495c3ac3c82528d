/* Finds the first stage of a transformation whose code is wrong. */
#pragma once

#include "isa/mir/finding.h"
#include "sim/driver/optimizer.h"
#include "sim/verify/verify.h"

typedef struct {
    const char *pass;               /* NULL where there are no stages, or the faulty one has no name */
    const char *excerpt;            /* what the stage changed; may be NULL */
    const Function *before, *after; /* the code around the stage; NULL where it cannot be had */
} Blame;

/* `alarm` is the judgement of the result against `reference`, with these options. */
Blame blame(Transformation *transformation, const Function *reference, const Judgement *alarm, VerifyOptions options);
/* For a missing wait or an uncovered hazard. `reference` may be NULL. */
Blame blame_breach(Transformation *t, const Function *reference, Finding breach, Owed owed);
