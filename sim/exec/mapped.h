/* Real memory: the buffers of a launch, a workgroup's LDS and a wave's scratch. */
#pragma once

#include "sim/exec/wave.h"

extern const Memory mapped_memory;

/* Scratch is kept in rows, as on the hardware: the lanes' words at one address are neighbours. This is the first chunk
 * of an address's row, and the others follow as in a row of registers. */
static inline u32 *scratch_row(const Wave *wave, u32 address)
{
    return (u32 *)(void *)wave->scratch.bytes + ((size_t)address / sizeof(u32) * wave->lanes << wave->scratch_spread);
}

static inline bool is_mapped_scalar_load(const Step *step)
{
    const Access *access = step->access;
    return step->is_scalar && access->bytes % sizeof(u32) == 0 && access->space == MEMORY_GLOBAL && !access->stores;
}

/* What a scalar load of these members reads; NULL where only the general path can tell. */
const u8 *mapped_scalar_bytes(const Wave *wave, u32 members, u64 address, u32 bytes);

/* Leaves some chunks of an access to the general path. */
const Step *run_access_chunks(Wave *wave, const Step *step, u32 chunks);
