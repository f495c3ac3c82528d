#include "sim/lower/float/freedoms.h"

#include "sim/lower/build/emit.h"
#include "sim/lower/build/freedoms.h"
#include "sim/lower/float/fast_math.h"
#include "sim/lower/float/mode.h"

enum { FAST_DIVISION_ULPS = 3 };

typedef struct {
    u32 input_ulps, output_ulps;
    u32 absolute_log; /* an absolute error of 2 to the minus this, if nonzero */
    ExcuseId excuse;
} Error;

static Error approximation(u32 input_ulps, u32 output_ulps, u32 absolute_log)
{
    return (Error){input_ulps, output_ulps, absolute_log, EXCUSE_approximation};
}

static Error loose_division(Lower *l, OperationId id, u16 flags)
{
    const u8 links = fast_math_links(l);

    if (float_flags(l) & flags)
        return approximation(0, FAST_DIVISION_ULPS, 0);
    if (links & (LINK_INVERSE_ROOT | LINK_REGROUPS))
        return (Error){0, FAST_DIVISION_ULPS, 0, links & LINK_REGROUPS ? EXCUSE_reassociation : EXCUSE_contraction};
    const u32 ulps = allowed_ulps(l, id);
    return ulps ? approximation(0, ulps, 0) : (Error){0};
}

/* Regrouping moves each rounding to where the operands' sizes decide it. Fusing drops that of the inner result. */
static Error linked_error(const Lower *l, LaneId family)
{
    const u8 links = fast_math_links(l);

    if (links & LINK_REGROUPS)
        return (Error){1, 1, 0, EXCUSE_reassociation};
    if (links & LINK_FUSES && family == LANE_mul_f16)
        return (Error){0, 1, 0, EXCUSE_contraction};
    if (links & LINK_FUSES && family == LANE_fma_f16)
        return (Error){1, 0, 0, EXCUSE_contraction};
    return (Error){0};
}

/* The absolute error of a half's sine or cosine, as a negative power of two. Before gfx9 the angle is reduced to a
 * fraction of a turn (SIISelLowering.cpp, LowerTrig), and near 1 that loses 2^-11 of a turn. */
static u32 half_angle_log(const Lower *l) { return target_has(l->target, HAS_GFX9) ? 10 : 8; }

/* Hardware approximations are good to 1 ulp. The generic functions are built on them, with a rounded reduction first.
 */
static Error allowed_error(Lower *l, LaneId lane)
{
    const LaneId family = float_family(lane);

    /* It may go through a float, and so round twice (LegalizerHelper.cpp, lowerFPTRUNC_F64_TO_F16). */
    if (lane == LANE_f16_from_f64 && inst_is(l->inst, OP_G_FPTRUNC) && float_flags(l) & FLAG_AFN)
        return approximation(0, 1, 0);
    switch (family) {
    case LANE_rcp_f16:
    case LANE_rsq_f16:
    case LANE_exp2_f16:
    case LANE_log2_f16:
        return approximation(0, 1, 0);
    case LANE_sin_turns_f16:
    case LANE_cos_turns_f16:
        return approximation(0, 2, 24);
    case LANE_sin_f16:
    case LANE_cos_f16:
        return approximation(2, 2, lane == family ? half_angle_log(l) : 21);
    case LANE_exp_f16:
    case LANE_exp10_f16:
        return approximation(2, 4, 0);
    case LANE_powi_f16:
    case LANE_pow_f16: /* the error of y log2 x, which reaches 128, becomes relative */
        return approximation(2, lane == family ? 4 : 160, 0);
    case LANE_log_f16:
    case LANE_log10_f16:
        return approximation(0, 3, 0);
    case LANE_sqrt_f16:
        if (!inst_is(l->inst, OP_G_FSQRT))
            return approximation(0, FAST_DIVISION_ULPS, 0);
        return loose_division(l, OP_G_FSQRT, FLAG_AFN);
    case LANE_div_f16:
        return loose_division(l, OP_G_FDIV, FLAG_AFN | FLAG_ARCP);
    case LANE_add_f16:
    case LANE_sub_f16:
    case LANE_mul_f16:
    case LANE_fma_f16:
        return linked_error(l, family);
    default:
        return (Error){0};
    }
}

/* A step that differs from draw to draw. Its place in the program keys the choice. */
static Val drawn(Lower *l, LaneId f16, Val value, u32 bits, Val setting, u32 k)
{
    return emit(l, lane_for_size(f16, bits), value, scalar_at(SLOT_DRAW), setting,
                k | step_count(&l->program->steps) << DRAW_KEY_SHIFT);
}

