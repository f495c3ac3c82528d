/* What one instruction means to the table of hazards. */
#pragma once

#include "isa/hazards.h"
#include "isa/mir/mir.h"

/* A register, in halves of units. Hardware registers follow the last unit. */
typedef struct {
    u16 start, halves;
} Extent;

typedef struct {
    Extent extent;
    u16 use;
    u8 place;
} Touch;

typedef struct {
    const Inst *inst;
    Kinds kinds;
    VEC(Touch) touches;
    u8 states, passes;
    u8 cures_before; /* in force when it reads its operands */
    u8 cures_after;
    bool is_opaque; /* it may hold any code, and so any cover */
    bool is_vague;  /* it is one instruction, of an unknown kind */
} Footprint;

Footprint footprint_of(Arena *arena, const Inst *inst, Target target);
Extent extent_in_whole_units(Extent extent);
/* A bit for each half of `within` that `extent` covers. */
u64 extent_overlap(Extent within, Extent extent);
const char *extent_text(Arena *arena, Extent extent);
