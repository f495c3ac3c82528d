/* Lane functions for one value at a time: scalar steps, constant folding, atomics, and rows too rare for a kernel. */
#include "sim/exec/rows.h"
#include "sim/step/lane_functions.h"

#define OPERAND(type, slots, lane) \
    (sizeof(Bits##type) == 8 \
         ? (Bits##type)(wave->file[(slots)[0] + (lane)] | (u64)wave->file[(slots)[1] + (lane)] << 32) \
         : (Bits##type)wave->file[(slots)[0] + (lane)])

#define LANE(name, ...) SCALAR_FORMS(name, __VA_ARGS__)
#define SCALAR_FORMS(name, R, A, B, C, ...) \
    static u64 compute_##name(u64 a, u64 b, u64 c, u32 k) \
    { \
        return lane_##name((Bits##A)a, (Bits##B)b, (Bits##C)c, k); \
    } \
    static const Step *scalar_##name(Wave *wave, const Step *step) \
    { \
        const u64 result = lane_##name(OPERAND(A, step->src[0], 0), OPERAND(B, step->src[1], 0), \
                                       OPERAND(C, step->src[2], 0), step->k); \
        wave->file[step->dst[0]] = (u32)result; \
        if (sizeof(Bits##R) == 8) \
            wave->file[step->dst[1]] = (u32)(result >> 32); \
        return step + 1; \
    }
#include "sim/step/lanes.def"
#undef LANE

static const struct {
    Lane lane;
    Handler *scalar;
} lanes[] = {
#define LANE(name, ...) LANE_ROW(name, __VA_ARGS__)
#define LANE_ROW(name, R, A, B, C, speed, flow, ...) \
    {{compute_##name, LANE_##R, {LANE_##A, LANE_##B, LANE_##C}, FLOW_##flow}, scalar_##name},
#include "sim/step/lanes.def"
#undef LANE
};

const Lane *lane_of(LaneId id) { return &lanes[id].lane; }
Handler *scalar_handler(LaneId id) { return lanes[id].scalar; }

const Step *run_lane_by_lane(Wave *wave, const Step *step)
{
    const Lane *function = lane_of(step->lane_function);
    const bool wide = lane_type_bits(function->result) == 64;

    EACH_BIT(lane, wave_mask(wave, step)) {
        const u64 result = function->compute(OPERAND(U64, step->src[0], lane), OPERAND(U64, step->src[1], lane),
                                             OPERAND(U64, step->src[2], lane), step->k);
        wave->file[step->dst[0] + lane] = (u32)result;
        if (wide)
            wave->file[step->dst[1] + lane] = (u32)(result >> 32);
    }
    return step + 1;
}
