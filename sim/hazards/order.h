/* Whether the new code keeps the releases, acquires and barriers of the original. The waves at their other ends need
 * not run. */
#pragma once

#include "sim/hazards/edges.h"
#include "sim/hazards/lane_index.h"

/* Follows enough lanes to meet the original's requests, and one more that `choice` picks. RULE_NONE where all is kept.
 */
Finding lost_ordering(Arena *arena, const History *original, const History *changed, u32 choice);

/* Each for one lane. order_edges.c: */
Finding lost_edge(Arena *arena, const LaneIndex *index);
/* order_barriers.c, for code whose other waves do not run: */
Finding lost_barrier(Arena *arena, const LaneIndex *index);

/* A workgroup that fits in a wave needs nothing (Mesa, aco_insert_waitcnt.cpp, setup_barrier). */
Scope narrowest_scope(const Function *function);
bool takes_noalias_pointers(const Function *function);
