/* The fast paths to buffers and LDS. */
#include "sim/exec/rows/gang_patterns.h"

/* The lowest and the highest offset among the lanes of a mask. */
static Extent extent_of(const u32 *low, u32 mask, u32 shift)
{
    u32 on[CHUNK], first = UINT32_MAX, last = 0;

    EACH_STRIP(at)
        strip_of_mask(on + at, &mask, at);
    EACH_LANE(lane) {
        const u32 offset = low[lane] + shift;
        first = MIN(first, offset | (on[lane] - 1));
        last = MAX(last, offset & -on[lane]);
    }
    return (Extent){first, last};
}

LANE_INLINE bool move_mapped(const Request *request, Reach reach, u32 group, u32 bytes, bool stores)
{
    Journal *journal = reach.journal;
    const bool is_in_place = journal && journal_is_in_place(journal, reach.region);

    if (journal)
        journal->is_costly = true;
    if (is_in_place) {
        const Extent extent = extent_of(request->low, request->mask, reach.shift);
        journal_note_reach(journal, group, reach.region, extent.start, (u64)extent.end - extent.start + bytes, stores);
    }
    if (!stores)
        return load_chunk(request, reach, bytes);

    PendingStore *pending = journal ? journal_room(journal) : NULL;
    if ((journal && !pending) || !store_chunk(request, reach, bytes, pending))
        return false;
    if (!pending)
        return true;
    pending->bytes = reach.bytes;
    pending->mask = request->mask;
    pending->stride = 0;
    if (is_in_place)
        journal_store_in_place(journal);
    else
        journal_defer(journal, group);
    return true;
}

/* The members that have any of these chunks. */
LANE_INLINE u32 members_of(const Wave *wave, u32 chunks)
{
    return (chunks | chunks >> (1U << wave->spread)) & wave->members;
}

/* Each wave's chunks go in order, and the waves too, for stores to one place. Returns those that are left, from the
 * first one on that is not in this reach. */
LANE_INLINE u32 move_in_reach(Wave *wave, const Step *step, u32 chunks, Reach reach, u32 bytes, bool stores)
{
    const u32 *masks = wave_slot(wave, step->mask), width = 1U << wave->spread;
    const Request first = request_of(wave, step->access, bytes, stores);

    EACH_BIT(member, members_of(wave, chunks)) {
        const Reach own = reach_of_member(wave, reach, member);
        EACH_BIT(index, chunks & (1U | 1U << width) << member) {
            const Request request = request_at(first, index, masks[index], bytes);
            if (request.mask && !move_mapped(&request, own, wave->group_of[member], bytes, stores))
                return chunks;
            chunks &= ~(1U << index);
        }
    }
    return 0;
}

LANE_INLINE const Step *run_mapped(Wave *wave, const Step *step, u32 bytes, bool stores)
{
    const Access *access = step->access;
    const bool is_one_base = shares_value(wave, access->base);
    u32 rest = wave->chunks, left = 0;

    if (wave->journal)
        wave->journal->is_costly |= !is_one_base;
    while (rest) {
        const u32 member = (u32)__builtin_ctz(members_of(wave, rest));
        const Chunk chunk = chunk_at(rest >> member & 1 ? member : member + (1U << wave->spread), wave->spread);
        const u32 mask = wave_slot(wave, step->mask)[chunk.index],
                  tried = is_one_base ? rest : chunks_from(wave, chunk);
        if (!mask) {
            rest &= ~(1U << chunk.index);
            continue;
        }
        const Request request = request_at(request_of(wave, access, 0, stores), chunk.index, mask, 0);
        Reach reach = {0};
        if (find_reach(wave, access, lead_of(wave, access, &request, member), bytes, stores, &reach))
            rest &= ~tried | move_in_reach(wave, step, tried, reach, bytes, stores);
        if (rest >> chunk.index & 1) {
            left |= chunks_from(wave, chunk);
            rest &= ~left;
        }
    }
    return left ? FOR_THIS_LEVEL(run_scratch_chunks)(wave, step, left) : step_after(step);
}

#define DEFINE_HANDLER(name, bytes, stores) \
    static __attribute__((noinline)) const Step *name##_by_chunks(Wave *wave, const Step *step) \
    { \
        if ((stores) && defer_all_spaced(wave, step, bytes)) \
            return step_after(step); \
        return run_mapped(wave, step, bytes, stores); \
    } \
    static const Step *name(Wave *wave, const Step *step) \
    { \
        return move_all_in_line(wave, step, bytes, stores) ? step_after(step) : name##_by_chunks(wave, step); \
    }
#define DEFINE_HANDLERS(bytes) DEFINE_HANDLER(load_##bytes, bytes, false) DEFINE_HANDLER(store_##bytes, bytes, true)
MAPPED_SIZES(DEFINE_HANDLERS)

/* For a series of words of LDS, which one look at the addresses serves. */
const Step *FOR_THIS_LEVEL(run_load_series)(Wave *wave, const Step *step)
{
    const BoundStep *series = (const BoundStep *)step;
    const size_t count = step->series_length, spread = wave->spread, leader = (size_t)__builtin_ctz(wave->members);
    const u32 *masks = wave_slot(wave, step->mask);
    const Request first = request_of(wave, step->access, 0, false);
    u32 *results[LONGEST_SERIES], beyond[LONGEST_SERIES], bytes = 0;

    for (size_t i = 0; i < count; i++) {
        results[i] = wave_slot(wave, series[i].step.access->result[0]);
        beyond[i] = (u32)(series[i].step.access->offset - step->access->offset);
        bytes = beyond[i] + sizeof(u32);
    }

    const Request leading = request_at(first, leader, ~0U, 0);
    Reach reach;
    if (!shares_value(wave, step->access->base) ||
        !reach_lds(wave, lead_of(wave, step->access, &leading, leader), bytes, &reach))
        return load_4(wave, step);
    EACH_BIT(index, wave->chunks) {
        const u32 mask = masks[index];
        const Request request = request_at(first, index, mask, 0);
        Nearby nearby;
        if (!find_nearby(&request, reach_of_member(wave, reach, chunk_at(index, spread).member), sizeof(u32), false,
                         &nearby))
            return load_4(wave, step);
        for (size_t i = 0; i < count; i++)
            load_nearby(&nearby, beyond[i], sizeof(u32), results[i] + index * CHUNK, mask);
    }
    return &series[count].step;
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
