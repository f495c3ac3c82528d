#include "sim/verify/sparse.h"

#include "sim/exec/rows.h"
#include "sim/inputs/given.h"

enum { MOST_LINES = 1 << 20, LONGEST_LOG = 1 << 13 };

bool sparse_is_given(const SparseMemory *memory, u64 address)
{
    const u32 index = (u32)(address >> 32) - REGION_FIRST;
    return index < REGION_BUFFERS - REGION_FIRST || (index < memory->region_count && memory->regions[index].size);
}

static u32 calls_that_reach(const SparseMemory *memory, u64 address)
{
    const u32 high = (u32)(address >> 32);
    u32 calls = high >= NOALIAS_FIRST && high < NOALIAS_END ? 0 : memory->calls;

    if (sparse_is_given(memory, address))
        return 0;
    EACH(zone, memory->zones)
        calls += zone->high == high ? zone->calls : 0;
    return calls;
}

static bool is_within(Extent extent, u64 address) { return address >= extent.start && address < extent.end; }

u64 sparse_place_after_calls(const SparseMemory *memory, MemorySpace space, u64 address, u64 place)
{
    if (space == MEMORY_GLOBAL)
        return place | (u64)calls_that_reach(memory, address) << ADDRESS_BITS;
    const bool is_own = space == MEMORY_PRIVATE ? address < memory->frame.end : is_within(memory->foreign_lds, address);
    return is_own || !memory->callees_reach_segments ? place : place | (u64)memory->calls << ADDRESS_BITS;
}

u32 sparse_initial_word(const SparseMemory *memory, MemorySpace space, u64 place)
{
    const u32 index = (u32)(place >> 32) - REGION_FIRST;

    if (space == MEMORY_GLOBAL && index < memory->region_count) {
        const Region *region = &memory->regions[index];
        u32 word;
        if (place >> 32 == REGION_GOT)
            return place & 4 ? (u32)(symbol_address((u32)place / 8) >> 32) : 0;
        if ((u32)place < region->size) {
            memcpy(&word, region->bytes + (u32)place, sizeof word);
            return word;
        }
    }
    if (!memory->callees_rewrite)
        place &= low_bits(ADDRESS_BITS);
    const u32 high = (u32)(place >> 32);
    const Fill *fill = space == MEMORY_GLOBAL ? generator_fill(memory->generator, (u16)high) : NULL;
    const u32 drawn = fill ? generate_filled(memory->generator, fill, zone_seed(memory->generator, high), (u32)place)
                           : generate_memory(memory->generator, (u32)place, memory_high(space, high));
    return memory->generator->given ? given_value(memory->generator->given, space, place, drawn) : drawn;
}

u32 sparse_word(const SparseMemory *memory, MemorySpace space, u64 place)
{
    enum { WHOLE_WORD = 15 };
    const Line *line = line_find(&memory->lines, line_key(space, place));
    u32 stored;

    if (!line)
        return sparse_initial_word(memory, space, place);
    const u32 written = (u32)line->written >> place % LINE_BYTES & WHOLE_WORD;
    memcpy(&stored, line->bytes + place % LINE_BYTES, sizeof stored);
    if (written == WHOLE_WORD && !memory->generator->given)
        return stored;
    /* The product spreads four bits to the lowest bit of each byte. */
    const u32 mask = written * 0x00204081 & 0x01010101;
    return (sparse_initial_word(memory, space, place) & ~(mask * 0xff)) | stored;
}

static u16 bytes_in_line(u32 offset, u32 count) { return (u16)(((1U << count) - 1) << offset); }

static void mark_written(Line *line, u16 bytes, bool is_atomic)
{
    line->written |= bytes;
    line->written_plainly |= is_atomic ? 0 : bytes;
}

