#include "sim/exec/journal.h"

Journal *journal_new(Arena *arena)
{
    Journal *journal = arena_reserve_aligned(arena, sizeof *journal, _Alignof(Journal));

    journal->in_place = 0;
    journal->is_costly = false;
    return journal;
}

void journal_begin(Journal *journal, u32 groups)
{
    const Span empty = {UINT64_MAX, 0};

    journal->loaded = journal->stored = journal->count = journal->line_bytes = 0;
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

inline void journal_note_reach(Journal *journal, u32 group, u32 region, u32 offset, u64 bytes, bool stores)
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
    default:
        memcpy(store->bytes + store->offsets[0], store->line, store->size);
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

static void add_undoing(Journal *journal, PendingStore *store)
{
    store->next = journal->undoing;
    journal->undoing = store;
    journal->count++;
}

/* The store is left with the values that undo it. */
void journal_store_in_place(Journal *journal)
{
    PendingStore *store = &journal->stores[journal->count];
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
    add_undoing(journal, store);
}

/* Of `size` bytes from `done` on, whose values are the journal's next. */
static PendingStore *part_of_line(Journal *journal, JournalLine line, u32 done, u32 size)
{
    PendingStore *store = &journal->stores[journal->count];

    store->bytes = line.bytes;
    store->line = journal->lines + journal->line_bytes;
    store->size = size;
    store->stride = 0;
    store->offsets[0] = line.offset + done;
    journal->line_bytes += size;
    return store;
}

u8 *journal_take_line(Journal *journal, const JournalLine *told, bool stores)
{
    const JournalLine line = *told;
    const bool is_in_place = journal_is_in_place(journal, line.region);
    u8 *values = journal->lines + journal->line_bytes, *home = line.bytes + line.offset;

    if (stores && (!journal_has_room_for_gang(journal) || journal->line_bytes + line.size > JOURNAL_LINE_BYTES))
        return NULL;
    for (u32 group = 0, done = 0; done < line.size; group++, done += line.share) {
        const u32 size = MIN(line.share, line.size - done);
        if (is_in_place) {
            journal_note_reach(journal, group, line.region, line.offset + done, size, stores);
        } else {
            part_of_line(journal, line, done, size);
            journal_defer(journal, group);
        }
    }
    if (!is_in_place)
        return values;
    if (stores) {
        memcpy(values, home, line.size);
        add_undoing(journal, part_of_line(journal, line, 0, line.size));
    }
    return home;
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
