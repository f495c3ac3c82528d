/* The fast paths to buffers and LDS. */
#include "sim/exec/journal.h"
#include "sim/exec/rows/request.h"

enum { PREFETCH_DISTANCE = 2048, CACHE_LINE = 64, STRIP_BYTES = STRIP * sizeof(u32) };

/* A lane with this high word, whose low word is at most `span` above `least`, is wholly in the region, at that word
 * plus `shift`. */
typedef struct {
    u8 *bytes;
    u32 high, shift, least, span;
    u32 pitch; /* from one workgroup's bytes to the next, where each has its own */
    u32 region;
    Journal *journal; /* that must hear of the access */
} Reach;

_Static_assert(QUAD == (u32)JOURNAL_WORDS, "a pending store holds a chunk's");

LANE_INLINE bool reach_lds(const Wave *wave, Lead lead, u32 bytes, Reach *reach)
{
    *reach = (Reach){wave->lds.bytes, lead.high, (u32)lead.base, -(u32)lead.base, (u32)wave->lds.size - bytes,
                     wave->lds_pitch};
    return wave->lds.size >= bytes;
}

LANE_INLINE bool find_reach(const Wave *wave, const Access *access, Lead lead, u32 bytes, bool stores, Reach *reach)
{
    if (access->space == MEMORY_LDS)
        return reach_lds(wave, lead, bytes, reach);

    const u64 address = lead.base + (lead.low | (u64)lead.high << 32);
    const u32 index = (u32)(address >> 32) - REGION_FIRST, offset = (u32)address;
    if (index >= wave->region_count)
        return is_in_aperture(access, lead, APERTURE_SHARED) && reach_lds(wave, lead, bytes, reach);

    const Region region = wave->regions[index];
    const u64 room = MIN(region.size, UINT32_MAX) - offset - bytes;
    const u32 below = MIN(lead.low, offset), span = below + (u32)MIN(room, ~lead.low);
    *reach = (Reach){region.bytes, lead.high, offset - lead.low, lead.low - below, span, .region = index};
    if ((i64)room < 0 || !wave->journal)
        return (i64)room >= 0;
    if (stores || journal_is_in_place(wave->journal, index))
        reach->journal = wave->journal;
    return journal_allows(wave->journal, index, stores);
}

LANE_INLINE Reach reach_of_member(const Wave *wave, Reach reach, size_t member)
{
    reach.bytes += wave->group_of[member] * reach.pitch;
    return reach;
}

/* Neighbouring lanes mostly load from one place, or from one after another. A strip then takes one wide load. */
typedef struct {
    u32 distances[CHUNK]; /* from the strip's first lane */
    const u8 *starts[CHUNK / STRIP];
} Nearby;

LANE_INLINE bool find_nearby(const Request *request, Reach reach, u32 unit, bool has_highs, Nearby *nearby)
{
    const u32 farthest = STRIP_BYTES - unit;
    u32 astray[CHUNK], highest = 0;

    EACH_STRIP(at) {
        const u32 origin = request->low[at];
        highest = MAX(highest, origin - reach.least);
        EACH_STRIP_LANE(lane) {
            nearby->distances[at + lane] = request->low[at + lane] - origin;
            astray[at + lane] = nearby->distances[at + lane] & ~farthest;
        }
    }
    if (has_highs)
        find_other_highs(request, reach.high, astray);
    if ((u64)highest + farthest > reach.span || any_nonzero(astray))
        return false;
    EACH_STRIP(at)
        nearby->starts[at / STRIP] = reach.bytes + (request->low[at] + reach.shift);
    return true;
}

LANE_INLINE void load_nearby(const Nearby *nearby, size_t beyond, u32 unit, u32 *result, u32 mask)
{
    u32 values[CHUNK];

    EACH_STRIP(at)
        strip_pick(values + at, nearby->starts[at / STRIP] + beyond, nearby->distances + at);
    if (unit < sizeof(u32))
        EACH_LANE(lane)
            values[lane] = values[lane] >> nearby->distances[lane] % sizeof(u32) * 8 & kept_bits(unit);
    store_masked(result, values, mask);
}

