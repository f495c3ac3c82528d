#include "sim/lower/float/arithmetic.h"

#include "sim/lower/build/emit.h"
#include "sim/lower/build/freedoms.h"
#include "sim/lower/float/freedoms.h"
#include "sim/lower/float/mode.h"

/* The flags that generic code keeps through selection. */
static Val integer_freedoms(Lower *l, LaneId lane, Val a, Val b, Val result)
{
    const u16 flags = l->inst->flags;

    if (lane == LANE_or && flags & FLAG_DISJOINT)
        return low(poison_if(l, result, OP2(and, a, b), EXCUSE_disjoint_flag));
    if ((lane == LANE_add || lane == LANE_sub) && flags & FLAG_NUW)
        result =
            low(poison_if(l, result, emit(l, lane == LANE_add ? LANE_add_carry : LANE_sub_borrow, a, b, NOTHING, 0),
                          EXCUSE_wrap_flag));
    if ((lane == LANE_add || lane == LANE_sub) && flags & FLAG_NSW)
        result = low(poison_if(l, result,
                               emit(l, lane == LANE_add ? LANE_add_overflow : LANE_sub_overflow, a, b, NOTHING, 0),
                               EXCUSE_wrap_flag));
    return result;
}

Val arithmetic(Lower *l, LaneId lane, Traits traits, Val a, Val b, Val c, u32 k)
{
    const Lane *function = lane_of(lane);

    if (float_size(function->result) || float_size(function->operands[0]))
        return with_float_freedoms(l, (FloatUse){lane, traits, k, {a, b, c}});
    return integer_freedoms(l, lane, a, b, emit(l, lane, a, b, c, k));
}
