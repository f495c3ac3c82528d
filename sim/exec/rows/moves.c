/* The steps that move values between rows, scalars and masks, and the level's table. */
#include "sim/exec/rows/level.h"

/* The commonest step of a trial, which has no use for strips. */
static const Step *run_move(Wave *first, const Step *step)
{
    const u32 to = step->dst[0], from = step->src[0][0], mask = step->mask;
    const size_t last = last_chunk(first);

    EACH_PARTNER(wave, first)
        EACH_CHUNK(chunk, wave, last)
            store_masked(chunk.rows + to, chunk.rows + from, chunk.file[mask + chunk.index]);
    return step_after(step);
}

static const Step *run_broadcast(Wave *first, const Step *step)
{
    const Step own = *step;
    const size_t last = last_chunk(first);

    EACH_PARTNER(wave, first) {
        u32 row[CHUNK];
        EACH_STRIP(at)
            strip_fill(row + at, wave->file[own.src[0][0]]);
        EACH_CHUNK(chunk, wave, last)
            store_masked(chunk.rows + own.dst[0], row, chunk.file[own.mask + chunk.index]);
    }
    return step_after(step);
}

/* Its lanes are those of the mask src1, since a scalar result has no mask of its own. */
static const Step *run_pack(Wave *first, const Step *step)
{
    const Step own = *step;
    const size_t last = last_chunk(first);

    EACH_PARTNER(wave, first) {
        u32 packed[MAX_LANES / CHUNK];
        EACH_CHUNK(chunk, wave, last)
            packed[chunk.index] = nonzero_lanes(chunk.rows + own.src[0][0]) & chunk.file[own.src[1][0] + chunk.index];
        write_packed(wave, &own, packed, last);
    }
    return step_after(step);
}

static const Step *run_unpack(Wave *first, const Step *step)
{
    const size_t last = last_chunk(first);

    EACH_PARTNER(wave, first) {
        EACH_CHUNK(chunk, wave, last) {
            u32 row[CHUNK];
            EACH_STRIP(at)
                strip_of_mask(row + at, chunk.file[step->src[0][chunk.index]], at);
            store_masked(chunk.rows + step->dst[0], row, chunk.file[step->mask + chunk.index]);
        }
    }
    return step_after(step);
}

/* to[lane] = words[index[lane] % the wave's lanes]. Most shuffles keep each strip's lanes together. */
LANE_INLINE void look_up_in_wave(u32 *to, const u32 *words, const u32 *index, size_t last)
{
    const u32 kept = ((u32)last + 1) * CHUNK - 1, strip_bits = kept & ~(STRIP - 1U);
    u32 offsets[CHUNK], astray[CHUNK];

    EACH_STRIP(at) {
        EACH_STRIP_LANE(lane) {
            offsets[at + lane] = (index[at + lane] & kept) * (u32)sizeof *words;
            astray[at + lane] = (index[at + lane] ^ index[at]) & strip_bits;
        }
    }
    if (any_nonzero(astray)) {
        gather_words(to, (const u8 *)words, offsets);
        return;
    }
    EACH_LANE(lane)
        offsets[lane] %= STRIP * sizeof *words;
    EACH_STRIP(at)
        strip_pick(to + at, (const u8 *)(words + (index[at] & strip_bits)), offsets + at);
}

static const Step *run_permute(Wave *first, const Step *step)
{
    const size_t last = last_chunk(first);

    EACH_PARTNER(wave, first) {
        u32 source[MAX_LANES];
        EACH_CHUNK(chunk, wave, last)
            store_masked(source + chunk.index * CHUNK, chunk.rows + step->src[0][0], ~0U);
        EACH_CHUNK(chunk, wave, last) {
            u32 row[CHUNK];
            look_up_in_wave(row, source, chunk.rows + step->src[1][0], last);
            store_masked(chunk.rows + step->dst[0], row, chunk.file[step->mask + chunk.index]);
        }
    }
    return step_after(step);
}

static const Step *run_input(Wave *wave, const Step *step)
{
    const u32 *values = wave->host.input(wave->host.context, wave, step);

    if (step->is_scalar) {
        wave->file[step->dst[0]] = *values;
        return step_after(step);
    }
    EACH_CHUNK(chunk, wave, last_chunk(wave))
        store_masked(chunk.rows + step->dst[0], values + chunk.index * CHUNK, chunk.file[step->mask + chunk.index]);
    return step_after(step);
}

FOR_PARTNERS(run_matrices, FOR_THIS_LEVEL(run_matrix))

const RowHandlers FOR_THIS_LEVEL(row_handlers) = {
    .name = LEVEL_NAME,
    .level = FOR_THIS_LEVEL(SIMD),
    .lanes = FOR_THIS_LEVEL(lane_handlers),
    .forms = FOR_THIS_LEVEL(form_handlers),
    .steps = {[STEP_BROADCAST] = run_broadcast,
              [STEP_PACK] = run_pack,
              [STEP_UNPACK] = run_unpack,
              [STEP_PERMUTE] = run_permute,
              [STEP_MATRIX] = run_matrices,
              [STEP_INPUT] = run_input,
              [STEP_PLACEHOLDER] = run_input},
    .move = run_move,
    .load_series = FOR_THIS_LEVEL(run_load_series),
    .mapped_access = FOR_THIS_LEVEL(mapped_access),
};
