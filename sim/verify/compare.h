/* Compares what two runs let the world see. */
#pragma once

#include "sim/verify/shadow.h"

typedef enum {
    SAME,
    DIFFERS_IN_ENDING,
    DIFFERS_IN_EXEC,
    DIFFERS_IN_EVENTS,
    DIFFERS_IN_VALUE,
    DIFFERS_IN_MEMORY,
    DIFFERS_IN_PRESERVED
} DifferenceKind;

typedef struct {
    DifferenceKind kind;
    u32 wave;
    i32 lane;
    u64 values[2];            /* the original's, then the new code's */
    const Record *records[2]; /* either may be NULL */
    const ObservedWord *words[2];
    MemorySpace space;
    u64 address;
    u32 bits, unit;  /* the bits that differ; the preserved register */
    ExcuseId excuse; /* where there is no difference: the first freedom that was needed */
} Difference;

/* With a shadow, whose side `original` then is, differences within its freedoms do not count. */
Difference find_difference(Side *original, Side *changed, const Shadow *shadow);
/* Whether the run showed anything at all; with a shadow, anything that is defined. */
bool shows_something(Side *side, const Shadow *shadow);
/* Widens the shadow's tolerances to cover a run in which approximations leaned otherwise. False if it took another
 * path. */
bool widen_spreads(Shadow *shadow, Side *leaning);
