#include "sim/lower/generic/float.h"

#include "sim/lower/build/emit.h"
#include "sim/lower/build/freedoms.h"
#include "sim/lower/build/wide.h"
#include "sim/lower/float/arithmetic.h"
#include "sim/lower/float/mode.h"
#include "sim/lower/generic/elements.h"
#include "sim/lower/lowerings.h"

static bool is_float_size(Lower *l, u32 bits)
{
    if (!is_float_width(bits))
        unsupported(l, "%s of %u-bit floats", l->inst->opcode->name, bits);
    return !l->unsupported;
}

static Val apply(Lower *l, LaneId f16, u32 bits, Val a, Val b, Val c, u32 k)
{
    return arithmetic(l, lane_for_size(f16, bits), 0, a, b, c, k);
}

static Val sign_bit_of(Lower *l, Val value, u32 bits)
{
    return word_of(wide_slice(l, wide(l, value, bits), bits - 1, 1), 0);
}

/* By the quiet bit alone, so that a quiet NaN whose payload is open does not count. */
static Val is_signalling_nan(Lower *l, Val value, u32 bits)
{
    const Wide quiet = wide_slice(l, wide(l, value, bits), format_of(bits).mantissa - 1, 1);
    return OP2(andn2, is_class(l, value, bits, FCLASS_NAN), word_of(quiet, 0));
}

/* Unlike the instructions, none of these depends on MODE's IEEE bit. */
static Val minimum_or_maximum(Lower *l, OperationId id, u32 bits, Val a, Val b)
{
    const bool quiets = id == OP_G_FMINNUM_IEEE || id == OP_G_FMAXNUM_IEEE;
    Val result = apply(l, float_lane(id), bits, a, b, NOTHING, quiets);

    if (id != OP_G_FMINNUM && id != OP_G_FMAXNUM)
        return result;
    const Val both_zero = OP2(and, is_class(l, a, bits, FCLASS_ZERO), is_class(l, b, bits, FCLASS_ZERO));
    const Val signs_differ = OP2(xor, sign_bit_of(l, a, bits), sign_bit_of(l, b, bits));
    result =
        undefined_bits_if(l, result, 1ULL << (bits - 1), OP2(and, both_zero, signs_differ), EXCUSE_minimum_of_zeros);

    const Val signals = OP2(or, is_signalling_nan(l, a, bits), is_signalling_nan(l, b, bits));
    const Val gives_nan = undefined_bits_if(l, NOTHING, 1, signals, EXCUSE_minimum_of_signalling_nan);
    const Val nan =
        emit(l, lane_for_size(LANE_canonical_f16, bits), constant(default_nan(format_of(bits))), NOTHING, NOTHING, 0);
    return choose(l, gives_nan, nan, result);
}

/* Any exponent past 32 bits overflows or underflows just as the nearest within them does. */
static Val exponent_operand(Lower *l, Wide exponent)
{
    const Wide word = wide_resize(l, exponent, 32, EXTEND_SIGN);

    if (exponent.bits <= 32)
        return narrow(word);
    const Val limit = OP2(add, constant(INT32_MAX), word_of(wide_slice(l, exponent, exponent.bits - 1, 1), 0));
    return choose(l, wide_compare(l, exponent, EQUAL, word, true), narrow(word), limit);
}

static Wide exponent_of(Lower *l, Val value, u32 bits, u32 exponent_bits)
{
    const Wide word = wide(l, apply(l, LANE_frexp_exp_f16, bits, value, NOTHING, NOTHING, 0), 32);
    const Wide exponent = wide_resize(l, word, exponent_bits, EXTEND_SIGN);

    return wide_undefined_if(l, exponent, is_class(l, value, bits, FCLASS_INF | FCLASS_NAN),
                             EXCUSE_exponent_of_non_finite);
}

static bool may_approximate(const Lower *l) { return float_flags(l) & FLAG_AFN; }

static Val remainder_of(Lower *l, u32 bits, Val a, Val b)
{
    const Val result = apply(l, LANE_rem_f16, bits, a, b, NOTHING, 0);

    if (!may_approximate(l))
        return result;
    const Val is_fragile = emit(l, lane_for_size(LANE_fragile_rem_f16, bits), a, b, NOTHING, 0);
    return undefined_bits_if(l, result, low_bits(bits), is_fragile, EXCUSE_approximate_remainder);
}

static Val power_of(Lower *l, LaneId f16, u32 bits, Val base, Val exponent)
{
    const Val result = apply(l, f16, bits, base, exponent, NOTHING, 0);

    if (!may_approximate(l))
        return result;
    return undefined_bits_if(l, result, low_bits(bits), sign_bit_of(l, base, bits), EXCUSE_approximate_power);
}