LANE_INLINE bool load_if_nearby(const Request *request, Reach reach, u32 bytes)
{
    const u32 unit = MIN(bytes, (u32)sizeof(u32));
    Nearby nearby;

    if (!find_nearby(request, reach, unit, request->access->address[1], &nearby))
        return false;
    for (size_t word = 0; word < words_for(bytes * 8); word++)
        load_nearby(&nearby, word * sizeof(u32), unit, request_row(request, request->access->result[word]),
                    request->mask);
    return true;
}

/* Whether each lane's bytes follow those of the one before, idle lanes included. */
LANE_INLINE bool is_in_line(const Request *request, Reach reach, u32 bytes)
{
    const u32 origin = request->low[0];
    u32 astray[CHUNK];

    if (request->low[CHUNK - 1] - origin != (CHUNK - 1) * bytes ||
        (u64)(origin - reach.least) + (CHUNK - 1) * bytes > reach.span)
        return false;
    for (u32 lane = 0; lane < CHUNK; lane++)
        astray[lane] = (request->low[lane] - lane * bytes) ^ origin;
    find_other_highs(request, reach.high, astray);
    return !any_nonzero(astray);
}

LANE_INLINE void prefetch_ahead(const u8 *start, u32 bytes)
{
    for (size_t line = 0; line < CHUNK * bytes; line += CACHE_LINE)
        __builtin_prefetch(start + PREFETCH_DISTANCE + line);
}

LANE_INLINE void write_results(const Request *request, u32 values[][CHUNK], u32 bytes)
{
    for (size_t word = 0; word < words_for(bytes * 8); word++)
        store_masked(request_row(request, request->access->result[word]), values[word], request->mask);
}

LANE_INLINE u16 half_at(const u8 *bytes)
{
    u16 half;
    memcpy(&half, bytes, sizeof half);
    return half;
}

LANE_INLINE void load_in_line(const Request *request, Reach reach, u32 bytes)
{
    const u8 *from = reach.bytes + (request->low[0] + reach.shift);
    u32 values[QUAD][CHUNK], offsets[CHUNK];

    if (bytes == 1) {
        EACH_LANE(lane)
            values[0][lane] = from[lane];
    } else if (bytes == sizeof(u16)) {
        EACH_LANE(lane)
            values[0][lane] = half_at(from + lane * sizeof(u16));
    } else if (bytes == sizeof(u32)) {
        EACH_STRIP(at)
            strip_copy(values[0] + at, from + at * sizeof(u32));
    } else {
        for (u32 lane = 0; lane < CHUNK; lane++)
            offsets[lane] = lane * bytes;
        gather_quads(values, from, offsets, bytes);
    }
    write_results(request, values, bytes);
    prefetch_ahead(from, bytes);
}

/* Values of more than a word come to lie a quad apart. */
LANE_INLINE void collect_data(const Request *request, u32 bytes, void *values)
{
    const u32 *rows[QUAD];

    for (size_t word = 0; word < QUAD; word++)
        rows[word] = request_row(request, request->access->data[MIN(word, words_for(bytes * 8) - 1)]);
    if (bytes > sizeof(u32))
        interleave_rows(values, rows);
    else
        store_masked(values, rows[0], ~0U);
}

/* Of all lanes. */
LANE_INLINE void store_in_line(const Request *request, Reach reach, u32 bytes, PendingStore *pending)
{
    const u32 offset = request->low[0] + reach.shift;
    u8 *to = pending ? (u8 *)pending->values : reach.bytes + offset;
    u32 values[CHUNK * QUAD];

    prefetch_ahead(reach.bytes + offset, bytes);
    if (pending) {
        pending->offsets[0] = offset;
        pending->size = CHUNK * bytes;
    }
    if (bytes == sizeof(u32) || bytes == QUAD_BYTES) {
        collect_data(request, bytes, to);
        return;
    }
    collect_data(request, bytes, values);
    EACH_LANE(lane) {
        const u16 half = (u16)values[lane];
        if (bytes == 1)
            to[lane] = (u8)half;
        else
            memcpy(to + lane * bytes, bytes == sizeof half ? (const void *)&half : values + lane * QUAD, bytes);
    }
}

