/* The handlers that are the same at every SIMD level. */
#pragma once

#include "sim/exec/wave.h"

/* The body of a handler for a gang, from a function that takes the step for one wave. Where they do not all go on to
 * the same step it gives NULL, and each wave knows where it stands. */
#define RUN_PARTNERS(first, step, alone, ...) \
    const Step *last_next = NULL; \
    bool agree = true; \
    EACH_PARTNER(wave, first) { \
        const Step *next = alone(wave, step, ##__VA_ARGS__); \
        wave->at = next ? next : wave->at; \
        agree &= (next == last_next) | (wave == (first)); \
        last_next = next; \
    } \
    return agree ? last_next : NULL
#define FOR_PARTNERS(handler, ...) \
    static const Step *handler(Wave *first, const Step *step) { RUN_PARTNERS(first, step, __VA_ARGS__); }

/* control.c: for a kind of step that has no row handler. */
Handler *plain_handler(StepKind kind, u32 topics);

/* scalars.c */
Handler *scalar_handler(LaneId id);
Handler run_lane_by_lane, run_read_lane, run_first_lane, run_scatter;

/* access.c */
Handler run_access, run_observed_access;
const Step *run_access_lanes(Wave *wave, const Step *step, u64 lanes);

/* Gives a lane what memory held, and returns what it holds next. */
u64 apply_atomic_to(Wave *wave, const Access *access, u64 lane, u64 held);

/* mapped.c: for whole words of real buffers. */
Handler run_mapped_scalar_load;
/* For any atomic of a launch. A gang stops before it. */
Handler run_mapped_atomic;

/* block_move.c */
Handler run_block_move;