static Val poison_if_special(Lower *l, Val result, Val value, u32 bits, u16 flags)
{
    const u32 classes = (flags & FLAG_NNAN ? FCLASS_NAN : 0) | (flags & FLAG_NINF ? FCLASS_INF : 0);
    return classes ? poison_if(l, result, is_class(l, value, bits, classes), EXCUSE_special_value) : result;
}

static Val with_sign_of(Lower *l, Wide size, Wide sign)
{
    const Wide signed_size = wide_slice(l, size, 0, size.bits);

    wide_place(l, signed_size, wide_slice(l, sign, MAX(sign.bits, 1U) - 1, 1), size.bits - 1);
    Val result = narrow(signed_size);
    if (!is_float_width(sign.bits))
        return result;
    if (float_flags(l) & FLAG_NSZ)
        result = undefined_bits_if(l, result, 1ULL << (size.bits - 1),
                                   is_class(l, narrow(sign), sign.bits, FCLASS_ZERO), EXCUSE_zero_sign);
    return poison_if_special(l, result, narrow(sign), sign.bits, float_flags(l));
}

static Val fractional_part(Lower *l, u32 bits, Val value, Wide *whole)
{
    *whole = wide(l, apply(l, LANE_trunc_f16, bits, value, NOTHING, NOTHING, 0), bits);

    const Val rest = apply(l, LANE_sub_f16, bits, value, narrow(*whole), NOTHING, 0);
    const Val size = choose(l, is_class(l, value, bits, FCLASS_INF), NOTHING, rest);
    return with_sign_of(l, wide(l, size, bits), wide(l, value, bits));
}

