/* The paths through a function, and through the functions of its file that it calls by name. */
#pragma once

#include "sim/hazards/hazard_footprint.h"

/* Instructions that run one after another: a block, cut after each branch and call. */
typedef struct {
    VEC(Footprint) footprints;
    Indexes next; /* for a call, where it returns to */
    u32 body;     /* 0 in the function itself */
    u32 callee;   /* the body that its last instruction calls, or 0 */
    bool calls, returns;
} Stretch;

typedef struct {
    u32 entry;
    Indexes calls; /* the stretches that call it */
} Body;

/* The function's own stretches come first, in the order of its layout. The calls of a callee are not followed. */
typedef struct {
    VEC(Stretch) stretches;
    VEC(Body) bodies;
} HazardGraph;

HazardGraph hazard_graph_of(Arena *arena, const Function *function);

/* Which two VGPRs some VALU instruction of the graph reads together. */
typedef struct {
    u64 with[ADDRESSABLE_VGPRS][ADDRESSABLE_VGPRS / 64];
} ReadPairs;

ReadPairs *read_pairs_of(Arena *arena, const HazardGraph *graph);
bool are_read_together(const ReadPairs *pairs, RegExtent a, RegExtent b);

static inline const Inst *stretch_end(const Stretch *stretch) { return LAST(stretch->footprints).inst; }
