/* Finds the operation of the original at which a wrong value starts. */
#pragma once

#include "sim/verify/verify.h"

typedef struct {
    const char *operation; /* NULL where no value is computed wrongly: it is put elsewhere, or something else differs */
    Strings merged;        /* those that feed it and left no value in the new code: sorted, each once */
} Divergence;

/* `counterexample` is what judging the comparison gave. */
Divergence find_divergence(Comparison *comparison, Arena *arena, const Counterexample *counterexample);
