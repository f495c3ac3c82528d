/* The steps that load, store and update memory. */
#pragma once

#include "sim/lower/build/wide.h"

typedef struct {
    MemorySpace space;
    Val base, address;
    i64 offset;
    u32 align;
    u32 mask; /* 0 for EXEC */
    bool is_scalar, is_unordered, is_bounded, combines_floats;
} Address;

/* Each part of a scalar access's address is rounded down to a multiple of this (RDNA4 ISA, 8.1.1). */
static inline u32 scalar_unit(u32 bytes) { return bytes <= 2 ? bytes : 4; }
Val whole_units(Lower *l, Val word, u32 unit);

Wide load_from(Lower *l, Address address, u32 bytes);
void store_to(Lower *l, Address address, Wide data, u32 bytes);
/* Ends a load into LDS: each lane's data goes to its own place after `start`, which is the same for all. */
void store_lanes_to_lds(Lower *l, Val start, i64 offset, Wide data, Extension extension);
Val atomic_at(Lower *l, Address address, LaneId lane, u32 bytes, Val data, Val second);
LaneId atomic_lane(OperationId id);
Val append_counter(Lower *l, Val address, bool consumes);