/* An idle lane gets the lowest offset in reach. False if a lane that is on is out of reach. */
LANE_INLINE bool find_offsets(const Request *request, Reach reach, u32 *offsets)
{
    const u32 spare = reach.least + reach.shift;
    u32 astray[CHUNK], on[CHUNK];

    EACH_STRIP(at)
        strip_of_mask(on + at, &request->mask, at);
    EACH_LANE(lane) {
        const u32 offset = request->low[lane] + reach.shift;
        astray[lane] = request->low[lane] - reach.least > reach.span;
        offsets[lane] = on[lane] ? offset : spare;
    }
    find_other_highs(request, reach.high, astray);
    return !(nonzero_lanes(astray) & request->mask);
}

LANE_INLINE bool load_scattered(const Request *request, Reach reach, u32 bytes)
{
    u32 offsets[CHUNK], values[QUAD][CHUNK];

    if (!find_offsets(request, reach, offsets))
        return false;
    if (bytes > sizeof(u32)) {
        gather_quads(values, reach.bytes, offsets, bytes);
    } else {
        gather_words(values[0], reach.bytes, offsets);
        EACH_LANE(lane)
            values[0][lane] &= kept_bits(bytes);
    }
    write_results(request, values, bytes);
    return true;
}

LANE_INLINE bool store_scattered(const Request *request, Reach reach, u32 bytes, PendingStore *pending)
{
    PendingStore at_once, *store = pending ?: &at_once;

    if (!find_offsets(request, reach, store->offsets))
        return false;
    collect_data(request, bytes, store->values);
    store->size = bytes;
    if (!pending)
        store_lanes(reach.bytes, at_once.offsets, at_once.values, request->mask, bytes);
    return true;
}

LANE_INLINE bool load_chunk(const Request *request, Reach reach, u32 bytes)
{
    if (!is_in_line(request, reach, bytes))
        return load_if_nearby(request, reach, bytes) || load_scattered(request, reach, bytes);
    load_in_line(request, reach, bytes);
    return true;
}

/* A store that is given room in a journal goes there instead. */
LANE_INLINE bool store_chunk(const Request *request, Reach reach, u32 bytes, PendingStore *pending)
{
    if (request->mask != ~0U || !is_in_line(request, reach, bytes))
        return store_scattered(request, reach, bytes, pending);
    store_in_line(request, reach, bytes, pending);
    return true;
}

static void note_reach(const Request *request, Reach reach, u32 group, u32 bytes, bool stores)
{
    u32 on[CHUNK], first = UINT32_MAX, last = 0;

    EACH_STRIP(at)
        strip_of_mask(on + at, &request->mask, at);
    EACH_LANE(lane) {
        const u32 offset = request->low[lane] + reach.shift;
        first = MIN(first, offset | (on[lane] - 1));
        last = MAX(last, offset & -on[lane]);
    }
    journal_note_reach(reach.journal, group, reach.region, first, (u64)last - first + bytes, stores);
}

LANE_INLINE bool move_mapped(const Wave *wave, const Request *request, Reach reach, u32 bytes, bool stores)
{
    Journal *journal = reach.journal;
    const u32 group = wave->group_of[request->chunk.member];
    const bool is_in_place = journal && journal_is_in_place(journal, reach.region);

    if (is_in_place)
        note_reach(request, reach, group, bytes, stores);
    if (!stores)
        return load_chunk(request, reach, bytes);

    PendingStore *pending = journal ? journal_room(journal) : NULL;
    if ((journal && !pending) || !store_chunk(request, reach, bytes, pending))
        return false;
    if (!pending)
        return true;
    pending->bytes = reach.bytes;
    pending->mask = request->mask;
    if (is_in_place)
        journal_store_in_place(journal);
    else
        journal_defer(journal, group);
    return true;
}

/* Each wave's chunks go in order, and the waves too, for stores to one place. Returns those that are left, from the
 * first one on that is not in this reach. */
