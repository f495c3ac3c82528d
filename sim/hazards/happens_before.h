/* Whether one wave's access happens before another's, by the barriers and the atomics of a workgroup's history. */
#pragma once

#include "sim/hazards/races.h"

typedef struct HappensBefore HappensBefore;

HappensBefore *happens_before_new(Arena *arena, const History *history, bool follows_atomics);
void happens_before_free(HappensBefore *order);
/* To be told of each atomic, in the order in which they ran. */
void pass_atomic(HappensBefore *order, WaveMoment at);
/* FLAWS where the edge is whole. `second` must be the latest access so far. */
Flaw flaw_between(HappensBefore *order, WaveMoment first, WaveMoment second);
/* The half edge at a barrier that gives the pair this flaw, which is not FLAW_UNORDERED. */
Edge weak_edge(HappensBefore *order, WaveMoment first, WaveMoment second, Flaw flaw);
