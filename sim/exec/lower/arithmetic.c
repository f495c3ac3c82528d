/* A lane function as an instruction applies it: under MODE, and with the freedoms that the original's flags give. */
#include "sim/exec/lower/lower.h"

u32 mode_bit(const Lower *l, u32 bit) { return l->function->mode >> bit & 1; }

Val mode_bits(Lower *l) { return l->routine->writes_mode ? read_unit(l, UNIT_MODE) : constant(l->function->mode); }

Val meaning(Lower *l, Argument argument)
{
    Meaning *meaning = &l->program->meanings[argument];
    const bool is_row = argument >= ARG_ITEM_X && argument <= ARG_ITEM_Z,
               is_pair = argument <= ARG_DISPATCH_ID || argument == ARG_IMPLICIT_PTR;

    for (u32 i = 0; !meaning->is_used && i < (is_pair ? 2U : 1U); i++)
        meaning->place[i] = (Place){new_slots(l, is_row ? ROW : SCALAR, 1), is_row};
    meaning->is_used = true;
    return pair(value_at(meaning->place[0]), is_pair ? value_at(meaning->place[1]) : NOTHING);
}

Val with_sign_modifiers(Lower *l, Val value, u32 bits, u32 modifiers)
{
    const Val sign = constant(1U << (bits - 1) % 32);
    Val top = bits == 64 ? high(value) : low(value);

    if (modifiers & (MOD_ABS | MOD_NEG))
        top = emit(l,
                   !(modifiers & MOD_ABS) ? LANE_xor
                   : modifiers & MOD_NEG  ? LANE_or
                                          : LANE_andn2,
                   top, sign, NOTHING, 0);
    return bits == 64 ? pair(low(value), top) : top;
}

Val is_class(Lower *l, Val value, u32 bits, u32 classes)
{
    return emit(l, lane_for_size(LANE_class_f16, bits), value, constant(classes), NOTHING, 0);
}

void set_rounding(Lower *l, Val mode, u32 field)
{
    const u32 slot = scalar_slot(l, mode);
    Op *op = emit_step(l, STEP_ROUNDING);

    op->src[0][0] = slot;
    op->k = field;
}

static u32 float_size(LaneType type) { return lane_type_is_float(type) ? lane_type_bits(type) : 0; }

static u32 denormal_field(u32 bits, bool is_output)
{
    return (bits == 32 ? MODE_DENORM_F32 : MODE_DENORM_F64) + (u32)is_output;
}

static bool may_flush(const Lower *l, u32 bits, u32 traits, bool is_output)
{
    return bits && !(traits & KEEPS_DENORMALS) &&
           (traits & FLUSHES || l->routine->writes_mode || !mode_bit(l, denormal_field(bits, is_output)));
}

static Val flush(Lower *l, Val value, u32 bits, u32 traits, bool is_output)
{
    if (!may_flush(l, bits, traits, is_output))
        return value;
    if (is_constant(value) &&
        flushed(constant_value(value) & low_bits(bits), 0, format_of(bits)) == (constant_value(value) & low_bits(bits)))
        return value;
    return emit(l, lane_for_size(LANE_flush_f16, bits), value, traits & FLUSHES ? NOTHING : mode_bits(l), NOTHING,
                denormal_field(bits, is_output));
}

/* The f16 member of the family that a float function belongs to, or LANE_none. */
static LaneId family_of(LaneId lane)
{
    return lane >= LANE_add_f16 && lane <= LANE_cos_turns_f64 ? lane - (lane - LANE_add_f16) % 3 : LANE_none;
}

typedef struct {
    u32 input_ulps, output_ulps;
    u32 absolute_log; /* an absolute error of 2 to the minus this, if nonzero */
} Error;

/* Hardware approximations are good to 1 ulp. The generic functions are built on them, with a rounded reduction first.
 */
