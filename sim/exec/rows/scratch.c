/* The fast paths to scratch. */
#include "sim/exec/rows/request.h"

static bool fits_scratch(const Wave *wave, u32 address, u32 bytes)
{
    return (u64)address + bytes <= wave->scratch.size && address % sizeof(u32) + MIN(bytes, sizeof(u32)) <= sizeof(u32);
}

LANE_INLINE u32 merged_word(u32 old, u32 data, u32 kept, u32 shift)
{
    return (old & ~(kept << shift)) | (data & kept) << shift;
}

/* Between a chunk of scratch and one of a register. */
LANE_INLINE void move_chunk(u32 *held, u32 *own, const u32 *mask, u32 bytes, bool stores, u32 shift)
{
    const u32 kept = kept_bits(bytes);
    u32 values[CHUNK];

    if (bytes >= sizeof(u32)) {
        store_under(stores ? held : own, stores ? own : held, mask);
        return;
    }
    EACH_LANE(lane)
        values[lane] = stores ? merged_word(held[lane], own[lane], kept, shift) : held[lane] >> shift & kept;
    store_under(stores ? held : own, values, mask);
}

/* Where these chunks have one address in all lanes. */
LANE_INLINE void move_rows(Wave *wave, const Step *step, u32 chunks, u32 address)
{
    const Access *access = step->access;
    const u32 *masks = wave_slot(wave, step->mask), bytes = access->bytes;
    const bool stores = access->stores;

    for (u32 word = 0; word < words_for(bytes * 8); word++) {
        u32 *held = scratch_row(wave, address + word * 4);
        u32 *own = wave_slot(wave, (stores ? access->data : access->result)[word]);
        EACH_BIT(index, chunks)
            move_chunk(held + index * CHUNK, own + index * CHUNK, masks + index, bytes, stores, address % 4 * 8);
    }
}

static bool move_scratch_lanes(Wave *wave, const Access *access, const Request *request, u32 base, size_t index)
{
    u32 *column = scratch_row(wave, 0) + index * CHUNK;
    const u32 kept = kept_bits(access->bytes), mask = request->mask;
    const size_t lanes = (size_t)wave->lanes << wave->spread;
    u32 addresses[CHUNK], astray[CHUNK];

    EACH_LANE(lane) {
        addresses[lane] = request->low[lane] + base;
        astray[lane] = (addresses[lane] > (u32)wave->scratch.size - access->bytes) |
                       (addresses[lane] % 4 + MIN(access->bytes, 4U) > 4);
    }
    if (nonzero_lanes(astray) & mask)
        return false;
    for (size_t word = 0; word < words_for(access->bytes * 8); word++, column += lanes) {
        u32 *values = wave_slot(wave, (access->stores ? access->data : access->result)[word]) + index * CHUNK;
        if (access->stores) {
            EACH_BIT(lane, mask) {
                u32 *held = column + addresses[lane] / 4 * lanes + lane;
                *held = merged_word(*held, values[lane], kept, addresses[lane] % 4 * 8);
            }
        } else {
            EACH_BIT(lane, mask)
                values[lane] = column[addresses[lane] / 4 * lanes + lane] >> addresses[lane] % 4 * 8 & kept;
        }
    }
    return true;
}

/* For accesses whose words each lie within a word of scratch. Most have one address in all lanes, and so take rows. */
LANE_INLINE bool move_scratch(Wave *wave, const Step *step, const Request *request, Lead lead, size_t index)
{
    const Access *access = step->access;
    const u32 address = lead.low + (u32)lead.base;
    u32 apart[CHUNK] = {0};

    if (!fits_scratch(wave, address, access->bytes))
        return false;
    if (access->space == MEMORY_FLAT) {
        find_other_highs(request, lead.high, apart);
        if (nonzero_lanes(apart) & request->mask)
            return false;
    }
    EACH_LANE(lane)
        apart[lane] = request->low[lane] ^ lead.low;
    if (nonzero_lanes(apart) & request->mask)
        return move_scratch_lanes(wave, access, request, (u32)lead.base, index);
    move_rows(wave, step, 1U << index, address);
    return true;
}

const Step *FOR_THIS_LEVEL(run_scratch_chunks)(Wave *wave, const Step *step, u32 chunks)
{
    u32 left = 0;

    EACH_BIT(index, chunks) {
        const Chunk chunk = chunk_at(index, wave->spread);
        const u32 mask = wave_slot(wave, step->mask)[index];
        if (!mask || left >> index & 1)
            continue;
        const Request request = request_at(request_of(wave, step->access, 0, false), index, mask, 0);
        const Lead lead = lead_of(wave, step->access, &request, chunk.member);
        const bool is_scratch =
            step->access->space == MEMORY_PRIVATE || is_in_aperture(step->access, lead, APERTURE_PRIVATE);
        if (!is_scratch || !move_scratch(wave, step, &request, lead, index))
            left |= chunks_from(wave, chunk);
    }
    return left ? run_access_chunks(wave, step, left) : step_after(step);
}

const Step *FOR_THIS_LEVEL(run_scratch)(Wave *wave, const Step *step)
{
    const Access *access = step->access;
    const u32 address = wave_slot(wave, access->base[0])[__builtin_ctz(wave->members)] + (u32)access->offset;

    if (access->address[0] || !shares_value(wave, access->base) || !fits_scratch(wave, address, access->bytes))
        return FOR_THIS_LEVEL(run_scratch_chunks)(wave, step, wave->chunks);
    move_rows(wave, step, wave->chunks, address);
    return step_after(step);
}
