/* Handlers that work on one value at a time: scalar steps, and rows too rare for a handler of their own. */
#include "sim/exec/handlers.h"
#include "sim/step/lane_functions.h"

#define OPERAND(type, slots) \
    (Bits##type)(sizeof(Bits##type) == 8 ? member_value(wave, slots, member) : wave_slot(wave, (slots)[0])[member])

#define LANE(name, ...) SCALAR_HANDLER(name, __VA_ARGS__)
#define SCALAR_HANDLER(name, R, A, B, C, ...) \
    static const Step *scalar_##name(Wave *wave, const Step *step) \
    { \
        EACH_BIT(member, wave->members) { \
            const u64 result = \
                lane_##name(OPERAND(A, step->src[0]), OPERAND(B, step->src[1]), OPERAND(C, step->src[2]), step->k); \
            u32 *low = wave_slot(wave, step->dst[0]), *high = wave_slot(wave, step->dst[1]); \
            low[member] = (u32)result; \
            if (sizeof(Bits##R) == 8) \
                high[member] = (u32)(result >> 32); \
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

const Step *run_lane_by_lane(Wave *wave, const Step *step)
{
    const Lane function = *lane_of(step->lane_function);
    const bool is_wide = lane_type_bits(function.result) == 64;
    const Step own = *step;

    EACH_BIT(chunk, wave->chunks) {
        EACH_BIT(lane, wave_slot(wave, own.mask)[chunk]) {
            const size_t at = chunk * CHUNK + lane;
            const u64 result = function.compute(member_value(wave, own.src[0], at), member_value(wave, own.src[1], at),
                                                member_value(wave, own.src[2], at), own.k);
            wave_slot(wave, own.dst[0])[at] = (u32)result;
            if (is_wide)
                wave_slot(wave, own.dst[1])[at] = (u32)(result >> 32);
        }
    }
    return step_after(step);
}

const Step *run_read_lane(Wave *wave, const Step *step)
{
    const u32 *lanes = wave_slot(wave, step->src[1][0]), row = step->src[0][0], last = wave->lanes - 1;
    u32 *result = wave_slot(wave, step->dst[0]);

    EACH_BIT(member, wave->members)
        result[member] = *member_lane(wave, row, member, lanes[member] & last);
    return step_after(step);
}

const Step *run_first_lane(Wave *wave, const Step *step)
{
    EACH_BIT(member, wave->members) {
        const u64 lanes = member_mask(wave, step->mask, member), first = lanes ? (u64)__builtin_ctzll(lanes) : 0;
        wave_slot(wave, step->dst[0])[member] = *member_lane(wave, step->src[0][0], member, first);
    }
    return step_after(step);
}

const Step *run_scatter(Wave *wave, const Step *step)
{
    EACH_BIT(member, wave->members) {
        u32 moved[MAX_LANES] = {0};
        EACH_BIT(lane, member_mask(wave, step->src[2][0], member))
            moved[*member_lane(wave, step->src[1][0], member, lane) & (wave->lanes - 1)] =
                *member_lane(wave, step->src[0][0], member, lane);
        EACH_BIT(lane, member_mask(wave, step->mask, member))
            *member_lane(wave, step->dst[0], member, lane) = moved[lane];
    }
    return step_after(step);
}
