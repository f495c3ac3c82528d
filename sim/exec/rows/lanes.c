/* Runs a lane function, or moves data, for a whole wave. Inactive lanes are computed too and then discarded: a fixed
 * count with no branch is what vectorises. */
#include "sim/exec/rows/level.h"
#include "sim/exec/rows/mapped_rows.h"
#include "sim/step/lane_functions.h"

#define ROW(type, slots) \
    (sizeof(Bits##type) == 8 ? (Bits##type)(file[(slots)[0] + lane] | (u64)file[(slots)[1] + lane] << 32) \
                             : (Bits##type)file[(slots)[0] + lane])

#define ROW_HANDLER_COLD(...)
#define ROW_HANDLER_HOT(name, R, A, B, C) \
    static const Step *row_##name(Wave *wave, const Step *step) \
    { \
        const u32 k = step->k; \
        EACH_CHUNK(file, mask, wave, step) { \
            u32 low[CHUNK], high[CHUNK]; \
            EACH_LANE(lane) { \
                const Bits##R result = \
                    lane_##name(ROW(A, step->src[0]), ROW(B, step->src[1]), ROW(C, step->src[2]), k); \
                low[lane] = (u32)result; \
                high[lane] = (u32)((u64)result >> 32); \
            } \
            store_masked(file + step->dst[0], low, *mask); \
            if (sizeof(Bits##R) == 8) \
                store_masked(file + step->dst[1], high, *mask); \
        } \
        return step_after(step); \
    }
#define LANE(name, ...) ROW_HANDLER(name, __VA_ARGS__)
#define ROW_HANDLER(name, R, A, B, C, speed, ...) ROW_HANDLER_##speed(name, R, A, B, C)
#include "sim/step/lanes.def"
#undef LANE

/* Launches spend much of their time on addresses and bounds. These spare them the steps that would spread a scalar
 * first operand over a row, or pack a row of truth values. `first` is that operand. */
#define FUSED(handler, name, first, finish) \
    static const Step *handler##_##name(Wave *wave, const Step *step) \
    { \
        const u32 k = step->k, scalar = wave->file[step->src[0][0]]; \
        u32 packed[MAX_LANES / CHUNK] = {0}, *next = packed; \
        EACH_CHUNK(file, mask, wave, step) { \
            u32 row[CHUNK]; \
            EACH_LANE(lane) \
                row[lane] = lane_##name(first, file[step->src[1][0] + lane], file[step->src[2][0] + lane], k); \
            store_masked(file + step->dst[0], row, *mask); \
            *next++ = nonzero_lanes(row); \
        } \
        (void)scalar; \
        return finish; \
    }

LANE_INLINE const Step *finish_pack(Wave *wave, const Step *pack, const u32 *packed)
{
    const u32 *lanes = wave->file + pack->src[1][0], low = packed[0] & lanes[0];

    if (wave->lanes == 64)
        wave->file[pack->dst[1]] = packed[1] & lanes[1];
    wave->file[pack->dst[0]] = low;
    return step_after(pack);
}

#define FUSIONS(X) \
    X(add) \
    X(add3) X(add_carry) X(lshl_or) X(xor) X(and) X(mul_f32) X(fma_f32) X(compare_u32) X(compare_i32) X(compare_f32)
#define DEFINE_FUSIONS(name) \
    FUSED(of_scalar, name, scalar, step_after(step)) \
    FUSED(packing, name, file[step->src[0][0] + lane], finish_pack(wave, step_after(step), packed)) \
    FUSED(packing_of_scalar, name, scalar, finish_pack(wave, step_after(step), packed))
FUSIONS(DEFINE_FUSIONS)

static const Step *run_broadcast(Wave *wave, const Step *step)
{
    const u32 value = wave->file[step->src[0][0]];
    u32 row[CHUNK];

    EACH_LANE(lane)
        row[lane] = value;
    EACH_CHUNK(file, mask, wave, step)
        store_masked(file + step->dst[0], row, *mask);
    return step_after(step);
}

/* Its lanes are those of the mask src1, since a scalar result has no mask of its own. */
static const Step *run_pack(Wave *wave, const Step *step)
{
    const u32 *row = wave->file + step->src[0][0];
    return finish_pack(wave, step,
                       (const u32[]){nonzero_lanes(row), wave->lanes == 64 ? nonzero_lanes(row + CHUNK) : 0});
}

static const Step *run_unpack(Wave *wave, const Step *step)
{
    const u32 *slot = step->src[0];

    EACH_CHUNK(file, mask, wave, step) {
        u32 row[CHUNK];
        lanes_of_mask(row, wave->file[*slot++]);
        store_masked(file + step->dst[0], row, *mask);
    }
    return step_after(step);
}

static const Step *run_permute(Wave *wave, const Step *step)
{
    u32 source[MAX_LANES];

    memcpy(source, wave->file + step->src[0][0], CHUNK * sizeof(u32));
    memcpy(source + CHUNK, wave->file + step->src[0][0] + wave->lanes - CHUNK, CHUNK * sizeof(u32));
    EACH_CHUNK(file, mask, wave, step) {
        const u32 *index = file + step->src[1][0];
        u32 low[CHUNK], high[CHUNK];
        look_up(low, source, index);
        look_up(high, source + CHUNK, index);
        EACH_LANE(lane)
            low[lane] = index[lane] & CHUNK ? high[lane] : low[lane];
        store_masked(file + step->dst[0], low, *mask);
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
    EACH_CHUNK(file, mask, wave, step) {
        store_masked(file + step->dst[0], values, *mask);
        values += CHUNK;
    }
    return step_after(step);
}

#define HANDLER_HOT(name) row_##name
#define HANDLER_COLD(name) run_lane_by_lane

const RowHandlers FOR_THIS_LEVEL(row_handlers) = {
    .name = LEVEL_NAME,
    .level = FOR_THIS_LEVEL(SIMD),
    .lanes =
        {
#define LANE(name, R, A, B, C, speed, ...) HANDLER_##speed(name),
#include "sim/step/lanes.def"
#undef LANE
        },
    .steps = {[STEP_BROADCAST] = run_broadcast,
              [STEP_PACK] = run_pack,
              [STEP_UNPACK] = run_unpack,
              [STEP_PERMUTE] = run_permute,
              [STEP_MATRIX] = FOR_THIS_LEVEL(run_matrix),
              [STEP_INPUT] = run_input,
              [STEP_PLACEHOLDER] = run_input},
#define LIST_FUSIONS(name) [LANE_##name] = {of_scalar_##name, packing_##name, packing_of_scalar_##name},
    .fused = {FUSIONS(LIST_FUSIONS)},
    .mapped_access = run_mapped_access,
};