static void store_across_lines(SparseMemory *memory, MemorySpace space, u64 place, const Store *store, u64 lane)
{
    u32 words[MAX_ACCESS_WORDS];

    for (u32 i = 0; i < store->word_count; i++)
        words[i] = store->words[i][lane];
    for (u32 at = 0, piece; at < store->bytes; at += piece) {
        Line *line = line_get(&memory->lines, line_key(space, place), sizeof *line);
        const u32 offset = place % LINE_BYTES;
        piece = MIN(store->bytes - at, LINE_BYTES - offset);
        memcpy(line->bytes + offset, (const u8 *)words + at, piece);
        mark_written(line, bytes_in_line(offset, piece), store->is_atomic);
        place = sparse_place_after(memory, space, place, piece);
    }
}

/* What all lanes of an access share. It is a copy, so that the compiler can keep it in registers. */
typedef struct {
    const SparseMemory *memory;
    MemorySpace space;
    u32 wave;
    bool is_direct; /* no address needs resolving, and no call has moved one */
} Placing;

static Placing placing_of(const SparseMemory *memory, MemorySpace space, u32 wave)
{
    return (Placing){memory, space, wave, space != MEMORY_FLAT && !sparse_is_moved(memory)};
}

typedef struct {
    MemorySpace space;
    u64 place;
} Placed;

LANE_INLINE Placed place_lane(Placing placing, u64 address, u64 lane)
{
    if (placing.is_direct)
        return (Placed){placing.space, sparse_first_place(placing.wave, placing.space, address, lane)};
    const MemorySpace space = resolve_space(placing.space, &address);
    return (Placed){space, sparse_place(placing.memory, placing.wave, space, address, lane)};
}

/* The loops over a lane's bytes are compiled for each common size. */
#define FOR_SIZE(bytes, function, ...) \
    ((bytes) == 1    ? function(1, __VA_ARGS__) \
     : (bytes) == 2  ? function(2, __VA_ARGS__) \
     : (bytes) == 4  ? function(4, __VA_ARGS__) \
     : (bytes) == 8  ? function(8, __VA_ARGS__) \
     : (bytes) == 16 ? function(16, __VA_ARGS__) \
                     : function(bytes, __VA_ARGS__))

LANE_INLINE void apply_store(u32 bytes, SparseMemory *memory, const Store *store)
{
    const Placing placing = placing_of(memory, store->space, store->wave);
    const bool is_atomic = store->is_atomic;

    EACH_BIT(lane, store->lanes) {
        const Placed to = place_lane(placing, store->addresses[lane], lane);
        const u32 offset = to.place % LINE_BYTES;
        if (offset + bytes > LINE_BYTES) {
            store_across_lines(memory, to.space, to.place, store, lane);
            continue;
        }
        Line *line = line_get(&memory->lines, line_key(to.space, to.place), sizeof *line);
        for (u32 at = 0; at + 4 <= bytes; at += 4)
            memcpy(line->bytes + offset + at, &store->words[at / 4][lane], 4);
        for (u32 at = bytes & ~3U; at < bytes; at++)
            line->bytes[offset + at] = (u8)(store->words[at / 4][lane] >> at % 4 * 8);
        mark_written(line, bytes_in_line(offset, bytes), is_atomic);
    }
}

static size_t store_size(u32 word_count)
{
    return (sizeof(Store) + (size_t)word_count * MAX_LANES * sizeof(u32)) / sizeof(u64);
}

#define EACH_STORE(store, memory) \
    for (const Store *store = (const Store *)(memory)->log.at; \
         store && (const u64 *)store < (memory)->log.at + (memory)->log.count; \
         store = (const Store *)((const u64 *)store + store_size(store->word_count)))

void sparse_settle(SparseMemory *memory)
{
    EACH_STORE(store, memory)
        FOR_SIZE(store->bytes, apply_store, memory, store);
    memory->log.count = 0;
}

