/* What loads, stores and block moves share: from a sum to an address, and from there to memory. */
#pragma once

#include "sim/exec/wave.h"

static inline u64 space_mask(const Wave *wave, MemorySpace space)
{
    return space > MEMORY_FLAT ? UINT32_MAX : wave->address_mask;
}

static inline bool is_in_aperture(u64 address)
{
    return address >> 32 == APERTURE_SHARED || address >> 32 == APERTURE_PRIVATE;
}

/* The aperture is chosen before the offset is added (RDNA3.5 ISA, Flat Addressing). */
static inline u64 flat_address(u64 sum, u64 offset, u64 mask)
{
    const u64 address = sum + offset,
              global = is_in_aperture(address) ? address & low_bits(ADDRESS_BITS) : address & mask;
    return is_in_aperture(sum) ? sum >> 32 << 32 | (u32)address : global;
}

static inline bool transfer(Wave *wave, const WaveAccess *made, u32 *const *words)
{
    return made->access->stores ? wave->memory->store(wave, made, words) : wave->memory->load(wave, made, words);
}
