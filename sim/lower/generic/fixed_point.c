#include "sim/lower/generic/fixed_point.h"

#include "sim/lower/build/emit.h"
#include "sim/lower/build/freedoms.h"
#include "sim/lower/build/wide.h"
#include "sim/lower/generic/elements.h"
#include "sim/lower/lowerings.h"

/* Exact values are signed here, with bits to spare. */
static Wide exactly(Lower *l, Wide source, u32 bits)
{
    return wide_resize(l, source, round_up(bits, 32), l->argument & OF_SIGNED ? EXTEND_SIGN : EXTEND_ZERO);
}

static Wide plus(Lower *l, Wide value, Val term) { return wide_add(l, value, wide(l, term, value.bits), false); }

static Wide saturated_to(Lower *l, Wide exact, u32 bits)
{
    const bool is_signed = l->argument & TO_SIGNED;
    const Wide ones = wide_resize(l, wide(l, constant(1), 1), exact.bits, EXTEND_SIGN);
    const Wide most = wide_shift(l, ones, constant(exact.bits - bits + is_signed), SHIFT_RIGHT);
    const Wide least = is_signed ? wide_bitwise(l, LANE_xor, most, ones) : wide_zero(l, exact.bits);
    const Wide below_most = wide_select(l, wide_compare(l, exact, GREATER, most, true), most, exact);

    return wide_select(l, wide_compare(l, exact, LESS, least, true), least, below_most);
}

static void average(Lower *l, OperationId id, const Wide *in, Wide *out)
{
    const u32 bits = in[0].bits;
    const Wide sum = wide_add(l, exactly(l, in[0], bits + 1), exactly(l, in[1], bits + 1), false);

    (void)id;
    *out = wide_slice(l, plus(l, sum, constant(!!(l->argument & ROUNDS_UP))), 1, bits);
}

static void saturating_truncation(Lower *l, OperationId id, const Wide *in, Wide *out)
{
    (void)id;
    *out = saturated_to(l, exactly(l, in[0], MAX(in[0].bits, out->bits) + 1), out->bits);
}

typedef struct {
    Wide floor;
    Val is_inexact;
} Rounded;

static Rounded scaled_product(Lower *l, const Wide *in, u32 scale)
{
    const u32 bits = 2 * in[0].bits + 1;
    const Wide product = wide_multiply(l, exactly(l, in[0], bits), exactly(l, in[1], bits));
    const Wide lost = wide_slice(l, product, 0, scale);

    return (Rounded){wide_shift(l, product, constant(scale), SHIFT_ARITHMETIC),
                     scale ? wide_compare(l, lost, LESS | GREATER, wide_zero(l, scale), false) : NOTHING};
}

static Rounded scaled_quotient(Lower *l, const Wide *in, u32 scale)
{
    const bool is_signed = l->argument & OF_SIGNED;
    const Val dividend = OP2(shl_b64, narrow(exactly(l, in[0], 64)), constant(scale));
    const Val divisor = narrow(exactly(l, in[1], 64));

    if (in[0].bits + scale + is_signed > 64)
        unsupported(l, "%s of more than 64 bits", l->inst->opcode->name);
    undefined_if(l, COMPARE(u64, divisor, EQUAL, NOTHING), EXCUSE_division_by_zero);
    const Val is_inexact = OP1(nonzero_b64, emit(l, is_signed ? LANE_srem : LANE_urem, dividend, divisor, NOTHING, 0));
    const Val is_negative = is_signed ? COMPARE(i64, OP2(xor_b64, dividend, divisor), LESS, NOTHING) : NOTHING;
    const Val quotient = emit(l, is_signed ? LANE_sdiv : LANE_udiv, dividend, divisor, NOTHING, 0);
    const Val floor = OP2(sub_u64, quotient, OP2(and, is_negative, is_inexact));

    return (Rounded){exactly(l, wide(l, floor, 64), 64 + 1), is_inexact};
}

static void fixed_point(Lower *l, OperationId id, const Wide *in, Wide *out)
{
    const u32 bits = in[0].bits, scale = MIN(word_of(in[2], 0).at[0], bits);
    const Rounded rounded = l->argument & DIVIDES ? scaled_quotient(l, in, scale) : scaled_product(l, in, scale);
    const Wide ceiling = plus(l, rounded.floor, rounded.is_inexact);
    const Wide down = saturated_to(l, rounded.floor, bits), up = saturated_to(l, ceiling, bits);
    const Val rounds_up = undefined_bits_if(l, NOTHING, 1, rounded.is_inexact, EXCUSE_fixed_point_rounding);

    (void)id;
    *out = wide_slice(l, wide_select(l, rounds_up, up, down), 0, bits);
    if (l->argument & SATURATING)
        return;
    const Val overflows = OP2(or, wide_compare(l, down, LESS | GREATER, rounded.floor, true),
                              wide_compare(l, up, LESS | GREATER, ceiling, true));
    *out = wide_poison_if(l, *out, overflows, EXCUSE_fixed_point_range);
}

void lower_average(Lower *l, const Inst *inst) { for_each_element(l, inst->opcode->id, 1, average); }
void lower_fixed_point(Lower *l, const Inst *inst) { for_each_element(l, inst->opcode->id, 1, fixed_point); }

void lower_saturating_truncation(Lower *l, const Inst *inst)
{
    for_each_element(l, inst->opcode->id, 1, saturating_truncation);
}
