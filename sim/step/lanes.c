/* Lane functions for one value at a time: constant folding, atomics, and rows too rare for a handler of their own. */
#include "sim/step/lane_functions.h"

#define LANE(name, ...) COMPUTE(name, __VA_ARGS__)
#define COMPUTE(name, R, A, B, C, ...) \
    static u64 compute_##name(u64 a, u64 b, u64 c, u32 k) { return lane_##name((Bits##A)a, (Bits##B)b, (Bits##C)c, k); }
#include "sim/step/lanes.def"
#undef LANE

const Lane lane_table[LANE_COUNT] = {
#define LANE(name, ...) LANE_ROW(name, __VA_ARGS__)
#define LANE_ROW(name, R, A, B, C, speed, flow, ...) \
    {#name, compute_##name, LANE_##R, {LANE_##A, LANE_##B, LANE_##C}, FLOW_##flow},
#include "sim/step/lanes.def"
#undef LANE
};
