#include "sim/exec/journal.h"

Journal *journal_new(Arena *arena)
{
    Journal *journal = arena_reserve_aligned(arena, sizeof *journal, _Alignof(Journal));

    journal->in_place = 0;
    return journal;
}

void journal_begin(Journal *journal, u32 groups)
{
    const Span empty = {UINT64_MAX, 0};

    journal->loaded = journal->stored = journal->count = 0;
    journal->groups = groups;
    journal->undoing = NULL;
    for (u32 group = 0; group < groups; group++) {
        journal->firsts[group] = NULL;
        journal->ends[group] = &journal->firsts[group];
        EACH_BIT(region, journal->in_place)
            journal->reached[region][group] = (struct Reached){empty, empty};
    }
}

static void widen(Span *span, Span other)
{
    *span = (Span){MIN(span->first, other.first), MAX(span->last, other.last)};
}
static bool overlap(Span a, Span b) { return a.first <= b.last && b.first <= a.last; }

void journal_note_reach(Journal *journal, u32 group, u32 region, u32 offset, u64 bytes, bool stores)
{
    struct Reached *reached = &journal->reached[region % JOURNAL_REGIONS][group];
    const u64 first = (u64)region << 32 | offset;
    const Span span = {first, first + bytes - 1};

    widen(&reached->touched, span);
    if (stores)
        widen(&reached->stored, span);
}

static void land(const PendingStore *store)
{
    switch (store->size) {
#define STORE_LANES(size) \
    case size: \
        store_lanes(store->bytes, store->offsets, store->values, store->mask, size); \
        break;
        MAPPED_SIZES(STORE_LANES)
    default: /* a whole chunk's, in line, as if of one lane */
        memcpy(store->bytes + store->offsets[0], store->values, store->size);
    }
}

/* The stores to a structure's fields each pass over the same lines, so no pattern tells the host what comes next. They
 * fetch ahead of them as many bytes as they write. */
static inline __attribute__((always_inline)) void land_fields(const PendingStore *store, size_t size, const u8 **ahead)
{
    enum { LEAST_LEAD = 4 << 10, MOST_LEAD = 64 << 10 };
    const size_t apart = words_for((u32)size * 8), stride = store->stride;
    u8 *to = store->bytes + store->offsets[0];
    const u8 *fetched = (uintptr_t)*ahead - (uintptr_t)to - LEAST_LEAD < MOST_LEAD ? *ahead : to + LEAST_LEAD;

    *ahead = fetched + CHUNK * size;
#pragma GCC unroll 32
    for (size_t lane = 0; lane < CHUNK; lane++) {
        if (lane * size % CACHE_LINE < size)
            __builtin_prefetch(fetched + lane * size, 1);
        memcpy(to + lane * stride, store->values + lane * apart, size);
    }
}

static void land_spaced(const PendingStore *store, const u8 **ahead)
{
    switch (store->size) {
#define STORE_FIELDS(size) \
    case size: \
        land_fields(store, size, ahead); \
        break;
        MAPPED_SIZES(STORE_FIELDS)
    default:
        break;
    }
}

static inline void load_lanes(const PendingStore *store, u32 *values, size_t size)
{
    EACH_BIT(lane, store->mask)
        memcpy(values + lane * words_for((u32)size * 8), store->bytes + store->offsets[lane], size);
}

/* The store is left with the values that undo it. */
void journal_store_in_place(Journal *journal)
{
    PendingStore *store = &journal->stores[journal->count++];
    u32 before[COUNT(store->values)];
    size_t kept = sizeof(u32) * CHUNK * words_for(store->size * 8);

    switch (store->size) {
#define LOAD_LANES(size) \
    case size: \
        load_lanes(store, before, size); \
        break;
        MAPPED_SIZES(LOAD_LANES)
    default:
        kept = store->size;
        memcpy(before, store->bytes + store->offsets[0], kept);
    }
    land(store);
    memcpy(store->values, before, kept);
    store->next = journal->undoing;
    journal->undoing = store;
}

/* Each is held against all that those before it have reached. */
static bool keep_apart(const struct Reached *groups, u32 count)
{
    struct Reached earlier = groups[0];

    for (const struct Reached *group = groups + 1; group < groups + count; group++) {
        if (overlap(group->touched, earlier.stored) || overlap(group->stored, earlier.touched))
            return false;
        widen(&earlier.touched, group->touched);
        widen(&earlier.stored, group->stored);
    }
    return true;
}

bool journal_commit(const Journal *journal)
{
    const u8 *ahead = NULL;

    EACH_BIT(region, journal->in_place)
        if (!keep_apart(journal->reached[region], journal->groups))
            return false;
    for (u32 group = 0; group < journal->groups; group++) {
        for (const PendingStore *store = journal->firsts[group]; store; store = store->next) {
            if (store->stride)
                land_spaced(store, &ahead);
            else
                land(store);
        }
    }
    return true;
}

bool journal_undo(Journal *journal)
{
    const u64 learnt = journal->loaded & journal->stored & ~journal->in_place;

    for (const PendingStore *store = journal->undoing; store; store = store->next)
        land(store);
    journal->in_place |= learnt;
    return learnt;
}
