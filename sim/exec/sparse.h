/* A trial's memory: every address holds a value from the mix until something is stored there. */
#pragma once

#include "sim/exec/lines.h"

typedef struct {
    u64 key;
    u8 bytes[LINE_BYTES];
    u16 written;
} Line;

/* One wave's store, as it was issued. */
typedef struct {
    u64 lanes;
    u32 bytes, space, wave, word_count;
    u64 addresses[MAX_LANES];
    u32 words[][MAX_LANES];
} Store;

typedef struct {
    Memory memory; /* first, so that a wave's pointer leads here */
    const Mix *mix;
    const Region *regions; /* from REGION_FIRST: those with bytes hold them instead of the mix */
    u32 region_count;

    /* Stores wait here until something needs their bytes: two sides that issued the same ones need no more. */
    VEC(u64) log;
    LineTable lines;
    u8 stored_spaces;
    Arena arena;

    /* For the original: where its private and LDS accesses may not go. */
    bool checks_accesses;
    Extent frame, foreign_lds;
    const Extent *objects; /* NULL where all of the frame is the original's */
    u32 object_count;
} SparseMemory;

void sparse_init(SparseMemory *memory);
void sparse_free(SparseMemory *memory);
void sparse_reset(SparseMemory *memory);
/* Applies the waiting stores to the lines. */
void sparse_settle(SparseMemory *memory);
/* Whether both were sent the very same stores. False says nothing. */
bool sparse_same_stores(const SparseMemory *a, const SparseMemory *b);
/* `address` is aligned, and as line_address gives it. */
u32 sparse_initial_word(const SparseMemory *memory, MemorySpace space, u64 address);
/* What a settled memory holds at an aligned address. */
u32 sparse_word(const SparseMemory *memory, MemorySpace space, u64 address);
