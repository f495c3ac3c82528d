/* Builds a region's graph from its instructions. */
#pragma once

#include "opt/scheduling/region.h"

typedef struct GraphBuilder GraphBuilder;

GraphBuilder *graph_builder_new(Arena *arena, const PressureWalk *walk);
/* `live_below` has the words that are live after `last`, and `below` their load. */
Region graph_build(GraphBuilder *builder, Inst *first, const Inst *last, const u64 *live_below, Load below);
