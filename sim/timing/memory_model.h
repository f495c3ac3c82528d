/* What an access costs: coalescing into lines, two levels of cache, and LDS bank conflicts. */
#pragma once

#include "isa/costs.h"
#include "sim/exec/wave.h"

/* Direct-mapped. Zero-initialise, with `parameters` set. */
typedef struct {
    const Parameters *parameters;
    u32 *tags[2];
    u32 generation; /* raising it empties both levels */
    u32 largest;    /* lines in either level; one wave alone never needs all of L2 */
} Caches;

/* What an instruction's accesses add up to. */
typedef struct {
    u32 busy; /* cycles that they hold the memory or LDS pipe */
    u32 latency;
    u8 cost_class; /* COST_FREE where there was no access */
    bool stores;
} Traffic;

void charge_access(Arena *arena, Caches *caches, Traffic *traffic, const Wave *wave, const WaveAccess *made);