static bool same_store(const Store *a, const Store *b)
{
    u64 difference = 0;

    if (memcmp(a, b, offsetof(Store, addresses)) != 0)
        return false;
    const size_t first = (size_t)__builtin_ctzll(a->lanes), count = 64 - (size_t)__builtin_clzll(a->lanes) - first;
    bool same = !memcmp(a->addresses + first, b->addresses + first, count * sizeof(u64));
    for (u32 i = 0; i < a->word_count; i++)
        same &= !memcmp(a->words[i] + first, b->words[i] + first, count * sizeof(u32));
    if (same)
        return true;
    EACH_BIT(lane, a->lanes) {
        difference |= a->addresses[lane] ^ b->addresses[lane];
        for (u32 i = 0; i < a->word_count; i++)
            difference |= (a->words[i][lane] ^ b->words[i][lane]) & low_bits((a->bytes - i * 4) * 8);
    }
    return !difference;
}

bool sparse_same_stores(const SparseMemory *a, const SparseMemory *b)
{
    if (a->log.count != b->log.count || a->lines.count != b->lines.count ||
        (a->lines.count && memcmp(a->lines.lines, b->lines.lines, a->lines.count * sizeof(Line)) != 0))
        return false;
    EACH_STORE(store, a)
        if (!same_store(store, (const Store *)(b->log.at + ((const u64 *)store - a->log.at))))
            return false;
    return true;
}

static u8 spaces_of(MemorySpace space)
{
    return (u8)(space == MEMORY_FLAT ? 1 << MEMORY_GLOBAL | 1 << MEMORY_LDS | 1 << MEMORY_PRIVATE : 1 << space);
}

static bool store(Wave *wave, const WaveAccess *made, u32 *const *words)
{
    SparseMemory *memory = (SparseMemory *)wave->memory;
    const Access *access = made->access;
    const u32 word_count = words_for(access->bytes * 8), size = (u32)store_size(word_count);
    const size_t first = (size_t)__builtin_ctzll(made->lanes),
                 count = 64 - (size_t)__builtin_clzll(made->lanes) - first;

    if (!sparse_admits(wave, made, true))
        return false;
    if (memory->log.count > LONGEST_LOG)
        sparse_settle(memory);
    if (memory->lines.count > MOST_LINES)
        return wave_stop(wave, made->step, WAVE_OUT_OF_STEPS, "the limit on stored bytes is reached", made->lanes);
    RESERVE(&memory->arena, memory->log, memory->log.count + size);

    Store *entry = (Store *)(memory->log.at + memory->log.count);
    entry->lanes = made->lanes;
    entry->bytes = access->bytes;
    entry->space = access->space;
    entry->wave = wave->index;
    entry->word_count = (u16)word_count;
    entry->is_atomic = access->atomic != LANE_none;
    memcpy(entry->addresses + first, made->addresses + first, count * sizeof(u64));
    for (u32 i = 0; i < word_count; i++)
        memcpy(entry->words[i] + first, words[i] + first, count * sizeof(u32));
    memory->log.count += size;
    memory->stored_spaces |= spaces_of(access->space);
    return true;
}

static void load_lane(const Wave *wave, const Access *access, u64 address, u64 lane, u32 *const *words)
{
    const SparseMemory *memory = (const SparseMemory *)wave->memory;
    const MemorySpace space = resolve_space(access->space, &address);
    const u64 start = sparse_place(memory, wave->index, space, address, lane) & ~3ULL, shift = address % 4 * 8;
    u64 window = sparse_word(memory, space, start);

    for (u32 i = 0; i * 4 < access->bytes; i++, window >>= 32) {
        if ((i + 1) * 4 < address % 4 + access->bytes)
            window |= (u64)sparse_word(memory, space, sparse_place_after(memory, space, start, (i + 1) * 4)) << 32;
        words[i][lane] = (u32)(window >> shift & low_bits((access->bytes - i * 4) * 8));
    }
}

/* Of the lanes of one load. */
typedef struct {
    u64 served;    /* by stored bytes alone */
    u64 untouched; /* by any store */
} Meeting;

typedef struct {
    u32 found, missing;
} Held;

