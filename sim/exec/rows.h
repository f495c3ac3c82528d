/* Whole-wave handlers. kernels.c is compiled once for each SIMD level, and all levels give the same bits. */
#pragma once

#include "sim/exec/wave.h"

typedef struct RowHandlers {
    const char *name;
    Handler *lanes[LANE_COUNT];
    Handler *steps[STEP_COUNT]; /* NULL where plain_handler serves */
    /* For a few lane functions: with a scalar first operand, doing the STEP_PACK that follows too, and both. */
    struct Shortcuts {
        Handler *of_scalar, *packing, *packing_of_scalar;
    } shortcuts[LANE_COUNT];
    Handler *mapped_access; /* on real buffers */
    void (*generate_row)(const Generator *generator, u32 name, u32 keep, u32 lanes, u32 *row);
    /* Loads what the generator puts at the addresses. Returns the lanes that may lie in a region or an aperture
     * instead. */
    u64 (*generate_memory)(const Generator *generator, const Wave *wave, const Access *access, u64 lanes,
                           const u64 *addresses, u32 regions, u32 *const *words);
} RowHandlers;

extern const RowHandlers row_handlers_baseline, row_handlers_avx2, row_handlers_avx512;

/* The levels that the host can run, from 0 for the baseline; NULL past the last. */
const RowHandlers *row_handlers_at(u32 level);
/* The highest, or the one that $MIRSIM_SIMD names if the host has it. */
const RowHandlers *row_handlers_best(void);

Handler *scalar_handler(LaneId id);
const Step *run_lane_by_lane(Wave *wave, const Step *step);