static Error allowed_error(const Lower *l, LaneId lane)
{
    const u16 flags = float_flags(l);
    const bool is_loose =
        flags & FLAG_AFN || (inst_is_generic(l->inst) && l->function->ir && l->function->ir->division_ulps.count);

    switch (family_of(lane)) {
    case LANE_rcp_f16:
    case LANE_rsq_f16:
    case LANE_exp2_f16:
    case LANE_log2_f16:
        return (Error){0, 1, 0};
    case LANE_sin_turns_f16:
    case LANE_cos_turns_f16:
        return (Error){0, 2, 24};
    case LANE_sin_f16:
    case LANE_cos_f16:
        return (Error){2, 2, lane == family_of(lane) ? 10 : 21};
    case LANE_exp_f16:
    case LANE_exp10_f16:
        return (Error){2, 4, 0};
    case LANE_pow_f16: /* the error of y log2 x, which reaches 128, becomes relative */
        return (Error){2, lane == LANE_pow_f16 ? 4 : 160, 0};
    case LANE_log_f16:
    case LANE_log10_f16:
        return (Error){0, 3, 0};
    case LANE_sqrt_f16:
        return (Error){
            0, is_loose || flags & FLAG_CONTRACT || !inst_is_generic(l->inst) || inst_intrinsic(l->inst) ? 3U : 0, 0};
    case LANE_div_f16:
        return (Error){0, is_loose || flags & (FLAG_ARCP | FLAG_CONTRACT | FLAG_REASSOC) ? 3U : 0, 0};
    case LANE_mul_f16:
        return (Error){0, flags & (FLAG_CONTRACT | FLAG_REASSOC) ? 1U : 0, 0};
    case LANE_fma_f16:
        return (Error){flags & (FLAG_CONTRACT | FLAG_REASSOC) ? 1U : 0, 0, 0};
    case LANE_add_f16:
    case LANE_sub_f16:
        return (Error){0, flags & FLAG_REASSOC ? 1U : 0, 0};
    default:
        return (Error){0};
    }
}

static Val perturb(Lower *l, Val value, u32 bits, u32 ulps, u32 absolute_log)
{
    if (!ulps || !bits)
        return value;
    l->program->is_approximate = true;
    return emit(l, lane_for_size(LANE_perturb_f16, bits), value, scalar_at(SLOT_DRAW), NOTHING,
                ulps | absolute_log << ERROR_ABSOLUTE_SHIFT | l->program->ops.count << ERROR_KEY_SHIFT);
}

static Val any_of_class(Lower *l, const Lane *function, const Val *values, u32 classes)
{
    Val found = NOTHING;

    for (u32 i = 0; i < 4; i++)
        if (float_size(i < 3 ? function->operands[i] : function->result))
            found = OP2(or, found,
                        is_class(l, values[i], float_size(i < 3 ? function->operands[i] : function->result), classes));
    return found;
}

/* Where a product overflows or underflows, fusing it changes more than its last bit. */
static Val out_of_range(Lower *l, LaneId lane, const Val *values, u32 bits)
{
    const bool divides = family_of(lane) == LANE_div_f16;
    const Val step =
        emit(l, lane_for_size(divides ? LANE_rcp_f16 : LANE_mul_f16, bits), values[divides], values[1], NOTHING, 0);
    const Val lost = is_class(l, step, bits, CLASS_INFINITE | CLASS_DENORMAL | CLASS_ZERO);
    const u32 exact = CLASS_INFINITE | CLASS_ZERO;

    return divides
               ? OP2(or, lost, is_class(l, values[3], bits, CLASS_INFINITE))
               : OP2(andn2, lost, OP2(or, is_class(l, values[0], bits, exact), is_class(l, values[1], bits, exact)));
}

