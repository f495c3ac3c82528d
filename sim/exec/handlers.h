/* The handlers that are the same at every SIMD level. */
#pragma once

#include "sim/exec/wave.h"

/* control.c: for a kind of step that has no row handler. */
Handler *plain_handler(StepKind kind, u32 topics);

/* scalars.c */
Handler *scalar_handler(LaneId id);
Handler run_lane_by_lane, run_read_lane, run_first_lane, run_scatter;

/* access.c */
Handler run_access, run_observed_access;
const Step *run_access_lanes(Wave *wave, const Step *step, u64 lanes);
/* Whole words from real buffers. */
Handler run_mapped_scalar_load;

/* block_move.c */
Handler run_block_move;
