/* The handlers that are the same at every SIMD level. */
#pragma once

#include "sim/exec/wave.h"

/* control.c: for a kind of step that has no row handler. */
Handler *plain_handler(StepKind kind, u32 topics);

/* scalars.c: these serve gangs too. */
Handler *scalar_handler(LaneId id);
Handler run_lane_by_lane, run_read_lane, run_first_lane, run_scatter;

/* access.c */
Handler run_access, run_observed_access;
const Step *run_access_lanes(Wave *wave, const Step *step, u64 lanes);

/* Gives a lane what memory held, and returns what it holds next. */
u64 apply_atomic_to(Wave *wave, const Access *access, u64 lane, u64 held);

/* mapped.c: for whole words of real buffers, in gangs too. */
Handler run_mapped_scalar_load;
/* For any atomic of a launch. */
Handler run_mapped_atomic;

/* block_move.c */
Handler run_block_move;
