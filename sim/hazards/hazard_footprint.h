/* What one instruction means to the table of hazards. */
#pragma once

#include "isa/hazards.h"
#include "isa/mir/mir.h"

enum { HALVES_PER_UNIT = 2 };

/* A register, in halves of units. Hardware registers follow the last unit. */
typedef struct {
    u16 start, halves;
} RegExtent;

typedef struct {
    RegExtent extent;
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

static inline u32 extent_first_unit(RegExtent extent) { return extent.start / HALVES_PER_UNIT; }
static inline u32 extent_last_unit(RegExtent extent) { return (extent.start + extent.halves - 1U) / HALVES_PER_UNIT; }
RegExtent extent_in_whole_units(RegExtent extent);
/* A bit for each half of `within` that `extent` covers. */
u64 extent_overlap(RegExtent within, RegExtent extent);
const char *extent_text(Arena *arena, RegExtent extent);
