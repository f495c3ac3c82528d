/* Generic floating-point opcodes, one element at a time. */
#include "sim/exec/lower/lower.h"

static bool is_float_size(Lower *l, u32 bits)
{
    if (bits != 16 && bits != 32 && bits != 64)
        unsupported(l, "%s of %u-bit floats", l->inst->opcode->name, bits);
    return !l->unsupported;
}

static Val apply(Lower *l, LaneId f16, u32 bits, Val a, Val b, Val c, u32 k)
{
    return arithmetic(l, lane_for_size(f16, bits), 0, a, b, c, k);
}

static Val either_is(Lower *l, Val a, Val b, u32 bits, u32 classes)
{
    return OP2(or, is_class(l, a, bits, classes), is_class(l, b, bits, classes));
}

/* LLVM leaves open which of two zeros is the smaller, and mostly what a signalling NaN does. */
static Val minimum_or_maximum(Lower *l, OperationId id, u32 bits, Val a, Val b)
{
    const bool quiets = id == OP_G_FMINNUM_IEEE || id == OP_G_FMAXNUM_IEEE,
               is_strict = id == OP_G_FMINIMUMNUM || id == OP_G_FMAXIMUMNUM;
    Val result = apply(l, float_lane(id), bits, a, b, NOTHING, quiets && mode_bit(l, MODE_IEEE));

    if (!l->options.has_freedoms || is_strict)
        return result;
    result = undefined_bits_if(l, result, 1ULL << (bits - 1),
                               OP2(and, is_class(l, a, bits, CLASS_ZERO), is_class(l, b, bits, CLASS_ZERO)),
                               EXCUSE_unlisted);
    return quiets ? result
                  : undefined_bits_if(l, result, low_bits(bits), either_is(l, a, b, bits, CLASS_SNAN), EXCUSE_unlisted);
}

static Val exponent_operand(Lower *l, Wide exponent)
{
    if (exponent.bits <= 32)
        return narrow(wide_resize(l, exponent, 32, EXTEND_SIGN));
    return OP2(max_i64, OP2(min_i64, narrow(wide_resize(l, exponent, 64, EXTEND_SIGN)), constant(INT32_MAX)),
               constant((u64)INT32_MIN));
}

static Val float_result(Lower *l, OperationId id, const Wide *in, Wide *out)
{
    const u32 bits = in[0].bits;
    const Val a = narrow(in[0]), b = narrow(in[1]), c = narrow(in[2]);
    const LaneId lane = float_lane(id);

    switch (lane) {
    case LANE_class_f16:
        return is_class(l, a, bits, b.at[0]);
    case LANE_mad_f16:
        /* The legalizer leaves this only where flushing is right. */
        if (l->function->legalized)
            return arithmetic(l, lane_for_size(lane, bits), FLUSHES, a, b, c, 0);
        return apply(l, LANE_add_f16, bits, apply(l, LANE_mul_f16, bits, a, b, NOTHING, 0), c, NOTHING, 0);
    case LANE_min_f16:
    case LANE_max_f16:
        return minimum_or_maximum(l, id, bits, a, b);
    case LANE_minimum3_f16:
    case LANE_maximum3_f16:
        return apply(l, lane, bits, a, b, b, 0);
    case LANE_ldexp_f16:
        return apply(l, lane, bits, a, exponent_operand(l, in[1]), NOTHING, 32);
    case LANE_clamp_f16:
        return apply(l, lane, bits, a, NOTHING, NOTHING, mode_bit(l, MODE_DX10_CLAMP));
    case LANE_frexp_mant_f16:
        out[1] = wide_resize(l, wide(l, apply(l, LANE_frexp_exp_f16, bits, a, NOTHING, NOTHING, 0), 32), out[1].bits,
                             EXTEND_SIGN);
        return apply(l, lane, bits, a, NOTHING, NOTHING, 0);
    case LANE_rem_f16:
        /* An approximate quotient may be off by a whole divisor. */
        return undefined_bits_if(l, apply(l, lane, bits, a, b, NOTHING, 0), low_bits(bits),
                                 constant((float_flags(l) & FLAG_AFN) != 0), EXCUSE_unlisted);
    case LANE_pow_f16:
        /* The target's pow is exp2(y log2 x), which is defined only for a positive, finite base and a finite power. */
        return undefined_bits_if(l, apply(l, lane, bits, a, b, NOTHING, 0), low_bits(bits),
                                 OP2(or, is_class(l, a, bits, CLASS_NEGATIVE | CLASS_ZERO),
                                     either_is(l, a, b, bits, CLASS_INFINITE | CLASS_NAN)),
                                 EXCUSE_unlisted);
    default:
        return apply(l, lane, bits, a, b, c, mode_bit(l, MODE_IEEE));
    }
}

void float_element(Lower *l, OperationId id, const Wide *in, Wide *out)
{
    if (!is_float_size(l, in[id == OP_G_FCMP].bits))
        return;
    if (id == OP_G_FCMP)
        out[0] = wide(
            l, apply(l, LANE_compare_f16, in[1].bits, narrow(in[1]), narrow(in[2]), NOTHING, word_of(in[0], 0).at[0]),
            out[0].bits);
    else
        out[0] = wide(l, float_result(l, id, in, out), out[0].bits);
}

void lower_float(Lower *l, const Inst *inst) { for_each_element(l, inst->opcode->id, inst->results, float_element); }

