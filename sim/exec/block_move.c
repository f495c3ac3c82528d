/* G_MEMCPY, G_MEMMOVE and G_MEMSET. */
#include "sim/exec/addressing.h"
#include "sim/exec/handlers.h"

static u64 byte_address(const Wave *wave, MemorySpace space, u64 address)
{
    return space == MEMORY_FLAT ? flat_address(address, 0, space_mask(wave, space)) : address & space_mask(wave, space);
}

/* A move in progress. */
typedef struct {
    Wave *wave;
    const Step *step;
    u64 moved[MAX_LANES]; /* bytes */
    u64 from[MAX_LANES], to[MAX_LANES];
    u64 round, longest;
} Progress;

/* Finds the piece that each lane moves next. A lane whose target lies above its source goes backwards. */
static u64 lanes_with_piece(Progress *progress, u32 bytes)
{
    const Wave *wave = progress->wave;
    const Step *step = progress->step;
    const BlockMove *move = step->move;
    const MemorySpace from = move->from[0].space, to = move->to[0].space;
    /* A flat address has its place in LDS or scratch in its low word. */
    const u64 compared = MAX(from, to) > MEMORY_FLAT ? UINT32_MAX : UINT64_MAX;
    u64 lanes = 0;

    EACH_BIT(lane, wave_mask(wave, step)) {
        const u64 target = wave_value(wave, step->src[0], lane), source = wave_value(wave, step->src[1], lane),
                  moved = progress->moved[lane], left = wave_value(wave, step->src[2], lane) - moved;
        const u64 at = !move->is_fill && (target & compared) > (source & compared) ? left - bytes : moved;
        progress->from[lane] = byte_address(wave, from, source + at);
        progress->to[lane] = byte_address(wave, to, target + at);
        if (left < bytes)
            continue;
        lanes |= 1ULL << lane;
        progress->moved[lane] += bytes;
        progress->longest = MAX(progress->longest, moved + bytes);
    }
    return lanes;
}

static bool move_piece(const Progress *progress, const Access *access, u64 lanes, u32 *const *words)
{
    const WaveAccess made = {progress->step, access, lanes, access->stores ? progress->to : progress->from,
                             progress->round};

    NOTIFY(progress->wave->observers, access, progress->wave, &made);
    return transfer(progress->wave, &made, words);
}

/* Each byte of the longest move counts as an instruction. False where the wave has stopped. */
static bool move_pieces(Progress *progress, u32 size, u32 *const *words)
{
    Wave *wave = progress->wave;
    const Step *step = progress->step;
    const BlockMove *move = step->move;

    for (;; progress->round++) {
        const u64 counted = progress->longest, lanes = lanes_with_piece(progress, move->to[size].bytes);
        if (!lanes)
            return true;
        wave->steps += progress->longest - counted;
        if (wave_is_out_of_steps(wave, step, NULL) || progress->longest - 1 > wave->longest_move)
            return wave_stop(wave, step, WAVE_OUT_OF_STEPS, STEP_LIMIT_REACHED, lanes);
        if ((!move->is_fill && !move_piece(progress, &move->from[size], lanes, words)) ||
            !move_piece(progress, &move->to[size], lanes, words))
            return false;
    }
}

const Step *run_block_move(Wave *wave, const Step *step)
{
    const bool is_fill = step->move->is_fill;
    Progress progress = {wave, step};
    u32 rows[MAX_ACCESS_WORDS][MAX_LANES], *words[MAX_ACCESS_WORDS];
    u32 *const filler = wave->file + step->src[1][0];

    if (wave->moves_in_bulk) {
        for (u32 word = 0; word < MAX_ACCESS_WORDS; word++)
            words[word] = rows[is_fill ? 0 : word];
        for (u32 lane = 0; is_fill && lane < wave->lanes; lane++)
            rows[0][lane] = (u8)filler[lane] * (UINT32_MAX / UINT8_MAX);
        for (u32 size = MOVE_SIZES - 1; size; size--)
            if (!move_pieces(&progress, size, words))
                return NULL;
    }
    words[0] = is_fill ? filler : rows[0];
    return move_pieces(&progress, 0, words) ? step_after(step) : NULL;
}