/* Of the bytes that one line can have, from `at` on. Whole words are copied, so one that straddles lines is missing. */
LANE_INLINE Held load_piece(const LineTable *lines, Placed from, u32 at, u32 count, u32 *const *words, u64 lane)
{
    const Line *line = line_find(lines, line_key(from.space, from.place + at));
    const u32 offset = (from.place + at) % LINE_BYTES, wanted = bytes_in_line(offset, count);

    if (!line)
        return (Held){0, wanted};
    for (u32 i = 0; i < count; i += 4) {
        u32 word;
        memcpy(&word, line->bytes + offset + i, sizeof word);
        words[(at + i) / 4][lane] = word & (u32)low_bits((count - i) * 8);
    }
    return (Held){line->written & wanted, (~(u32)line->written & wanted) | at % 4};
}

static Held load_across_lines(const LineTable *lines, Placed from, u32 bytes, u32 *const *words, u64 lane)
{
    Held held = {0};

    if ((u32)from.place > 0 - bytes)
        return (Held){~0U, ~0U};
    for (u32 at = 0, count; at < bytes; at += count) {
        count = MIN(bytes - at, LINE_BYTES - (u32)(from.place + at) % LINE_BYTES);
        const Held piece = load_piece(lines, from, at, count, words, lane);
        held = (Held){held.found | piece.found, held.missing | piece.missing};
    }
    return held;
}

LANE_INLINE Meeting load_stored(u32 bytes, const Wave *wave, const WaveAccess *made, u32 *const *words)
{
    const SparseMemory *memory = (const SparseMemory *)wave->memory;
    const Placing placing = placing_of(memory, made->access->space, wave->index);
    const LineTable lines = memory->lines;
    Meeting meeting = {0};

    EACH_BIT(lane, made->lanes) {
        const Placed from = place_lane(placing, made->addresses[lane], lane);
        const Held held = from.place % LINE_BYTES + bytes <= LINE_BYTES
                              ? load_piece(&lines, from, 0, bytes, words, lane)
                              : load_across_lines(&memory->lines, from, bytes, words, lane);
        meeting.served |= (u64)!held.missing << lane;
        meeting.untouched |= (u64)!held.found << lane;
    }
    return meeting;
}

/* Stored bytes serve the lanes that they can, the generator serves untouched ones a row at a time, and the rest go one
 * by one. */
bool sparse_load(Wave *wave, const WaveAccess *made, u32 *const *words)
{
    SparseMemory *memory = (SparseMemory *)wave->memory;
    const Access *access = made->access;
    Meeting meeting = {.untouched = made->lanes};

    if (!sparse_admits(wave, made, false))
        return false;
    if (memory->stored_spaces & spaces_of(access->space)) {
        sparse_settle(memory);
        /* A recording must hear of every word that is read. */
        meeting = memory->generator->given ? (Meeting){0} : FOR_SIZE(access->bytes, load_stored, wave, made, words);
    }
    if (meeting.untouched & (meeting.untouched - 1) && !sparse_is_moved(memory) && !memory->generator->given)
        meeting.served |=
            meeting.untouched & ~generator_rows(wave)->memory(memory->generator, wave, access, meeting.untouched,
                                                              made->addresses, memory->region_count, words);
    EACH_BIT(lane, made->lanes & ~meeting.served)
        load_lane(wave, access, made->addresses[lane], lane, words);
    return true;
}

void sparse_init(SparseMemory *memory)
{
    *memory = (SparseMemory){{sparse_load, store}, .lines.line_size = sizeof(Line)};
}

void sparse_free(SparseMemory *memory)
{
    arena_free(&memory->arena);
    arena_free(&memory->lines.arena);
}

void sparse_reset(SparseMemory *memory)
{
    memory->log.count = memory->zones.count = memory->stored_addresses.count = 0;
    memory->calls = memory->stack_top = 0;
    memory->stored_spaces = 0;
    lines_clear(&memory->lines);
}
