/* Handlers that work on one value at a time: scalar steps, and rows too rare for a handler of their own. */
#include "sim/exec/handlers.h"
#include "sim/step/lane_functions.h"

#define OPERAND(type, slots) (Bits##type)(sizeof(Bits##type) == 8 ? wave_value(wave, slots, 0) : wave->file[(slots)[0]])

#define LANE(name, ...) SCALAR_HANDLER(name, __VA_ARGS__)
#define SCALAR_HANDLER(name, R, A, B, C, ...) \
    static const Step *scalar_##name(Wave *first, const Step *step) \
    { \
        const Step own = *step; \
        EACH_PARTNER(wave, first) { \
            const u64 result = \
                lane_##name(OPERAND(A, own.src[0]), OPERAND(B, own.src[1]), OPERAND(C, own.src[2]), own.k); \
            wave->file[own.dst[0]] = (u32)result; \
            if (sizeof(Bits##R) == 8) \
                wave->file[own.dst[1]] = (u32)(result >> 32); \
        } \
        return step_after(step); \
    }
#include "sim/step/lanes.def"
#undef LANE

Handler *scalar_handler(LaneId id)
{
    static Handler *const handlers[LANE_COUNT] = {
#define LANE(name, ...) scalar_##name,
#include "sim/step/lanes.def"
#undef LANE
    };
    return handlers[id];
}

const Step *run_lane_by_lane(Wave *first, const Step *step)
{
    const Lane function = *lane_of(step->lane_function);
    const bool is_wide = lane_type_bits(function.result) == 64;
    const Step own = *step;

    EACH_PARTNER(wave, first) {
        EACH_BIT(lane, wave_mask(wave, &own)) {
            const u64 result = function.compute(wave_value(wave, own.src[0], lane), wave_value(wave, own.src[1], lane),
                                                wave_value(wave, own.src[2], lane), own.k);
            wave->file[own.dst[0] + lane] = (u32)result;
            if (is_wide)
                wave->file[own.dst[1] + lane] = (u32)(result >> 32);
        }
    }
    return step_after(step);
}

const Step *run_read_lane(Wave *first, const Step *step)
{
    EACH_PARTNER(wave, first)
        wave->file[step->dst[0]] = wave->file[step->src[0][0] + (wave->file[step->src[1][0]] & (wave->lanes - 1))];
    return step_after(step);
}

const Step *run_first_lane(Wave *first, const Step *step)
{
    EACH_PARTNER(wave, first) {
        const u64 lanes = wave_pair(wave, step->mask) & wave->all_lanes;
        wave->file[step->dst[0]] = wave->file[step->src[0][0] + (lanes ? (u32)__builtin_ctzll(lanes) : 0)];
    }
    return step_after(step);
}

const Step *run_scatter(Wave *first, const Step *step)
{
    EACH_PARTNER(wave, first) {
        u32 moved[MAX_LANES] = {0};
        EACH_BIT(lane, wave_pair(wave, step->src[2][0]) & wave->all_lanes)
            moved[wave->file[step->src[1][0] + lane] & (wave->lanes - 1)] = wave->file[step->src[0][0] + lane];
        EACH_BIT(lane, wave_mask(wave, step))
            wave->file[step->dst[0] + lane] = moved[lane];
    }
    return step_after(step);
}
