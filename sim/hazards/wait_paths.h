/* What may be in flight where each block starts, over every path that leads there. */
#pragma once

#include "sim/hazards/wait_flight.h"

typedef struct {
    Pendings pendings;
    bool is_reached;
} BlockStart;

/* One for each block. */
const BlockStart *block_starts(Arena *arena, const Function *function, Flight *flight);
