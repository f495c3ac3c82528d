/* A run of instructions that may be reordered, as a graph of dependences and of the values that it keeps alive. */
#pragma once

#include "isa/costs.h"
#include "opt/load.h"

/* An order is built from one end of the region toward the other. */
typedef enum { TOP, BOTTOM, ENDS } End;

static inline End other_end(End end) { return end == TOP ? BOTTOM : TOP; }

typedef struct {
    u32 node;
    u32 latency; /* on edges toward the bottom */
} Edge;

/* One word of a register, from a write to its last read. */
typedef struct {
    Load load;
    bool is_live_at[ENDS];
    Indexes nodes; /* that read or write it */
} Value;

typedef struct {
    u32 value;
    bool is_held; /* needs its register while the results are written */
} Touch;

typedef struct {
    Inst *inst, *last;      /* debug instructions up to `last` move with it */
    VEC(Edge) toward[ENDS]; /* the nodes that must stay above it, and below it */
    VEC(Touch) touches;
    Cost cost;
    u8 unit; /* its CostClass */
} Node;

/* Nodes are numbered in their present order. An order is an array of those numbers, top first. */
typedef struct {
    Arena arena;
    VEC(Node) nodes;
    VEC(Value) values;
    Load load_at[ENDS];
    VEC(Operand *) starts; /* `undef` writes, whose flag goes to whichever part of the register is written first */
} Region;

typedef struct {
    void *context;
    bool (*wants)(void *context, Load peak);
    /* Returns the region's new order, or NULL to leave it. */
    const u32 *(*order)(void *context, Region *region);
} RegionScheduler;

/* Returns the function's peak as it was. */
Load schedule_regions(Function *function, RegionScheduler scheduler);
