/* Handlers for whole rows. The folder rows is compiled once for each SIMD level, and all levels give the same bits. */
#pragma once

#include "sim/exec/wave.h"

typedef enum { SIMD_baseline, SIMD_avx2, SIMD_avx512 } SimdLevel;

/* For a few lane functions: with a scalar first operand, doing the STEP_PACK that follows too, and both. */
typedef struct {
    Handler *of_scalar, *packing, *packing_of_scalar;
} FusedHandlers;

typedef struct RowHandlers {
    const char *name;
    SimdLevel level;
    Handler *lanes[LANE_COUNT];
    Handler *steps[STEP_COUNT]; /* NULL where plain_handler serves */
    FusedHandlers fused[LANE_COUNT];
    Handler *mapped_access; /* on real buffers */
} RowHandlers;

extern const RowHandlers row_handlers_baseline, row_handlers_avx2, row_handlers_avx512;

/* The levels that the host can run, from 0 for the baseline; NULL past the last. */
const RowHandlers *row_handlers_at(u32 level);
/* The highest, or the one that $MIRSIM_SIMD names if the host has it. */
const RowHandlers *row_handlers_best(void);
