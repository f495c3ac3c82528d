/* G_MEMCPY, G_MEMMOVE and G_MEMSET. */
#include "sim/exec/addressing.h"
#include "sim/exec/handlers.h"

static u64 byte_address(const Wave *wave, MemorySpace space, u64 address)
{
    return space == MEMORY_FLAT ? flat_address(address, 0, space_mask(wave, space)) : address & space_mask(wave, space);
}

/* The byte that each lane moves in this round. A lane whose target lies above its source goes backwards. */
static u64 block_move_round(const Wave *wave, const Step *step, u64 round, u64 *from, u64 *to)
{
    const BlockMove *move = step->move;
    /* A flat address has its place in LDS or scratch in its low word. */
    const u64 compared = MAX(move->from.space, move->to.space) > MEMORY_FLAT ? UINT32_MAX : UINT64_MAX;
    u64 lanes = 0;

    EACH_BIT(lane, wave_mask(wave, step)) {
        const u64 target = wave_value(wave, step->src[0], lane), source = wave_value(wave, step->src[1], lane),
                  length = wave_value(wave, step->src[2], lane);
        const u64 at = !move->is_fill && (target & compared) > (source & compared) ? length - 1 - round : round;
        from[lane] = byte_address(wave, move->from.space, source + at);
        to[lane] = byte_address(wave, move->to.space, target + at);
        lanes |= (u64)(round < length) << lane;
    }
    return lanes;
}

static bool move_bytes(Wave *wave, const WaveAccess *made, u32 *const *words)
{
    NOTIFY(wave->observers, access, wave, made);
    return transfer(wave, made, words);
}

const Step *run_block_move(Wave *wave, const Step *step)
{
    const BlockMove *move = step->move;
    u64 from[MAX_LANES], to[MAX_LANES];
    u32 bytes[MAX_LANES], *const words[] = {move->is_fill ? wave->file + step->src[1][0] : bytes};

    for (u64 round = 0;; round++) {
        const u64 lanes = block_move_round(wave, step, round, from, to);
        if (!lanes)
            return step_after(step);
        wave->steps++;
        if (wave_is_out_of_steps(wave, step, NULL) || round > wave->longest_move)
            return wave_stop(wave, step, WAVE_OUT_OF_STEPS, "the step limit is reached", lanes);
        if (!move->is_fill && !move_bytes(wave, &(WaveAccess){step, &move->from, lanes, from, round}, words))
            return NULL;
        if (!move_bytes(wave, &(WaveAccess){step, &move->to, lanes, to, round}, words))
            return NULL;
    }
}
