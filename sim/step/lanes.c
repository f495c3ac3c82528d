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
    static const Op *scalar_##name(Wave *wave, const Op *op) \
    { \
        const u64 result = \
            lane_##name(OPERAND(A, op->src[0], 0), OPERAND(B, op->src[1], 0), OPERAND(C, op->src[2], 0), op->k); \
        wave->file[op->dst[0]] = (u32)result; \
        if (sizeof(Bits##R) == 8) \
            wave->file[op->dst[1]] = (u32)(result >> 32); \
        return op + 1; \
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

const Op *run_lane_by_lane(Wave *wave, const Op *op)
{
    const Lane *function = lane_of(op->lane);
    const bool wide = lane_type_bits(function->result) == 64;

    EACH_BIT(lane, wave_mask(wave, op)) {
        const u64 result = function->compute(OPERAND(U64, op->src[0], lane), OPERAND(U64, op->src[1], lane),
                                             OPERAND(U64, op->src[2], lane), op->k);
        wave->file[op->dst[0] + lane] = (u32)result;
        if (wide)
            wave->file[op->dst[1] + lane] = (u32)(result >> 32);
    }
    return op + 1;
}
