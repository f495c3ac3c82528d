/* The steps that move values between rows, scalars and masks, and the level's table. */
#include "sim/exec/jit/stencil.h"
#include "sim/exec/rows/row_handler.h"

LANE_HANDLER(run_broadcast, mov, ROW, SCALAR, NONE, NONE, 0U, 0)
LANE_HANDLER(run_unpack, mov, ROW, MASK, NONE, NONE, 0U, 0)

/* Its lanes are those of the mask src1, since a scalar result has no mask of its own. */
static const Step *run_pack(Wave *wave, const Step *step)
{
    EACH_HALF(half, wave) {
        const u32 *row = wave_slot(wave, step->src[0][0] + half * CHUNK), *masks = wave_slot(wave, step->src[1][half]);
        u32 *bits = wave_slot(wave, step->dst[half]);
        EACH_BIT(member, wave->members)
            bits[member] = nonzero_lanes(row + member * CHUNK) & masks[member];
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

static const Step *run_permute(Wave *wave, const Step *step)
{
    const size_t last = wave->lanes / MAX_LANES, spread = wave->spread;
    const u32 *rows = wave_slot(wave, step->src[0][0]), *indexes = wave_slot(wave, step->src[1][0]);
    const u32 *masks = wave_slot(wave, step->mask);
    u32 *results = wave_slot(wave, step->dst[0]);

    EACH_BIT(member, wave->members) {
        u32 source[MAX_LANES], row[CHUNK];
        for (size_t half = 0; half <= last; half++)
            store_masked(source + half * CHUNK, rows + (member + (half << spread)) * CHUNK, ~0U);
        for (size_t half = 0; half <= last; half++) {
            const size_t index = member + (half << spread);
            look_up_in_wave(row, source, indexes + index * CHUNK, last);
            store_masked(results + index * CHUNK, row, masks[index]);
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
    EACH_BIT(index, wave->chunks)
        store_masked(wave->file + step->dst[0] + index * CHUNK, values + index * CHUNK, wave->file[step->mask + index]);
    return step_after(step);
}

const RowHandlers FOR_THIS_LEVEL(row_handlers) = {
    .name = LEVEL_NAME,
    .level = FOR_THIS_LEVEL(SIMD),
    .lanes = FOR_THIS_LEVEL(lane_handlers),
    .forms = FOR_THIS_LEVEL(form_handlers),
    .twins = FOR_THIS_LEVEL(twin_handlers),
    .shortcuts = FOR_THIS_LEVEL(shortcuts),
    .steps = {[STEP_BROADCAST] = run_broadcast,
              [STEP_PACK] = run_pack,
              [STEP_UNPACK] = run_unpack,
              [STEP_PERMUTE] = run_permute,
              [STEP_MATRIX] = FOR_THIS_LEVEL(run_matrix),
              [STEP_INPUT] = run_input,
              [STEP_PLACEHOLDER] = run_input},
    .gang_handler = FOR_THIS_LEVEL(gang_handler),
    .load_series = FOR_THIS_LEVEL(run_load_series),
    .mapped_access = FOR_THIS_LEVEL(mapped_access),
#ifdef __AVX512F__
    .stencils = &stencils_avx512,
#endif
};