/* `values` are the three operands and the result, before any flushing. */
static Val float_freedoms(Lower *l, LaneId lane, u32 traits, const Val *values, Val result)
{
    const Lane *function = lane_of(lane);
    const LaneId family = family_of(lane);
    const u16 flags = float_flags(l);
    const u32 bits = float_size(function->result), source_bits = float_size(function->operands[0]);
    const u64 all = low_bits(lane_type_bits(function->result));
    const Error error = allowed_error(l, lane);
    const bool is_generic = inst_is_generic(l->inst), approximates = error.input_ulps || error.output_ulps;

    result = perturb(l, result, bits, error.output_ulps, error.absolute_log);
    if (approximates && (family == LANE_mul_f16 || family == LANE_fma_f16 || family == LANE_div_f16))
        result = undefined_bits_if(l, result, all, out_of_range(l, lane, values, bits), EXCUSE_pending);
    /* Once the reduction's rounding error is a good part of a turn, nothing of the angle is left. */
    if (family == LANE_sin_f16 || family == LANE_cos_f16) {
        const Val size = with_sign_modifiers(l, values[0], bits, MOD_ABS),
                  limit = constant(float_bits(bits == 16 ? 0x1p7 : 0x1p20, format_of(bits)));
        result = undefined_bits_if(l, result, all,
                                   emit(l, lane_for_size(LANE_compare_f16, bits), size, limit, NOTHING, GREATER),
                                   EXCUSE_pending);
    }
    /* LLVM may flush denormals where MODE does, but need not. */
    if ((is_generic || family == LANE_max_f16) &&
        (may_flush(l, bits, traits, true) || may_flush(l, source_bits, traits, false) ||
         (approximates && family != LANE_mul_f16)))
        result = undefined_bits_if(l, result, all, any_of_class(l, function, values, CLASS_DENORMAL), EXCUSE_pending);
    if ((flags & FLAG_NSZ || (flags & FLAG_AFN && family == LANE_div_f16)) && bits)
        result =
            undefined_bits_if(l, result, 1ULL << (bits - 1), is_class(l, result, bits, CLASS_ZERO), EXCUSE_pending);
    if (flags & (FLAG_NNAN | FLAG_NINF))
        result = poison_if(l, result,
                           any_of_class(l, function, values,
                                        (flags & FLAG_NNAN ? CLASS_NAN : 0) | (flags & FLAG_NINF ? CLASS_INFINITE : 0)),
                           EXCUSE_pending);
    return result;
}

/* The flags that generic code keeps through selection. */
static Val integer_freedoms(Lower *l, LaneId lane, Val a, Val b, Val result)
{
    const u16 flags = l->inst->flags;

    if (lane == LANE_or && flags & FLAG_DISJOINT)
        return low(poison_if(l, result, OP2(and, a, b), EXCUSE_pending));
    if ((lane == LANE_add || lane == LANE_sub) && flags & FLAG_NUW)
        result = low(poison_if(
            l, result, emit(l, lane == LANE_add ? LANE_add_carry : LANE_sub_borrow, a, b, NOTHING, 0), EXCUSE_pending));
    if ((lane == LANE_add || lane == LANE_sub) && flags & FLAG_NSW)
        result = low(poison_if(l, result,
                               emit(l, lane == LANE_add ? LANE_add_overflow : LANE_sub_overflow, a, b, NOTHING, 0),
                               EXCUSE_pending));
    return result;
}

Val arithmetic(Lower *l, LaneId lane, u32 traits, Val a, Val b, Val c, u32 k)
{
    const Lane *function = lane_of(lane);
    const u32 bits = float_size(function->result);
    const bool has_freedoms = l->options.has_freedoms, rounds = bits && l->routine->writes_rounding;
    Val values[4] = {a, b, c}, sources[3];

    if (!bits && !float_size(function->operands[0]))
        return has_freedoms ? integer_freedoms(l, lane, a, b, emit(l, lane, a, b, c, k)) : emit(l, lane, a, b, c, k);
    for (u32 i = 0; i < 3; i++)
        sources[i] = flush(l, values[i], float_size(function->operands[i]), traits, false);
    if (has_freedoms)
        sources[0] = perturb(l, sources[0], bits, allowed_error(l, lane).input_ulps, 0);
    if (rounds)
        set_rounding(l, mode_bits(l), bits == 32 ? MODE_ROUND_F32 : MODE_ROUND_F64);
    values[3] = emit(l, lane, sources[0], sources[1], sources[2], k);
    if (rounds)
        set_rounding(l, NOTHING, 0);

    const Val result = flush(l, values[3], bits, traits, true);
    return has_freedoms ? float_freedoms(l, lane, traits, values, result) : result;
}