static void sign_element(Lower *l, OperationId id, const Wide *in, Wide *out)
{
    const u32 bits = in[0].bits;

    if (!is_float_size(l, bits))
        return;
    Val value = narrow(in[0]);
    if (id != OP_G_FCOPYSIGN) {
        value = with_sign_modifiers(l, value, bits, id == OP_G_FNEG ? MOD_NEG : MOD_ABS);
    } else {
        const Wide signed_value = wide_slice(l, in[0], 0, bits);
        wide_place(l, signed_value, wide_slice(l, in[1], MAX(in[1].bits, 1U) - 1, 1), bits - 1);
        value = narrow(signed_value);
    }
    if (l->options.has_freedoms && float_flags(l) & FLAG_NSZ)
        value = undefined_bits_if(l, value, 1ULL << (bits - 1), is_class(l, value, bits, CLASS_ZERO), EXCUSE_unlisted);
    if (l->options.has_freedoms && float_flags(l) & (FLAG_NNAN | FLAG_NINF))
        value = poison_if(
            l, value,
            is_class(l, value, bits,
                     (float_flags(l) & FLAG_NNAN ? CLASS_NAN : 0) | (float_flags(l) & FLAG_NINF ? CLASS_INFINITE : 0)),
            EXCUSE_unlisted);
    *out = wide(l, value, bits);
}

void lower_float_sign(Lower *l, const Inst *inst) { for_each_element(l, inst->opcode->id, 1, sign_element); }

static Val resized_float(Lower *l, Val value, u32 from, u32 to)
{
    if (from == 16 && to != 16)
        value = arithmetic(l, LANE_f32_from_f16, 0, value, NOTHING, NOTHING, 0);
    if (from == to || (from == 16 && to == 32))
        return value;
    return arithmetic(l,
                      to == 64     ? LANE_f64_from_f32
                      : to == 32   ? LANE_f32_from_f64
                      : from == 32 ? LANE_f16_from_f32
                                   : LANE_f16_from_f64,
                      0, value, NOTHING, NOTHING, 0);
}

static Wide integer_from(Lower *l, OperationId id, Wide source, u32 bits)
{
    const bool is_signed = id == OP_G_FPTOSI || id == OP_G_FPTOSI_SAT;
    const Val exact = source.bits == 64
                          ? narrow(source)
                          : OP1(f64_from_f32, source.bits == 32 ? narrow(source) : OP1(f32_from_f16, narrow(source)));

    if (bits > 64)
        unsupported(l, "%s to more than 64 bits", l->inst->opcode->name);
    const LaneId lane = bits != 32 ? LANE_integer_from_f64 : is_signed ? LANE_i32_from_f64 : LANE_u32_from_f64;
    const Wide result = wide(l, emit(l, lane, exact, NOTHING, NOTHING, MIN(bits, 64U) * 2 + is_signed), bits);
    if (!l->options.has_freedoms || id == OP_G_FPTOSI_SAT || id == OP_G_FPTOUI_SAT)
        return result;

    const double limit = ldexp(1, (int)(bits - is_signed));
    const Val whole = OP1(trunc_f64, exact),
              unordered_or_above = COMPARE(f64, whole, 8 | EQUAL | GREATER, constant(f64_bits(limit)));
    return wide_poison_if(
        l, result, OP2(or, unordered_or_above, COMPARE(f64, whole, LESS, constant(f64_bits(is_signed ? -limit : 0)))),
        EXCUSE_unlisted);
}

static Val float_from(Lower *l, Wide source, u32 bits, bool is_signed)
{
    static const LaneId lanes[2][2][2] = {
        {{LANE_f32_from_u32, LANE_f32_from_i32}, {LANE_f64_from_u32, LANE_f64_from_i32}},
        {{LANE_f32_from_u64, LANE_f32_from_i64}, {LANE_f64_from_u64, LANE_f64_from_i64}}};
    const Val integer =
        narrow(wide_resize(l, source, source.bits > 32 ? 64 : 32, is_signed ? EXTEND_SIGN : EXTEND_ZERO));

    if (source.bits > 64)
        unsupported(l, "%s from more than 64 bits", l->inst->opcode->name);
    /* What f32 rounds, f16 cannot hold at all, so going through it rounds once. */
    const Val result = arithmetic(l, lanes[source.bits > 32][bits == 64][is_signed], 0, integer, NOTHING, NOTHING, 0);
    return bits == 16 ? resized_float(l, result, 32, 16) : result;
}

static void convert_element(Lower *l, OperationId id, const Wide *in, Wide *out)
{
    /* LLVM numbers the roundings toward zero, nearest, up, down; MODE has nearest, up, down, toward zero. */
    const Val rounding = constant((word_of(in[1], 0).at[0] + 3) % 4);
    const bool from_integer = id == OP_G_SITOFP || id == OP_G_UITOFP,
               to_integer = id >= OP_G_FPTOSI && id <= OP_G_FPTOUI_SAT;
    const u32 bits = out->bits;

    if ((!from_integer && !is_float_size(l, in[0].bits)) || (!to_integer && !is_float_size(l, bits)))
        return;
    if (id == OP_G_INTRINSIC_FPTRUNC_ROUND)
        set_rounding(l, rounding, 0);
    *out = to_integer ? integer_from(l, id, in[0], bits)
                      : wide(l,
                             from_integer ? float_from(l, in[0], bits, id == OP_G_SITOFP)
                                          : resized_float(l, narrow(in[0]), in[0].bits, bits),
                             bits);
    if (id == OP_G_INTRINSIC_FPTRUNC_ROUND)
        set_rounding(l, NOTHING, 0);
    if (id == OP_G_UITOFP && l->inst->flags & FLAG_NNEG)
        *out = wide_poison_if(l, *out, word_of(wide_slice(l, in[0], in[0].bits - 1, 1), 0), EXCUSE_unlisted);
}

void lower_conversion(Lower *l, const Inst *inst) { for_each_element(l, inst->opcode->id, 1, convert_element); }
