/* An order in the making, from one end of a region. Placing a node and taking it back cost the same. */
#pragma once

#include "opt/scheduling/region.h"

typedef struct {
    const Region *region;
    End from;
    u32 *order, count; /* from that end */
    bool *is_placed;
    u32 *waiting;   /* of each node, how many must be placed before it */
    u32 *untouched; /* of each value, how many of its nodes are yet to be placed */
    u32 *last_left; /* the exclusive or of those nodes, which names the last one */
    Load now;
    u64 work;
} Sweep;

Sweep sweep_new(Arena *arena, const Region *region, End from);
/* Returns the load at the node. */
Load sweep_place(Sweep *sweep, u32 node);
/* Takes back all but the first `count`. */
void sweep_rewind(Sweep *sweep, u32 count);
/* What placing the node would add to the load. */
Load sweep_change(const Sweep *sweep, u32 node);
/* The whole order, top first. */
const u32 *sweep_order(Arena *arena, const Sweep *sweep);

static inline bool sweep_is_ready(const Sweep *sweep, u32 node)
{
    return !sweep->is_placed[node] && !sweep->waiting[node];
}

/* What an order takes. */
typedef struct {
    Load peak;
    i32 excess; /* of the peak over the limit */
    u64 area;   /* the excess at each node, summed */
} Fit;

Fit fit_of(const Region *region, const u32 *order, Load limit);