LANE_INLINE u32 move_in_reach(Wave *wave, const Step *step, u32 chunks, Reach reach, u32 bytes, bool stores)
{
    const u32 *masks = wave_slot(wave, step->mask), width = 1U << wave->spread;

    EACH_BIT(member, (chunks | chunks >> width) & wave->members) {
        const Reach own = reach_of_member(wave, reach, member);
        for (size_t index = member; chunks >> index & 1 || index < width; index += width) {
            const Request request =
                request_of(wave, step->access, (Chunk){index, member, index >= width}, masks[index]);
            if (chunks >> index & 1 && request.mask && !move_mapped(wave, &request, own, bytes, stores))
                return chunks;
            chunks &= ~(1U << index);
        }
    }
    return 0;
}

LANE_INLINE const Step *run_mapped(Wave *wave, const Step *step, u32 bytes, bool stores)
{
    const u32 *masks = wave_slot(wave, step->mask), width = 1U << wave->spread;
    const bool is_one_base = shares_base(wave, step->access);
    u32 rest = wave->chunks, left = 0;

    while (rest) {
        const u32 member = (u32)__builtin_ctz((rest | rest >> width) & wave->members);
        const Chunk chunk = chunk_at(rest >> member & 1 ? member : member + width, wave->spread);
        const Request request = request_of(wave, step->access, chunk, masks[chunk.index]);
        const u32 tried = is_one_base ? rest : chunks_from(wave, chunk);
        Reach reach = {0};
        if (!request.mask) {
            rest &= ~(1U << chunk.index);
            continue;
        }
        const bool is_found = find_reach(wave, step->access, lead_of(wave, &request), bytes, stores, &reach);
        rest &= ~tried | (is_found ? move_in_reach(wave, step, tried, reach, bytes, stores) : tried);
        if (rest >> chunk.index & 1) {
            left |= chunks_from(wave, chunk);
            rest &= ~left;
        }
    }
    return left ? FOR_THIS_LEVEL(run_scratch_chunks)(wave, step, left) : step_after(step);
}

#define DEFINE_HANDLERS(bytes) \
    static const Step *load_##bytes(Wave *wave, const Step *step) { return run_mapped(wave, step, bytes, false); } \
    static const Step *store_##bytes(Wave *wave, const Step *step) { return run_mapped(wave, step, bytes, true); }
MAPPED_SIZES(DEFINE_HANDLERS)

/* For a series of words of LDS, which one look at the addresses serves. */
const Step *FOR_THIS_LEVEL(run_load_series)(Wave *wave, const Step *step)
{
    const BoundStep *series = (const BoundStep *)step, *end = series + step->series_length;
    const i64 lowest = step->access->offset;
    const u32 bytes = (u32)(end[-1].step.access->offset - lowest) + sizeof(u32);

    EACH_BIT(index, wave->chunks) {
        const u32 mask = wave_slot(wave, step->mask)[index];
        const Request request = request_of(wave, step->access, chunk_at(index, wave->spread), mask | 1);
        Reach reach;
        Nearby nearby;
        if (!reach_lds(wave, lead_of(wave, &request), bytes, &reach) ||
            !find_nearby(&request, reach_of_member(wave, reach, request.chunk.member), sizeof(u32), false, &nearby))
            return load_4(wave, step);
        for (const BoundStep *load = series; load < end; load++)
            load_nearby(&nearby, (size_t)(load->step.access->offset - lowest), sizeof(u32),
                        request_row(&request, load->step.access->result[0]), mask);
    }
    return &end->step;
}

Handler *FOR_THIS_LEVEL(mapped_access)(const Access *access)
{
#define LIST_HANDLERS(bytes) [bytes] = {load_##bytes, store_##bytes},
    static Handler *const handlers[][2] = {MAPPED_SIZES(LIST_HANDLERS)};

    if (access->space == MEMORY_GDS)
        return NULL;
    if (access->space == MEMORY_PRIVATE)
        return access->bytes < sizeof(u32) || access->bytes % sizeof(u32) == 0 ? FOR_THIS_LEVEL(run_scratch) : NULL;
    return access->bytes < COUNT(handlers) ? handlers[access->bytes][access->stores] : NULL;
}
