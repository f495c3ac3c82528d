#include "sim/lower/build/masks.h"

#include "sim/lower/build/emit.h"
#include "sim/lower/build/freedoms.h"

Val mask_at(const Lower *l, u32 slot)
{
    return l->target.lanes == 64 ? pair(scalar_at(slot), scalar_at(slot + 1)) : scalar_at(slot);
}
Val exec_mask(const Lower *l) { return mask_at(l, l->exec); }

static Val new_mask(Lower *l) { return mask_at(l, new_temp(l, SCALAR).at[0]); }

u32 mask_slot(Lower *l, Val mask)
{
    const bool adjacent = mask.shape[1] == SCALAR && mask.at[1] == mask.at[0] + 1;

    if (mask.shape[0] == SCALAR && (adjacent || l->target.lanes == 32))
        return mask.at[0];
    return OP2(and_b64, uniform(l, mask), pair(scalar_at(SLOT_ALL), scalar_at(SLOT_ALL + 1))).at[0];
}

Val mask_op(Lower *l, LaneId lane, Val a, Val b)
{
    _Static_assert(LANE_and_b64 == LANE_and + 1, "each bitwise function is followed by its 64-bit form");
    return emit(l, lane + (l->target.lanes == 64), a, b, NOTHING, 0);
}

Val mask_of_lanes(Lower *l, Val condition)
{
    if (condition.shape[0] == SCALAR && l->target.lanes == MAX_LANES)
        return OP3(select_first_b64, exec_mask(l), NOTHING, condition);
    if (condition.shape[0] != ROW)
        return choose(l, condition, exec_mask(l), NOTHING);

    const Val mask = new_mask(l);
    Step *step = emit_step(l, STEP_PACK);
    memcpy(step->dst, &mask.at, sizeof step->dst);
    step->src[0][0] = condition.at[0];
    step->src[1][0] = l->exec;
    step->src[1][1] = l->exec + 1;
    step->is_scalar = true;
    return mask;
}

Val lanes_of_mask_value(Lower *l, Val mask)
{
    const u64 all = target_all_lanes(l->target);

    if (is_constant(mask) && (!(constant_value(mask) & all) || !(~constant_value(mask) & all)))
        return constant(mask.at[0] & 1);
    if (is_row(mask))
        return OP2(and, OP2(lshr_b64, mask, lane_ids(l)), constant(1));

    const u32 slots[] = {scalar_slot(l, low(mask)), scalar_slot(l, high(mask))};
    const Val row = new_temp(l, ROW);
    Step *step = emit_step(l, STEP_UNPACK);
    step->dst[0] = row.at[0];
    memcpy(step->src[0], slots, sizeof slots);
    return row;
}

Val any_set(Lower *l, Val mask) { return mask.shape[1] || mask.at[1] ? OP1(nonzero_b64, mask) : OP1(nonzero, mask); }

static Val cross(Lower *l, StepKind kind, Val word, u32 index)
{
    const Val result = new_temp(l, kind == STEP_PERMUTE ? ROW : SCALAR);
    Step *step = emit_step(l, kind);

    step->dst[0] = result.at[0];
    step->src[0][0] = word.at[0];
    step->src[1][0] = index;
    step->is_scalar = kind != STEP_PERMUTE;
    step->mask = kind == STEP_FIRST_LANE ? l->exec : SLOT_ALL;
    return result;
}

Val permute(Lower *l, Val word, Val from_lane)
{
    return word.shape[0] == ROW ? cross(l, STEP_PERMUTE, word, row_slot(l, from_lane)) : low(word);
}
Val read_lane(Lower *l, Val word, Val lane)
{
    return word.shape[0] == ROW ? cross(l, STEP_READ_LANE, word, scalar_slot(l, lane)) : low(word);
}
Val first_lane(Lower *l, Val word)
{
    return word.shape[0] == ROW ? cross(l, STEP_FIRST_LANE, word, SLOT_ZERO) : low(word);
}

static Val uniform_word(Lower *l, Val word)
{
    const Val first = first_lane(l, word);

    if (word.shape[0] == ROW)
        undefined_if(l, OP2(xor, word, first), EXCUSE_lanes_disagree);
    return first;
}

Val uniform(Lower *l, Val value)
{
    const Val lo = uniform_word(l, low(value));
    return pair(lo, uniform_word(l, high(value)));
}

Step *emit_test(Lower *l, StepKind kind, Val condition)
{
    if (never(condition))
        return NULL;
    const Val lanes = mask_of_lanes(l, low(condition));
    const u32 slots[] = {scalar_slot(l, low(lanes)), scalar_slot(l, high(lanes))};
    Step *step = emit_step(l, kind);
    memcpy(step->src[0], slots, sizeof slots);
    return step;
}

void stop_if(Lower *l, Val condition, StepKind kind, const char *why)
{
    Step *step = emit_test(l, kind, condition);

    if (step)
        step->text = why;
}

Step *stop_wave(Lower *l, StepKind kind)
{
    Step *step = emit_step(l, kind);

    step->src[0][0] = SLOT_ALL;
    step->src[0][1] = SLOT_ALL + 1;
    return step;
}

void fault_if(Lower *l, Val condition, FaultId fault)
{
    Step *step = emit_test(l, STEP_FAULT, condition);

    if (step)
        step->fault = fault;
}

void write_exec(Lower *l, Val mask)
{
    queue_write(l, scalar_at(SLOT_EXEC), low(mask));
    if (l->target.lanes == 64)
        queue_write(l, scalar_at(SLOT_EXEC + 1), high(mask));
}