static Val perturb(Lower *l, Val value, u32 bits, u32 ulps, u32 absolute_log, ExcuseId excuse)
{
    if (!ulps || !bits)
        return value;
    const Val result = drawn(l, LANE_perturb_f16, value, bits, NOTHING, ulps | absolute_log << ERROR_ABSOLUTE_SHIFT);
    LAST(l->program->steps.latest).excuse = excuse_of(excuse);
    return result;
}

/* Generic code may skip a flush that MODE asks for, and an approximation may flush where MODE does not. */
static Val open_flush(Lower *l, const FloatUse *use, Val value, u32 bits, bool is_output, Error error)
{
    const bool approximates = error.excuse == EXCUSE_approximation || fast_math_links(l) & LINK_INVERSE_ROOT;

    if (!bits || !inst_is_generic(l->inst) || inst_is(l->inst, OP_G_FCANONICALIZE) ||
        !(approximates || may_flush(l, bits, use->traits, is_output)))
        return flush(l, value, bits, use->traits, is_output);
    const Val keeps =
        use->traits & FLUSHES ? NOTHING : bit_field(l, mode_bits(l), denormal_field(bits, is_output), 1, false);
    return drawn(l, LANE_open_flush_f16, value, bits, keeps, approximates);
}

static u32 size_of(const FloatUse *use, u32 index)
{
    const Lane *function = lane_of(use->lane);
    return float_size(index < FLOAT_RESULT ? function->operands[index] : function->result);
}

/* Among the first `count` of the operands and the result. */
static Val any_of_class(Lower *l, const FloatUse *use, u32 count, u32 classes)
{
    Val found = NOTHING;

    for (u32 i = 0; i < count; i++)
        if (size_of(use, i))
            found = OP2(or, found, is_class(l, use->values[i], size_of(use, i), classes));
    return found;
}

static Val compares_in_size(Lower *l, Val value, u32 bits, u32 relations, double limit)
{
    return emit(l, lane_for_size(LANE_compare_f16, bits), with_sign_modifiers(l, value, bits, MOD_ABS),
                constant(float_bits(limit, format_of(bits))), NOTHING, relations);
}

/* Where a product or a reciprocal overflows or underflows, more than its last bit depends on how it is used. */
static Val leaves_range(Lower *l, const FloatUse *use, u32 bits)
{
    const Val *values = use->values;
    const u32 exact = FCLASS_INF | FCLASS_ZERO;

    if (float_family(use->lane) == LANE_div_f16) {
        const Val reciprocal = emit(l, lane_for_size(LANE_rcp_f16, bits), values[1], NOTHING, NOTHING, 0);
        const Val is_lost = is_class(l, reciprocal, bits, exact | FCLASS_DENORMAL);
        /* An approximate f64 quotient is refined by subtracting products, which makes a NaN of any infinity. */
        if (bits == 64 && float_flags(l) & FLAG_AFN)
            return OP2(or, is_lost, is_class(l, values[FLOAT_RESULT], bits, FCLASS_INF));
        return OP2(andn2, is_lost, is_class(l, values[1], bits, exact));
    }
    const Val product = emit(l, lane_for_size(LANE_mul_f16, bits), values[0], values[1], NOTHING, 0);
    return OP2(andn2, is_class(l, product, bits, exact | FCLASS_DENORMAL), any_of_class(l, use, 2, exact));
}

/* Whether another grouping could overflow or underflow: that of a few such terms, or of four such factors. */
static Val regroups_out_of_range(Lower *l, const FloatUse *use, u32 bits)
{
    enum { FACTORS = 4, SUM_HEADROOM = 4 };
    const LaneId family = float_family(use->lane);
    const int top = exponent_field(one_bits(format_of(bits)), format_of(bits));
    const u32 factors = family == LANE_add_f16 || family == LANE_sub_f16 ? 0 : 2;
    Val found = is_class(l, use->values[FLOAT_RESULT], bits, FCLASS_INF | FCLASS_NAN);

    for (u32 i = 0; i < FLOAT_RESULT; i++) {
        const Val value = use->values[i];
        if (!size_of(use, i))
            continue;
        found =
            OP2(or, found,
                compares_in_size(l, value, bits, GREATER, ldexp(1, i < factors ? top / FACTORS : top - SUM_HEADROOM)));
        if (i < factors)
            found = OP2(or, found,
                        OP2(andn2, compares_in_size(l, value, bits, LESS, ldexp(1, -top / FACTORS)),
                            is_class(l, value, bits, FCLASS_ZERO)));
    }
    return found;
}

