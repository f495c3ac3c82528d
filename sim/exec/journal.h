/* Small workgroups fill a gang only together, yet one thread must leave memory as if it had run them in order.
 *
 * So their stores wait in a journal until all have ended. To a buffer that they also read, they store in place, and the
 * journal keeps what was there and how far each workgroup has reached. If one has come near what another stores, all is
 * undone, and they are run again one by one. */
#pragma once

#include "sim/exec/wave.h"

enum { JOURNAL_WORDS = 4, JOURNAL_ROOM = 8192, JOURNAL_REGIONS = 64, JOURNAL_LINE_BYTES = 1 << 18 };

/* Each lane of the mask stores `size` bytes at its offset. Its value takes whole words. */
typedef struct PendingStore {
    struct PendingStore *next;
    u8 *bytes;
    u8 *line; /* where `size` is none of MAPPED_SIZES: the values of many lanes, for the first offset */
    u32 mask, size;
    u32 stride; /* where not 0, all lanes store, each so far past the one before */
    u32 offsets[CHUNK];
    _Alignas(CACHE_LINE) u32 values[CHUNK * JOURNAL_WORDS];
} PendingStore;

typedef struct {
    u64 first, last; /* addresses; the first is the larger where it is empty */
} Span;

typedef struct Journal {
    u64 loaded, stored, in_place; /* a bit for each region, which may stand for several */
    u32 groups, count, line_bytes;
    bool is_costly; /* an access has gone piece by piece, as it might not have for one workgroup alone */
    PendingStore *firsts[GANG_CHUNKS], **ends[GANG_CHUNKS]; /* of each workgroup's list */
    PendingStore *undoing;                                  /* the latest first */
    struct Reached {
        Span touched, stored;
    } reached[JOURNAL_REGIONS][GANG_CHUNKS];
    _Alignas(CACHE_LINE) u8 lines[JOURNAL_LINE_BYTES];
    PendingStore stores[JOURNAL_ROOM];
} Journal;

Journal *journal_new(Arena *arena);
void journal_begin(Journal *journal, u32 groups);
/* Makes the stores that wait. False where the order of the workgroups may have mattered. */
bool journal_commit(const Journal *journal);
/* Leaves memory as it began. True if it has learnt of a buffer to store to in place, so that a new try may succeed. */
bool journal_undo(Journal *journal);

static inline u64 journal_bit(u32 region) { return 1ULL << region % JOURNAL_REGIONS; }
static inline bool journal_is_in_place(const Journal *journal, u32 region)
{
    return journal->in_place & journal_bit(region);
}

static inline bool journal_allows(Journal *journal, u32 region, bool stores)
{
    *(stores ? &journal->stored : &journal->loaded) |= journal_bit(region);
    return !(journal->loaded & journal->stored & ~journal->in_place);
}

/* For each access to a region that is in place. */
void journal_note_reach(Journal *journal, u32 group, u32 region, u32 offset, u64 bytes, bool stores);

/* Room for the next store; NULL if there is none. One of the two functions below then adds it. */
static inline PendingStore *journal_room(Journal *journal)
{
    return journal->count < JOURNAL_ROOM ? &journal->stores[journal->count] : NULL;
}

static inline void journal_defer(Journal *journal, u32 group)
{
    PendingStore *store = &journal->stores[journal->count++];

    store->next = NULL;
    *journal->ends[group] = store;
    journal->ends[group] = &store->next;
}

void journal_store_in_place(Journal *journal);

static inline bool journal_has_room_for_gang(const Journal *journal)
{
    return journal->count + GANG_CHUNKS <= JOURNAL_ROOM;
}

/* Bytes of a region that the first workgroups share out in their order, `share` to each. */
typedef struct {
    u8 *bytes;
    u32 region, offset, size, share;
} JournalLine;

/* Where to load them from or store them to; NULL if there is no room. A load must be from a region that is in place. */
u8 *journal_take_line(Journal *journal, const JournalLine *told, bool stores);

/* A constant `size` makes each lane's store one instruction. */
static inline __attribute__((always_inline)) void store_lanes(u8 *bytes, const u32 *offsets, const u32 *values,
                                                              u32 mask, size_t size)
{
    const size_t apart = words_for((u32)size * 8);

    if (mask == ~0U) {
#pragma GCC unroll 8
        for (size_t lane = 0; lane < CHUNK; lane++)
            memcpy(bytes + offsets[lane], values + lane * apart, size);
        return;
    }
    EACH_BIT(lane, mask)
        memcpy(bytes + offsets[lane], values + lane * apart, size);
}

/* The sizes of access that have fast paths. */
#define MAPPED_SIZES(X) X(1) X(2) X(4) X(8) X(12) X(16)
