/* A trial's memory: every address holds a value from the generator until something is stored there.
 *
 * Once an outside function may have changed memory, an address names a new place: see sparse_place. What was stored
 * before stays behind at the old one, where the comparison finds it. */
#pragma once

#include "sim/exec/lines.h"
#include "sim/inputs/generator.h"

typedef struct {
    u64 key;
    u8 bytes[LINE_BYTES + sizeof(u32)]; /* with room to read a word from any of them */
    u16 written, written_plainly;       /* the latter leaves out atomics */
} Line;

/* One wave's store, as it was issued. */
typedef struct {
    u64 lanes;
    u32 bytes, space, wave;
    u16 word_count, is_atomic;
    u64 addresses[MAX_LANES];
    u32 words[][MAX_LANES];
} Store;

/* The 4 GiB of global memory with one high word, and how many callees have been given a pointer into them. */
typedef struct {
    u32 high, calls;
} Zone;

/* The address of a stack object, which these lanes have put in memory. */
typedef struct {
    u64 lanes;
    u32 address;
    u32 holder; /* the private address that it went to, or UINT32_MAX */
} StoredAddress;

typedef struct {
    Memory memory; /* first, so that a wave's pointer leads here */
    const Generator *generator;
    const Region *regions; /* from REGION_FIRST: those with bytes hold them instead of the generator */
    u32 region_count;

    /* Stores wait here until something needs their bytes: two sides that issued the same ones need no more. */
    VEC(u64) log;
    LineTable lines;
    u8 stored_spaces;
    Arena arena;

    u32 calls; /* that could write anywhere */
    VEC(Zone) zones;
    bool callees_rewrite;        /* else they leave memory as it was at the start */
    bool callees_reach_segments; /* LDS, and the stack of the function's callers */
    VEC(StoredAddress) stored_addresses;
    u64 allotted_lds; /* UINT64_MAX where that is not checked */

    /* For the original: where its private and LDS accesses may not go. */
    bool checks_accesses, keeps_to_objects;
    Extent frame, foreign_lds;
    VEC(Extent) objects;        /* in order, and apart */
    u32 fixed_end, realignment; /* those past the fixed ones are moved up by so much */

    bool is_lent; /* to a callee, whose accesses are not checked */
    bool follows_stack;
    Extent undeclared; /* the part of `frame` that the function does not own up to */
    u32 stack_top;     /* the end of the highest store to the frame */
} SparseMemory;

void sparse_init(SparseMemory *memory);
void sparse_free(SparseMemory *memory);
void sparse_reset(SparseMemory *memory);
bool sparse_load(Wave *wave, const WaveAccess *made, u32 *const *words);
/* Applies the waiting stores to the lines. */
void sparse_settle(SparseMemory *memory);
/* Whether both were sent the very same stores. False says nothing. */
bool sparse_same_stores(const SparseMemory *a, const SparseMemory *b);
static inline bool sparse_is_moved(const SparseMemory *memory) { return memory->calls || memory->zones.count; }
static inline u64 sparse_first_place(u32 wave, MemorySpace space, u64 address, u64 lane)
{
    return space == MEMORY_PRIVATE ? (u32)address | (lane | (u64)wave * MAX_LANES) << 32 : address;
}
u64 sparse_place_after_calls(const SparseMemory *memory, MemorySpace space, u64 address, u64 place);
/* The place of a resolved address: a private one is told apart by its wave and lane, and any other by the calls that
 * could have written it. */
static inline u64 sparse_place(const SparseMemory *memory, u32 wave, MemorySpace space, u64 address, u64 lane)
{
    const u64 place = sparse_first_place(wave, space, address, lane);
    return sparse_is_moved(memory) ? sparse_place_after_calls(memory, space, address, place) : place;
}
static inline u64 place_address(MemorySpace space, u64 place)
{
    return space == MEMORY_GLOBAL ? place & low_bits(ADDRESS_BITS) : (u32)place;
}
/* The bytes of an access that passes the end of the address space go on at its start. Those that pass into the next 4
 * GiB may be within reach of other calls. */
static inline u64 sparse_place_after(const SparseMemory *memory, MemorySpace space, u64 place, u32 bytes)
{
    const u64 address = place_address(space, ~0ULL), next = (place + bytes) & address;

    if (space == MEMORY_GLOBAL && (u32)next < (u32)place)
        return sparse_place(memory, 0, space, next, 0);
    return (place & ~address) | next;
}
/* `place` is aligned. */
u32 sparse_initial_word(const SparseMemory *memory, MemorySpace space, u64 place);
/* What a settled memory holds at an aligned place. */
u32 sparse_word(const SparseMemory *memory, MemorySpace space, u64 place);
/* Whether the module or the launch gives the contents of this global address. */
bool sparse_is_given(const SparseMemory *memory, u64 address);

/* trespass.c: notes the access's faults. False where it has stopped the wave. */
bool sparse_admits(Wave *wave, const WaveAccess *made, bool stores);