static Val float_result(Lower *l, OperationId id, const Wide *in, Wide *out)
{
    const u32 bits = in[0].bits;
    const Val a = narrow(in[0]), b = narrow(in[1]), c = narrow(in[2]);
    const LaneId lane = float_lane(id);

    if (id == OP_G_FMODF)
        return fractional_part(l, bits, a, &out[1]);
    if (id == OP_G_FSINCOS)
        out[1] = wide(l, apply(l, LANE_cos_f16, bits, a, NOTHING, NOTHING, 0), bits);
    switch (lane) {
    case LANE_class_f16:
        return is_class(l, a, bits, b.at[0]);
    case LANE_mad_f16:
        return apply(l, LANE_add_f16, bits, apply(l, LANE_mul_f16, bits, a, b, NOTHING, 0), c, NOTHING, 0);
    case LANE_min_f16:
    case LANE_max_f16:
        return minimum_or_maximum(l, id, bits, a, b);
    case LANE_ldexp_f16:
        return apply(l, lane, bits, a, exponent_operand(l, in[1]), NOTHING, 32);
    case LANE_clamp_f16:
        return apply(l, lane, bits, a, NOTHING, NOTHING, mode_bit(l, MODE_DX10_CLAMP));
    case LANE_frexp_mant_f16:
        out[1] = exponent_of(l, a, bits, out[1].bits);
        return apply(l, lane, bits, a, NOTHING, NOTHING, 0);
    case LANE_rem_f16:
        return remainder_of(l, bits, a, b);
    case LANE_pow_f16:
        return power_of(l, lane, bits, a, b);
    case LANE_powi_f16:
        return power_of(l, lane, bits, a, exponent_operand(l, in[1]));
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

Val with_value_flags(Lower *l, Val value, u32 bits, u16 flags)
{
    Val result = poison_if_special(l, value, value, bits, flags);
    if (flags & FLAG_NSZ)
        result =
            undefined_bits_if(l, result, 1ULL << (bits - 1), is_class(l, value, bits, FCLASS_ZERO), EXCUSE_zero_sign);
    return result;
}

static void sign_element(Lower *l, OperationId id, const Wide *in, Wide *out)
{
    const u32 bits = in[0].bits, modifier = id == OP_G_FNEG ? MOD_NEG : MOD_ABS;

    if (!is_float_size(l, bits))
        return;
    const Val value =
        id == OP_G_FCOPYSIGN ? with_sign_of(l, in[0], in[1]) : with_sign_modifiers(l, narrow(in[0]), bits, modifier);
    *out = wide(l, with_value_flags(l, value, bits, float_flags(l)), bits);
}

void lower_float_sign(Lower *l, const Inst *inst) { for_each_element(l, inst->opcode->id, 1, sign_element); }

/* A half has been made a float by then. */
static LaneId resizing_lane(u32 from, u32 to)
{
    if (to == 64)
        return LANE_f64_from_f32;
    if (to == 32)
        return LANE_f32_from_f64;
    return from == 32 ? LANE_f16_from_f32 : LANE_f16_from_f64;
}

static Val resized_float(Lower *l, Val value, u32 from, u32 to)
{
    if (from == 16 && to != 16)
        value = arithmetic(l, LANE_f32_from_f16, 0, value, NOTHING, NOTHING, 0);
    if (from == to || (from == 16 && to == 32))
        return value;
    return arithmetic(l, resizing_lane(from, to), 0, value, NOTHING, NOTHING, 0);
}

static Wide integer_from(Lower *l, OperationId id, Wide source, u32 bits)
{
    const bool is_signed = id != OP_G_FPTOUI && id != OP_G_FPTOUI_SAT;
    Val exact = narrow(source);

    if (source.bits == 16)
        exact = OP1(f32_from_f16, exact);
    if (source.bits != 64)
        exact = OP1(f64_from_f32, exact);
    if (bits > 64)
        unsupported(l, "%s to more than 64 bits", l->inst->opcode->name);
    const LaneId word_lane = is_signed ? LANE_i32_from_f64 : LANE_u32_from_f64;
    const LaneId lane = bits == 32 ? word_lane : LANE_integer_from_f64;
    const Wide result = wide(l, emit(l, lane, exact, NOTHING, NOTHING, MIN(bits, 64U) * 2 + is_signed), bits);
    if (id == OP_G_FPTOSI_SAT || id == OP_G_FPTOUI_SAT)
        return result;

    const double limit = ldexp(1, (int)(bits - is_signed));
    const Val whole = OP1(trunc_f64, exact),
              unordered_or_above = COMPARE(f64, whole, UNORDERED | EQUAL | GREATER, constant(f64_bits(limit)));
    const Val misses =
        OP2(or, unordered_or_above, COMPARE(f64, whole, LESS, constant(f64_bits(is_signed ? -limit : 0))));
    if (id == OP_G_FPTOSI || id == OP_G_FPTOUI)
        return wide_poison_if(l, result, misses, EXCUSE_conversion_range);
    return wide_undefined_if(l, result, misses, EXCUSE_rounded_conversion_range);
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

static Val rounded_truncation(Lower *l, Wide source, u32 bits, u32 rounding)
{
    /* In the order of LLVM's numbers. */
    static const u8 roundings[] = {ROUND_TO_ZERO, ROUND_NEAREST, ROUND_UP, ROUND_DOWN};
    const bool follows_mode = l->routine->writes_rounding;

    if (rounding >= COUNT(roundings))
        unsupported(l, "%s with rounding mode %u", l->inst->opcode->name, rounding);
    l->routine->writes_rounding = false;
    set_rounding(l, constant(roundings[rounding % COUNT(roundings)]), 0);
    const Val result = resized_float(l, narrow(source), source.bits, bits);
    set_rounding(l, NOTHING, 0);
    l->routine->writes_rounding = follows_mode;
    return result;
}

static void to_integer(Lower *l, OperationId id, const Wide *in, Wide *out)
{
    if (is_float_size(l, in[0].bits))
        *out = integer_from(l, id, in[0], out->bits);
}

static void to_nearest_integer(Lower *l, OperationId id, const Wide *in, Wide *out)
{
    const u32 bits = in[0].bits;

    if (is_float_size(l, bits))
        *out = integer_from(l, id, wide(l, apply(l, l->argument, bits, narrow(in[0]), NOTHING, NOTHING, 0), bits),
                            out->bits);
}

static void from_integer(Lower *l, OperationId id, const Wide *in, Wide *out)
{
    if (!is_float_size(l, out->bits))
        return;
    *out = wide(l, float_from(l, in[0], out->bits, id == OP_G_SITOFP), out->bits);
    if (id == OP_G_UITOFP && l->inst->flags & FLAG_NNEG)
        *out = wide_poison_if(l, *out, sign_bit_of(l, narrow(in[0]), MIN(in[0].bits, 64U)), EXCUSE_nneg_flag);
}

static void resize(Lower *l, OperationId id, const Wide *in, Wide *out)
{
    const u32 bits = out->bits;

    if (!is_float_size(l, in[0].bits) || !is_float_size(l, bits))
        return;
    if (id == OP_G_INTRINSIC_FPTRUNC_ROUND)
        *out = wide(l, rounded_truncation(l, in[0], bits, word_of(in[1], 0).at[0]), bits);
    else
        *out = wide(l, resized_float(l, narrow(in[0]), in[0].bits, bits), bits);
}

void lower_to_integer(Lower *l, const Inst *inst) { for_each_element(l, inst->opcode->id, 1, to_integer); }
void lower_to_nearest_integer(Lower *l, const Inst *inst)
{
    for_each_element(l, inst->opcode->id, 1, to_nearest_integer);
}
void lower_from_integer(Lower *l, const Inst *inst) { for_each_element(l, inst->opcode->id, 1, from_integer); }
void lower_float_resize(Lower *l, const Inst *inst) { for_each_element(l, inst->opcode->id, 1, resize); }
