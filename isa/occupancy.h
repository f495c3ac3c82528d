/* How many waves of a function fit one SIMD. */
#pragma once

#include "isa/target.h"

typedef struct {
    u32 sgprs, vgprs, agprs, lds_bytes;
    u32 least_block, most_block; /* workgroup sizes allowed; the best of them counts */
    u32 wave_cap;                /* from amdgpu-waves-per-eu; 0 for none */
    bool uses_vcc, uses_flat_scratch;
} Demand;

typedef struct {
    u32 waves;
    const char *limit; /* "hardware", "vgprs", "sgprs", "lds", "workgroup size" or "attribute" */
    u32 excess;        /* registers or bytes of it that must go to gain a wave; 0 where that is not enough */
} Occupancy;

Occupancy occupancy_of(Target target, Demand demand);

u32 workgroup_lds_limit(Target target);

/* Where the two share a file, AGPRs start at a multiple of this. */
enum { AGPR_ALIGN = 4 };

/* How much of the vector file its VGPRs and AGPRs take. */
u32 vector_registers(Target target, Demand demand);

typedef struct {
    u32 vector, sgprs;
    bool sgprs_cost_waves; /* else a wave may have all that it can name, and the allocator spills the rest */
} Budget;

/* The most registers with which so many waves fit, at least one. The demand's own registers do not matter. */
Budget occupancy_budget(Target target, Demand demand, u32 waves);