static bool can_regroup(LaneId family)
{
    return family == LANE_add_f16 || family == LANE_sub_f16 || family == LANE_mul_f16 || family == LANE_div_f16 ||
           family == LANE_fma_f16;
}

static Val with_range_freedoms(Lower *l, const FloatUse *use, Error error, Val result, u32 bits)
{
    const LaneId family = float_family(use->lane);
    const u64 all = low_bits(bits);

    if (error.excuse && (family == LANE_mul_f16 || family == LANE_fma_f16 || family == LANE_div_f16))
        result = undefined_bits_if(l, result, all, leaves_range(l, use, bits), EXCUSE_intermediate_range);
    if (fast_math_links(l) & LINK_FUSES && is_doubling(l->inst)) {
        const Val is_infinite = is_class(l, use->values[FLOAT_RESULT], bits, FCLASS_INF);
        const Val overflows = OP2(andn2, is_infinite, any_of_class(l, use, 2, FCLASS_INF));
        result = undefined_bits_if(l, result, all, overflows, EXCUSE_intermediate_range);
    }
    /* A quotient that has been rounded to zero is no more exact than any other. */
    if (error.excuse && family == LANE_div_f16) {
        const Val is_zero = is_class(l, use->values[FLOAT_RESULT], bits, FCLASS_ZERO);
        const Val underflows = OP2(andn2, is_zero, any_of_class(l, use, 2, FCLASS_INF | FCLASS_ZERO));
        result = undefined_bits_if(l, result, FAST_DIVISION_ULPS, underflows, EXCUSE_intermediate_range);
    }
    if (error.excuse && fast_math_links(l) & LINK_REGROUPS && can_regroup(family))
        result = undefined_bits_if(l, result, all, regroups_out_of_range(l, use, bits), EXCUSE_regrouped_range);
    /* Once the reduction's rounding error is a good part of a turn, nothing of the angle is left. */
    if (family == LANE_sin_f16 || family == LANE_cos_f16)
        result = undefined_bits_if(l, result, all,
                                   compares_in_size(l, use->values[0], bits, GREATER, bits == 16 ? 0x1p7 : 0x1p20),
                                   EXCUSE_large_angle);
    return result;
}

static bool must_quiet(const Lower *l)
{
    const bool hardware_quiets = mode_bit(l, MODE_IEEE) || target_has(l->target, HAS_GFX12);
    return l->inst->opcode->traits & QUIETS || (!inst_is_generic(l->inst) && hardware_quiets);
}

static Val with_flag_freedoms(Lower *l, const FloatUse *use, Val result, u32 bits)
{
    const u16 flags = float_flags(l);
    const u32 special = (flags & FLAG_NNAN ? FCLASS_NAN : 0) | (flags & FLAG_NINF ? FCLASS_INF : 0);

    if (bits && !must_quiet(l)) {
        const Val passes_on =
            OP2(and, any_of_class(l, use, FLOAT_RESULT, FCLASS_SNAN), is_class(l, result, bits, FCLASS_NAN));
        result = undefined_bits_if(l, result, quiet_bit(format_of(bits)), passes_on, EXCUSE_unquieted_nan);
    }
    if (bits && (flags & FLAG_NSZ || (flags & FLAG_AFN && float_family(use->lane) == LANE_div_f16)))
        result =
            undefined_bits_if(l, result, 1ULL << (bits - 1), is_class(l, result, bits, FCLASS_ZERO), EXCUSE_zero_sign);
    if (special)
        result = poison_if(l, result, any_of_class(l, use, FLOAT_RESULT + 1, special), EXCUSE_special_value);
    return result;
}

Val with_float_freedoms(Lower *l, FloatUse use)
{
    const u32 bits = size_of(&use, FLOAT_RESULT);
    const Error error = allowed_error(l, use.lane);
    const u32 loose_inputs = error.excuse == EXCUSE_reassociation ? FLOAT_RESULT : 1;
    Val sources[FLOAT_RESULT];

    for (u32 i = 0; i < FLOAT_RESULT; i++) {
        sources[i] = open_flush(l, &use, use.values[i], size_of(&use, i), false, error);
        if (i < loose_inputs)
            sources[i] = perturb(l, sources[i], size_of(&use, i), error.input_ulps, 0, error.excuse);
    }
    use.values[FLOAT_RESULT] = rounded_result(l, &use, sources);
    Val result = perturb(l, use.values[FLOAT_RESULT], bits, error.output_ulps, error.absolute_log, error.excuse);
    result = open_flush(l, &use, result, bits, true, error);
    if (bits)
        result = with_range_freedoms(l, &use, error, result, bits);
    return with_flag_freedoms(l, &use, result, bits);
}
