/* How the forms of a step's results follow from those of its operands. */
#include "sim/step/lane_math.h"
#include "sim/verify/shadow_step.h"

static Mark mark_at(const ShadowStep *shadowed, u32 source, u32 half)
{
    return shadowed->shadow->marks[shadowed->step->src[source][half]];
}

static bool is_of_family(const Step *step, LaneId f16)
{
    return step->kind == STEP_LANES && step->lane_function - f16 < 3U;
}

static bool meets_denormal(const ShadowStep *shadowed)
{
    const Format format = format_of(lane_type_bits(lane_of(shadowed->step->lane_function)->result));

    EACH_BIT(lane, shadowed->lanes) {
        const u64 value = operand_value(shadowed, 0, lane) & low_bits(format.bits);
        if (flushed(value, 0, format) != value)
            return true;
    }
    return false;
}

/* What the step itself adds. */
static Mark own_mark(const ShadowStep *shadowed)
{
    const Step *step = shadowed->step;

    if (is_of_family(step, LANE_perturb_f16))
        return (Mark){FORM_VARIES | FORM_SPREADS, (u8)step->excuse->id};
    if (is_of_family(step, LANE_open_flush_f16) && meets_denormal(shadowed))
        return (Mark){FORM_VARIES, EXCUSE_denormal_flush};
    return (Mark){0, (u8)shadowed->own_cause};
}

/* Bits that are only moved, masked or added to keep the type that they had. */
static u8 result_type(const ShadowStep *shadowed, u32 half, u8 inherited)
{
    const Lane *function = lane_of(shadowed->step->lane_function);

    if (shadowed->step->kind == STEP_PACK || shadowed->step->kind == STEP_UNPACK)
        return TYPE_BITS;
    if (shadowed->step->kind != STEP_LANES)
        return inherited;
    const u32 bits = lane_type_bits(function->result);
    if (function->result == LANE_BOOL)
        return TYPE_BITS;
    if (lane_type_is_float(function->result) && bits == 64)
        return half ? TYPE_F64_HIGH : TYPE_F64_LOW;
    if (lane_type_is_float(function->result))
        return bits == 32 ? TYPE_F32 : TYPE_HALVES;
    if (function->result == LANE_PAIR ||
        (shadowed->step->lane_function >= LANE_pkrtz && shadowed->step->lane_function <= LANE_pk_bf16_f32))
        return TYPE_HALVES;
    return lane_type_is_float(function->operands[0]) ? TYPE_INTEGER : inherited;
}

static bool gives_address(const ShadowStep *shadowed)
{
    const u32 first = mark_at(shadowed, 0, 0).form & FORM_ADDRESS, second = mark_at(shadowed, 1, 0).form & FORM_ADDRESS;
    const Lane *function = lane_of(shadowed->step->lane_function);

    if (shadowed->step->kind != STEP_LANES)
        return first && shadowed->step->kind != STEP_PACK && shadowed->step->kind != STEP_UNPACK;
    if (shadowed->step->lane_function == LANE_frame_address)
        return true;
    if (shadowed->step->lane_function == LANE_sub || shadowed->step->lane_function == LANE_sub_u64)
        return first && !second;
    return function->result != LANE_BOOL &&
           (first || second || (function->flow != FLOW_SELECT && mark_at(shadowed, 2, 0).form & FORM_ADDRESS));
}

/* Those whose dependence on a value shows in a few random draws of it, unlike a comparison's. */
static bool is_simple(const ShadowStep *shadowed)
{
    if (shadowed->step->kind != STEP_LANES)
        return shadowed->step->kind != STEP_PLACEHOLDER && !(shadowed->tainted & 2);
    switch (lane_of(shadowed->step->lane_function)->flow) {
    case FLOW_ANY:
        return false;
    case FLOW_BY_B:
    case FLOW_BY_C:
    case FLOW_BY_BC:
        return shadowed->tainted == 1;
    default:
        return !(shadowed->step->k & K_CLAMP && lane_of(shadowed->step->lane_function)->flow == FLOW_CARRY);
    }
}

static bool has_undefined_bits(const ShadowStep *shadowed, u32 source, u32 half)
{
    const u32 *undefined = undefined_at(shadowed, source, half);
    const size_t count = step_reads_row(shadowed->step, source) ? shadowed->wave->lanes : 1;
    u32 any = 0;

    for (size_t lane = 0; lane < count; lane++)
        any |= undefined[lane];
    return any;
}

static bool stays_frozen(const ShadowStep *shadowed)
{
    bool meets_frozen = false;

    if (shadowed->step->kind == STEP_LANES && shadowed->step->lane_function == LANE_freeze)
        return true;
    for (u32 i = 0; i < 2 * STEP_SOURCES; i++)
        meets_frozen |= mark_at(shadowed, i / 2, i % 2).form & FORM_FROZEN;
    if (!meets_frozen || shadowed->own_cause || shadowed->poison || !is_simple(shadowed))
        return false;
    for (u32 i = 0; i < 2 * STEP_SOURCES; i++)
        if (!(mark_at(shadowed, i / 2, i % 2).form & FORM_FROZEN) && has_undefined_bits(shadowed, i / 2, i % 2))
            return false;
    return true;
}

void follow_forms(const ShadowStep *shadowed, Mark *marks)
{
    const Mark own = own_mark(shadowed);
    const u8 frozen = stays_frozen(shadowed) ? FORM_FROZEN : 0;

    for (u32 half = 0; half < step_result_words(shadowed->step); half++) {
        Mark mark = {0};
        for (u32 source = 0; source < 3; source++)
            mark = joined_marks(joined_marks(mark, mark_at(shadowed, source, half)), mark_at(shadowed, source, !half));
        const u8 varying = (mark.form | own.form) & (FORM_VARIES | FORM_SPREADS);
        const u8 type = varying ? result_type(shadowed, half, mark.form & FORM_TYPE) : TYPE_BITS;
        const u8 address = !half && gives_address(shadowed) ? FORM_ADDRESS : 0;
        /* Whether an undefined value is a signalling NaN is open too, but that is not what made it undefined. */
        const bool inherits = !own.cause || (own.cause == EXCUSE_unquieted_nan && shadowed->tainted & 1 && mark.cause &&
                                             mark.cause != EXCUSE_nan_payload);
        marks[half] = (Mark){(u8)(type | varying | frozen | address), inherits ? mark.cause : own.cause};
    }
}
