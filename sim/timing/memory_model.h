/* What an access costs: coalescing into lines, two levels of cache, and LDS bank conflicts. */
#pragma once

#include "isa/costs.h"
#include "sim/exec/wave.h"

enum { TOUCHED_SLOTS = 1024 }; /* an instruction pays for no more lines */

/* A line, and the number of the instruction that last touched it. */
typedef struct {
    u64 line, instruction;
} Touch;

/* Direct-mapped. Zero-initialise, with `parameters` set. */
typedef struct {
    const Parameters *parameters;
    u32 *tags[2];
    u32 generation; /* raising it empties both levels */
    u32 largest;    /* lines in either level; one wave alone never needs all of L2 */
    Touch *touched; /* a hash table of TOUCHED_SLOTS */
    u64 instructions;
} Caches;

/* What an instruction's accesses add up to. */
typedef struct {
    u32 busy; /* cycles that they hold the memory or LDS pipe */
    u32 latency;
    u16 lines, conflicts; /* each line once; the turns that crowded banks add */
    u8 cost_class;        /* COST_FREE where there was no access */
    bool stores;
} Traffic;

void charge_access(Arena *arena, Caches *caches, Traffic *traffic, const Wave *wave, const WaveAccess *made);
