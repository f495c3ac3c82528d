/* What each instruction cost, summed over all waves. A stall counts for the instruction that could not issue. */
#pragma once

#include "isa/mir/source_place.h"
#include "sim/step/program.h"
#include "sim/timing/cycles.h"

typedef struct {
    Source source;     /* the first, where several are summed */
    SourcePlace place; /* set by profile_by_source */
    u64 executed;      /* by a wave; of several instructions, the most */
    Cycles cycles;
    u64 cache_lines, bank_conflicts;
} Charge;

typedef VEC(Charge) Charges;

/* Start one with its arena alone. */
typedef struct {
    Arena *arena;
    Charges instructions; /* by serial */
    u64 waves;
} Profile;

/* Each leaves out what never ran, and has the hottest first. */
Charges profile_by_instruction(const Profile *profile);
Charges profile_by_line(const Profile *profile);
/* Empty without debug information. */
Charges profile_by_source(const Profile *profile);

typedef struct {
    const Block *header;
    double trips; /* of one wave, on average, over all its entries */
} LoopCount;

typedef VEC(LoopCount) LoopCounts;

/* The function's own loops, in their order. */
LoopCounts profile_loops(const Profile *profile, const Function *function);
