/* The values that each instruction of one side gives, in a few lanes of several trials and in the counterexample. */
#pragma once

#include "sim/exec/wave.h"

enum { PROBES = 64, LANES_PER_TRIAL = 2, MOST_SERIES = 1 << 17 };

/* Of one word of an instruction's results. Where the instruction runs again, the last value stands. */
typedef struct {
    u32 at[PROBES];
    u64 known; /* a bit for each of those */
    u32 failing;
    bool has_failing;
    u32 valid; /* its bits */
} Series;

typedef struct {
    u32 first, count;
} SeriesRange;

typedef struct {
    Arena *arena;
    SeriesRange *ranges; /* by serial */
    VEC(Series) series;
    bool overflowed; /* it has left out results, and must not be asked */

    /* Of the run in hand. */
    u32 wave, lanes[LANES_PER_TRIAL];
    u32 first_probe; /* PROBES for the counterexample, whose lane is the first */
} SeriesLog;

SeriesLog series_log(Arena *arena, const Program *program);
Observer series_observer(SeriesLog *log);

/* What became of one of the original's values. */
typedef enum {
    FATE_KEPT,   /* the new code has it too, in the counterexample as well */
    FATE_LOST,   /* the new code has nothing like it, or the trials cannot tell */
    FATE_BROKEN, /* the new code has it, but not in the counterexample */
} Fate;

/* The worst among the instruction's results. */
Fate fate_of(const SeriesLog *original, u32 serial, const SeriesLog *changed);
/* Whether the trials gave it enough different values for a likeness to be no chance. */
bool series_varies(const SeriesLog *log, u32 serial);
