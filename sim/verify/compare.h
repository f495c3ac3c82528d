/* Compares what two runs let the world see. */
#pragma once

#include "sim/verify/preserved.h"
#include "sim/verify/shadow.h"

typedef enum {
    SAME,
    DIFFERS_IN_ENDING,
    DIFFERS_IN_TRAP,
    DIFFERS_IN_EXEC,
    DIFFERS_IN_EVENTS,
    DIFFERS_IN_VALUE,
    DIFFERS_IN_MEMORY,
    DIFFERS_IN_PRESERVED,
    /* With these, the values are the same. */
    DIFFERS_IN_ACCESS,
    DIFFERS_IN_ORDER,
    DIFFERS_IN_POISON,
} DifferenceKind;

/* A word that one side showed: a row and lane of a record, or with none a place in memory. */
typedef struct {
    const Record *record;
    u32 wave, row, lane;
    MemorySpace space;
    u64 place;
} Spot;

typedef struct {
    DifferenceKind kind;
    i32 lane;
    u64 values[2]; /* the original's, then the new code's */
    Spot spots[2];
    bool is_in_memory;
    u32 bits;          /* that differ */
    Loss loss;         /* of a preserved register */
    u32 serials[2];    /* to blame, where the spots do not say; either may be 0 */
    const char *deed;  /* what the new code does that the original does not */
    bool needs_values; /* it is one only if the loads that may be dropped are needed */
    ExcuseId excuse;   /* where there is no difference: the first freedom that was needed */
} Difference;

/* A word that only other draws can judge: one that differs and varies, or one that is frozen. */
typedef struct {
    Difference difference;
    Openness open;
    u32 valid;
} Doubt;

typedef struct {
    Arena arena;
    VEC(Doubt) varying, frozen;
    bool frozen_differs;
} Doubts;

/* With a shadow, whose side `original` then is, differences within its freedoms do not count, and those that draws
 * must judge go to `doubts`. */
Difference find_difference(Side *original, Side *changed, const Shadow *shadow, Doubts *doubts);
/* Finds something that is poison in the new code and defined in the original. */
Difference find_new_poison(const Shadow *original, const Shadow *changed);
/* Whether the run showed anything at all; with a shadow, anything that is defined. */
bool shows_something(Side *side, const Shadow *shadow);
/* Memory must be settled. */
u32 spot_value(const Side *side, Spot spot);
Openness spot_openness(const Shadow *shadow, Spot spot);
/* NULL for memory, and for what a callee reads of the stack. */
static inline const ObservedWord *spot_word(Spot spot)
{
    const Event *event = spot.record ? record_event(spot.record) : NULL;
    return event && spot.row < event->words.count ? &event->words.at[spot.row] : NULL;
}
const ObservedWord *counterpart(const Event *ours, const Event *theirs, const ObservedWord *word);
