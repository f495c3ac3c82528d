/* Small workgroups fill a gang only together, yet one thread must leave memory as if it had run them in order. So their
 * stores wait in a journal until all have ended. Where that could be told from the real thing, as when they read a
 * buffer that they write, the journal refuses, and they are run again one by one. */
#pragma once

#include "isa/base.h"

enum { JOURNAL_LANES = 32, JOURNAL_WORDS = 4, JOURNAL_ROOM = 512 };

/* Each lane of the mask stores `size` bytes at its offset. Values of more than a word lie JOURNAL_WORDS apart. */
typedef struct {
    u32 offsets[JOURNAL_LANES], values[JOURNAL_LANES * JOURNAL_WORDS];
    u8 *bytes;
    u32 mask, size;
    u32 wave;
} PendingStore;

typedef struct Journal {
    u64 loaded, stored; /* a bit for each region, which may stand for several */
    u32 count;
    PendingStore stores[JOURNAL_ROOM];
} Journal;

static inline bool journal_allows_load(Journal *journal, u32 region)
{
    journal->loaded |= 1ULL << region % 64;
    return !(journal->loaded & journal->stored);
}

/* Room for the next, which counts once `count` is raised; NULL if it refuses. */
static inline PendingStore *journal_place_for_store(Journal *journal, u32 region)
{
    journal->stored |= 1ULL << region % 64;
    return journal->loaded & journal->stored || journal->count == JOURNAL_ROOM ? NULL
                                                                               : &journal->stores[journal->count];
}

/* A constant `size` makes each lane's store one instruction. */
static inline __attribute__((always_inline)) void store_lanes(u8 *bytes, const u32 *offsets, const u32 *values,
                                                              u32 mask, size_t size)
{
    const size_t apart = size > sizeof *values ? JOURNAL_WORDS : 1;

    if (mask == ~0U) {
#pragma GCC unroll 8
        for (size_t lane = 0; lane < JOURNAL_LANES; lane++)
            memcpy(bytes + offsets[lane], values + lane * apart, size);
        return;
    }
    EACH_BIT(lane, mask)
        memcpy(bytes + offsets[lane], values + lane * apart, size);
}

/* The sizes of access that have fast paths. */
#define MAPPED_SIZES(X) X(1) X(2) X(4) X(8) X(12) X(16)

/* Makes the stores of the waves from `first` up to `end`. */
void journal_commit(const Journal *journal, u32 first, u32 end);
