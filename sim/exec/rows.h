/* Whole-wave handlers. kernels.c is compiled once for each SIMD level, and all levels give the same bits. */
#pragma once

#include "sim/exec/wave.h"

typedef struct Kernels {
    const char *name;
    Handler *lanes[LANE_COUNT];
    Handler *steps[STEP_COUNT]; /* NULL where plain_handler serves */
    /* For a few lane functions: with a scalar first operand, doing the STEP_PACK that follows too, and both. */
    struct Shortcuts {
        Handler *of_scalar, *packing, *packing_of_scalar;
    } shortcuts[LANE_COUNT];
    Handler *mapped_access; /* on real buffers */
    void (*mix_row)(const Mix *mix, u32 name, u32 keep, u32 lanes, u32 *row);
    /* Loads what the mix puts at the addresses. Returns the lanes that may lie in a region or an aperture instead. */
    u64 (*mix_memory)(const Mix *mix, const Wave *wave, const Access *access, u64 lanes, const u64 *addresses,
                      u32 regions, u32 *const *words);
} Kernels;

extern const Kernels kernels_baseline, kernels_avx2, kernels_avx512;

/* The levels that the host can run, from 0 for the baseline; NULL past the last. */
const Kernels *kernels_at(u32 level);
/* The highest, or the one that $MIRSIM_SIMD names if the host has it. */
const Kernels *kernels_best(void);

Handler *scalar_handler(LaneId id);
const Op *run_lane_by_lane(Wave *wave, const Op *op);
