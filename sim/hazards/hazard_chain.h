/* A chain is the first links of a hazard, as met on some path, and how far the gap after them has come. */
#pragma once

#include "sim/hazards/hazard_footprint.h"

/* All that a chain's future depends on. It has no padding, so that its bytes can be a key. */
typedef struct {
    u64 unwritten[2];     /* the halves of each register that nothing has overwritten since */
    RegExtent extents[2]; /* the second is that of TIE_SECOND */
    u32 call;             /* for the search of paths: where it entered the callee that it is in, or 0 */
    u16 hazard;
    u16 operation; /* these two are the first link's, where the second asks for them */
    u8 passes;
    u8 links;                                 /* how many were met */
    u8 gap;                                   /* the link whose gap is open */
    u8 states, valus, transcendentals, salus; /* that the gap still needs; 0 for what it does not count */
    u8 unused;
} ChainState;

typedef struct {
    ChainState state;
    u8 states_needed;
    const Inst *met[MOST_LINKS];
    const Inst *start; /* the first of those, or the call that it lies behind */
} Chain;

typedef VEC(Chain) Chains;

/* The chains of which one instruction is a link. */
typedef struct {
    Chains longer;
    Chains complete; /* with their gaps as they stood before it, and only the halves that it uses */
} Offspring;

/* The rows of one target. */
typedef struct {
    u16 ids[HAZARD_COUNT];
    u32 count;
} HazardRows;

HazardRows hazard_rows_of(Target target);
/* Takes the chains over one instruction. `offspring` is overwritten, and only its memory reused. */
void chains_advance(Arena *arena, Chains *chains, const Footprint *footprint, Offspring *offspring);
/* Adds those that the instruction starts. */
void chains_start(Arena *arena, Chains *chains, const Footprint *footprint, const HazardRows *rows);

static inline Gap chain_gap(const Chain *chain) { return hazard(chain->state.hazard)->links[chain->state.gap].gap; }
