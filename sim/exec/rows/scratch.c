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

LANE_INLINE void move_scratch_row(const Request *request, size_t word, u32 *row, u32 shift)
{
    const Access *access = request->access;
    const u32 kept = kept_bits(access->bytes), *data = request_row(request, access->data[word]);
    u32 values[CHUNK];

    if (access->stores) {
        EACH_LANE(lane)
            values[lane] = merged_word(row[lane], data[lane], kept, shift);
        store_masked(row, values, request->mask);
        return;
    }
    EACH_LANE(lane)
        values[lane] = row[lane] >> shift & kept;
    store_masked(request_row(request, access->result[word]), values, request->mask);
}

static bool move_scratch_lanes(const Wave *wave, const Request *request, u32 *column)
{
    const Access *access = request->access;
    const u32 kept = kept_bits(access->bytes), mask = request->mask;
    const size_t lanes = (size_t)wave->lanes << wave->spread;
    u32 addresses[CHUNK], astray[CHUNK];

    EACH_LANE(lane) {
        addresses[lane] = request->low[lane] + (u32)request->base;
        astray[lane] = (addresses[lane] > (u32)wave->scratch.size - access->bytes) |
                       (addresses[lane] % 4 + MIN(access->bytes, 4U) > 4);
    }
    if (nonzero_lanes(astray) & mask)
        return false;
    for (size_t word = 0; word < words_for(access->bytes * 8); word++, column += lanes) {
        u32 *values = request_row(request, (access->stores ? access->data : access->result)[word]);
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
LANE_INLINE bool move_scratch(const Wave *wave, const Request *request)
{
    const Access *access = request->access;
    const u32 first_low = request->low[request->first], address = first_low + (u32)request->base;
    const size_t column = request->chunk.index * CHUNK;
    u32 apart[CHUNK] = {0};

    if (!fits_scratch(wave, address, access->bytes))
        return false;
    if (access->space == MEMORY_FLAT) {
        find_other_highs(request, apart);
        if (nonzero_lanes(apart) & request->mask)
            return false;
    }
    EACH_LANE(lane)
        apart[lane] = request->low[lane] ^ first_low;
    if (access->address[0] && nonzero_lanes(apart) & request->mask)
        return move_scratch_lanes(wave, request, scratch_row(wave, 0) + column);
    for (size_t word = 0; word < words_for(access->bytes * 8); word++)
        move_scratch_row(request, word, scratch_row(wave, address + (u32)word * 4) + column, address % 4 * 8);
    return true;
}

const Step *FOR_THIS_LEVEL(run_scratch_chunks)(Wave *wave, const Step *step, u32 chunks)
{
    u32 left = 0;

    EACH_BIT(index, chunks) {
        const Chunk chunk = chunk_at(index, wave->spread);
        const u32 mask = wave_slot(wave, step->mask)[index];
        if (!mask)
            continue;
        const Request request = request_of(wave, step->access, chunk, mask);
        const bool is_scratch = step->access->space == MEMORY_PRIVATE || is_in_aperture(&request, APERTURE_PRIVATE);
        if (!(left >> index & 1) && (!is_scratch || !move_scratch(wave, &request)))
            left |= chunks_from(wave, chunk);
    }
    return left ? run_access_chunks(wave, step, left) : step_after(step);
}
