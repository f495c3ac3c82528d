/* Bounds on the value of a physical register, as far as a short look back at its definitions gives them. */
#pragma once

#include "isa/mir/mir.h"

typedef struct {
    u64 least, most;
} Bounds;

#define UNBOUNDED ((Bounds){0, UINT32_MAX})

typedef struct {
    const Function *function;
    Indexes *predecessors;
} BoundsFinder;

BoundsFinder bounds_finder(Arena *arena, const Function *function);
/* Of one word, just before the instruction. A vector's definition is taken to cover the lanes that read it. */
Bounds unit_bounds(const BoundsFinder *finder, const Inst *inst, u32 unit);
