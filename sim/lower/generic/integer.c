#include "sim/lower/generic/integer.h"

#include "sim/lower/build/emit.h"
#include "sim/lower/build/freedoms.h"
#include "sim/lower/build/masks.h"
#include "sim/lower/build/registers.h"
#include "sim/lower/build/wide.h"
#include "sim/lower/float/mode.h"
#include "sim/lower/generic/elements.h"
#include "sim/lower/generic/float.h"
#include "sim/lower/lowerings.h"

static Wide number(Lower *l, u64 value, u32 bits) { return wide(l, constant(value), bits); }
static Wide truth(Lower *l, Val condition) { return (Wide){arena_copy(&l->values, &condition, sizeof condition), 1}; }
static Wide extended(Lower *l, Wide value, u32 bits, bool is_signed)
{
    return wide_resize(l, value, bits, is_signed ? EXTEND_SIGN : EXTEND_ZERO);
}
static Wide all_ones(Lower *l, u32 bits) { return extended(l, number(l, 1, 1), bits, true); }
static Val differs(Lower *l, Wide a, Wide b) { return wide_compare(l, a, LESS | GREATER, b, false); }
static Val sign_of(Lower *l, Wide value) { return word_of(wide_slice(l, value, value.bits - 1, 1), 0); }
static Val is_zero(Lower *l, Wide value) { return wide_compare(l, value, EQUAL, number(l, 0, 1), false); }

static Wide most_negative(Lower *l, u32 bits)
{
    const Wide value = wide_zero(l, bits);
    wide_place(l, value, number(l, 1, 1), bits - 1);
    return value;
}

/* Whether a wider, exact result fits `bits`. */
static Val overflows(Lower *l, Wide exact, u32 bits, bool is_signed)
{
    return differs(l, exact, extended(l, wide_slice(l, exact, 0, bits), exact.bits, is_signed));
}

static Wide exact_result(Lower *l, OperationId id, Wide a, Wide b, bool is_signed)
{
    const u32 bits = round_up(id == OP_G_ADD || id == OP_G_SUB ? a.bits + 2 : 2 * a.bits, 32);
    const Wide x = extended(l, a, bits, is_signed);

    if (id == OP_G_SHL)
        return wide_shift(l, x, narrow(b), SHIFT_LEFT);
    const Wide y = extended(l, b, bits, is_signed);
    return id == OP_G_MUL ? wide_multiply(l, x, y) : wide_add(l, x, y, id == OP_G_SUB);
}

static bool promises(const Lower *l, u16 flag) { return l->inst->flags & flag; }

static Wide with_wrap_flags(Lower *l, OperationId id, Wide result, Wide a, Wide b)
{
    for (u32 is_signed = 0; is_signed < 2; is_signed++)
        if (promises(l, is_signed ? FLAG_NSW : FLAG_NUW))
            result = wide_poison_if(l, result, overflows(l, exact_result(l, id, a, b, is_signed), a.bits, is_signed),
                                    EXCUSE_wrap_flag);
    return result;
}

static Wide poison_if_too_far(Lower *l, Wide result, Wide amount)
{
    return wide_poison_if(l, result, wide_compare(l, amount, EQUAL | GREATER, number(l, result.bits, 32), false),
                          EXCUSE_shift_amount);
}

static Wide shift(Lower *l, OperationId id, Wide a, Wide b)
{
    const Shift rightwards = id == OP_G_LSHR ? SHIFT_RIGHT : SHIFT_ARITHMETIC;
    Wide result = wide_shift(l, a, narrow(b), id == OP_G_SHL ? SHIFT_LEFT : rightwards);

    if (id == OP_G_SHL)
        result = with_wrap_flags(l, id, result, a, b);
    else if (promises(l, FLAG_EXACT))
        result =
            wide_poison_if(l, result, differs(l, wide_shift(l, result, narrow(b), SHIFT_LEFT), a), EXCUSE_exact_flag);
    return poison_if_too_far(l, result, b);
}

static Val modulo(Lower *l, Wide value, u32 divisor)
{
    Val rest = NOTHING;

    if (!(divisor & (divisor - 1)))
        return OP2(and, word_of(value, 0), constant(divisor - 1));
    for (u32 i = words_for(value.bits); i > 0; i--)
        rest = low(OP2(urem, pair(value.words[i - 1], rest), constant(divisor)));
    return rest;
}

static Wide funnel_shift(Lower *l, Wide upper, Wide lower, Wide amount, bool leftwards)
{
    const u32 bits = upper.bits;
    const Val distance = modulo(l, amount, bits);
    const Wide both = wide_zero(l, 2 * bits);

    wide_place(l, both, lower, 0);
    wide_place(l, both, upper, bits);
    return wide_slice(l, wide_shift(l, both, distance, leftwards ? SHIFT_LEFT : SHIFT_RIGHT), leftwards ? bits : 0,
                      bits);
}

static void divide(Lower *l, OperationId id, const Wide *in, Wide *out)
{
    const Wide a = in[0], b = in[1];
    const bool is_signed = id == OP_G_SDIV || id == OP_G_SREM || id == OP_G_SDIVREM;
    const Val x = narrow(extended(l, a, 64, is_signed)), y = narrow(extended(l, b, 64, is_signed));

    if (a.bits > 64)
        unsupported(l, "%s of more than 64 bits", l->inst->opcode->name);
    undefined_if(l, is_zero(l, b), EXCUSE_division_by_zero);
    /* A choice, because a poison dividend does no harm with any other divisor. */
    if (is_signed)
        undefined_if(l,
                     OP3(select, wide_compare(l, a, EQUAL, most_negative(l, a.bits), false), NOTHING,
                         differs(l, b, all_ones(l, a.bits))),
                     EXCUSE_division_overflow);
    const bool wants_quotient = id != OP_G_UREM && id != OP_G_SREM,
               wants_remainder = (id != OP_G_UDIV && id != OP_G_SDIV) || promises(l, FLAG_EXACT);
    const Val remainder = wants_remainder ? emit(l, is_signed ? LANE_srem : LANE_urem, x, y, NOTHING, 0) : NOTHING;
    out[wants_quotient] = wide(l, remainder, a.bits);
    if (wants_quotient)
        out[0] = wide(l, emit(l, is_signed ? LANE_sdiv : LANE_udiv, x, y, NOTHING, 0), a.bits);
    if (wants_quotient && promises(l, FLAG_EXACT))
        out[0] = wide_poison_if(l, out[0], any_set(l, remainder), EXCUSE_exact_flag);
}

/* G_UADDO and its kin, with or without a carry in. */
static void with_overflow(Lower *l, OperationId plain, bool is_signed, const Wide *in, Wide *out)
{
    const Val carry = OP2(and, word_of(in[2], 0), constant(1));

    if (in[0].bits == 32 && !is_signed && plain != OP_G_MUL) {
        const Val a = narrow(in[0]), b = narrow(in[1]);
        out[1] = truth(l, emit(l, plain == OP_G_ADD ? LANE_add_carry : LANE_sub_borrow, a, b, carry, 0));
        out[0] = wide(l, emit(l, plain == OP_G_ADD ? LANE_add3 : LANE_sub3, a, b, carry, 0), 32);
        return;
    }
    Wide exact = exact_result(l, plain, in[0], in[1], is_signed);
    if (in[2].bits)
        exact = wide_add(l, exact, wide(l, carry, exact.bits), plain == OP_G_SUB);
    out[0] = wide_slice(l, exact, 0, in[0].bits);
    out[1] = truth(l, overflows(l, exact, in[0].bits, is_signed));
}

static Wide saturating(Lower *l, OperationId plain, bool is_signed, Wide a, Wide b)
{
    const Wide exact = exact_result(l, plain, a, b, is_signed), least = most_negative(l, a.bits);
    Wide limit;

    if (is_signed)
        limit = wide_select(l, sign_of(l, exact), least, wide_bitwise(l, LANE_not, least, least));
    else
        limit = plain == OP_G_SUB ? number(l, 0, a.bits) : all_ones(l, a.bits);
    const Wide result = wide_select(l, overflows(l, exact, a.bits, is_signed), limit, wide_slice(l, exact, 0, a.bits));

    return plain == OP_G_SHL ? poison_if_too_far(l, result, b) : result;
}

static Wide extreme_of(Lower *l, Wide a, Wide b, bool larger, bool is_signed)
{
    return wide_select(l, wide_compare(l, a, larger ? GREATER : LESS, b, is_signed), a, b);
}

/* The number of zeros before the first one, from either end; `if_none` where there is no one. */
static Val zeros_before_first_one(Lower *l, Wide value, bool from_top, u32 if_none)
{
    const u32 words = words_for(value.bits);
    Val count = constant(if_none);

    for (u32 step = 0; step < words; step++) {
        const u32 i = from_top ? step : words - 1 - step, skipped = from_top ? value.bits - (i + 1) * 32 : i * 32;
        const Val here =
            OP2(add, emit(l, from_top ? LANE_ffbh_u32 : LANE_ffbl_b32, value.words[i], NOTHING, NOTHING, 0),
                constant(skipped));
        count = OP3(select, count, here, value.words[i]);
    }
    return count;
}

static Wide reversed_bits(Lower *l, Wide value, bool by_bytes)
{
    enum { BYTES_REVERSED = 0x00010203 }; /* as V_PERM_B32 selects them */
    const u32 words = words_for(value.bits);
    const Wide mirrored = wide_zero(l, words * 32);

    for (u32 i = 0; i < words; i++)
        mirrored.words[words - 1 - i] =
            by_bytes ? OP3(perm, NOTHING, value.words[i], constant(BYTES_REVERSED)) : OP1(reverse_bits, value.words[i]);
    return wide_slice(l, mirrored, mirrored.bits - value.bits, value.bits);
}

static Wide extracted_field(Lower *l, const Wide *in, bool is_signed)
{
    const u32 bits = in[0].bits;
    const Val offset = narrow(in[1]), width = narrow(in[2]), spare = OP2(sub, constant(bits), width);
    const Wide at_top = wide_shift(l, wide_shift(l, in[0], offset, SHIFT_RIGHT), spare, SHIFT_LEFT);
    const Wide field = wide_select(l, width, wide_shift(l, at_top, spare, is_signed ? SHIFT_ARITHMETIC : SHIFT_RIGHT),
                                   number(l, 0, bits));

    const u32 sum_bits = MAX(in[1].bits, in[2].bits) + 1;
    const Wide end = wide_add(l, extended(l, in[1], sum_bits, false), extended(l, in[2], sum_bits, false), false);
    const Val too_far = wide_compare(l, end, GREATER, number(l, bits, 32), false);
    return wide_poison_if(l, field, OP2(or, too_far, is_zero(l, in[2])), EXCUSE_bit_field_range);
}

static Wide count_bits(Lower *l, OperationId id, Wide value, u32 bits)
{
    Val count = NOTHING;

    if (id == OP_G_CTPOP) {
        for (u32 i = 0; i < words_for(value.bits); i++)
            count = OP2(bcnt, value.words[i], count);
        return wide(l, count, 32);
    }
    const bool is_hardware = id == OP_G_AMDGPU_FFBH_U32 || id == OP_G_AMDGPU_FFBL_B32;
    const bool from_top = id == OP_G_CTLZ || id == OP_G_CTLZ_ZERO_UNDEF || id == OP_G_AMDGPU_FFBH_U32;
    count = zeros_before_first_one(l, value, from_top, is_hardware ? ~0U : value.bits);
    if (id == OP_G_CTLZ_ZERO_UNDEF || id == OP_G_CTTZ_ZERO_UNDEF)
        return wide_poison_if(l, wide(l, count, bits), is_zero(l, value), EXCUSE_count_of_zero);
    return wide(l, count, bits);
}

static const Inst *sole_definition(const Lower *l, const Operand *operand)
{
    const Register *reg = register_of(l, operand);
    return reg && reg->def_count == 1 && reg->def->explicit_count > 1 ? reg->def : NULL;
}

static bool is_stack_address(const Lower *l, const Operand *operand)
{
    enum { LONGEST_CHAIN = 64 }; /* ill-formed code may define a pointer by itself */

    for (u32 step = 0; step < LONGEST_CHAIN; step++) {
        const Inst *def = sole_definition(l, operand);
        if (!def || !(inst_is(def, OP_G_PTR_ADD) || inst_is(def, OP_COPY)))
            return def && inst_is(def, OP_G_FRAME_INDEX);
        operand = &def->operands[1];
    }
    return false;
}

/* A kernel's first object lies at 0, which is also the IR's null, but it could lie anywhere. */
static Val object_is_at_null(Lower *l, const Wide *in)
{
    for (u32 side = 0; side < 2; side++) {
        const Val other = narrow(in[2 - side]);
        if (is_constant(other) && !constant_value(other) && is_stack_address(l, operand_at(l, 2 + side)))
            return is_zero(l, in[1 + side]);
    }
    return NOTHING;
}

static Wide compare(Lower *l, const Wide *in)
{
    const u32 predicate = word_of(in[0], 0).at[0];
    Val result = wide_compare(l, in[1], predicate & PREDICATE_ORDERED, in[2], predicate & PREDICATE_SIGNED);

    result = undefined_bits_if(l, result, 1, object_is_at_null(l, in), EXCUSE_object_at_null);
    if (promises(l, FLAG_SAMESIGN) && in[1].bits && in[2].bits)
        result = poison_if(l, result, OP2(xor, sign_of(l, in[1]), sign_of(l, in[2])), EXCUSE_samesign_flag);
    return truth(l, low(result));
}

static Wide truncation(Lower *l, Wide value, u32 bits)
{
    const Operand *to = operand_at(l, 0);
    Wide result = extended(l, value, bits, false);

    if (to->kind == OPERAND_VIRTUAL && l->function->vregs.at[to->index].bank == BANK_VCC)
        stop_wave(l, STEP_UNSELECTABLE)->text = "G_TRUNC to a lane mask";
    for (u32 is_signed = 0; is_signed < 2; is_signed++)
        if (promises(l, is_signed ? FLAG_NSW : FLAG_NUW))
            result = wide_poison_if(l, result, overflows(l, value, bits, is_signed), EXCUSE_wrap_flag);
    return result;
}

/* Offsets and masks reach only the low bits of a buffer pointer, and leave its descriptor alone. */
static u32 index_bits(Wide pointer, Wide index)
{
    return pointer.bits > 64 ? MIN(index.bits, pointer.bits) : pointer.bits;
}

static Wide with_address(Lower *l, Wide pointer, Wide address)
{
    const Wide result = wide_slice(l, pointer, 0, pointer.bits);

    wide_place(l, result, address, 0);
    return result;
}

static Wide add_to_pointer(Lower *l, Wide pointer, Wide index)
{
    const u32 bits = index_bits(pointer, index);
    const Wide address = extended(l, pointer, bits, false), offset = extended(l, index, bits, true);
    Wide result = with_address(l, pointer, wide_add(l, address, offset, false));

    result = with_wrap_flags(l, OP_G_ADD, result, address, offset);
    if (!promises(l, FLAG_NUSW))
        return result;
    const Wide exact = wide_add(l, extended(l, address, bits + 2, false), extended(l, offset, bits + 2, true), false);
    return wide_poison_if(l, result, overflows(l, exact, bits, false), EXCUSE_wrap_flag);
}

static Wide bitwise_or(Lower *l, Wide a, Wide b)
{
    const Wide result = wide_bitwise(l, LANE_or, a, b);

    if (!promises(l, FLAG_DISJOINT))
        return result;
    return wide_poison_if(l, result, differs(l, wide_bitwise(l, LANE_and, a, b), number(l, 0, 1)),
                          EXCUSE_disjoint_flag);
}

static Wide selected(Lower *l, const Wide *in)
{
    const Wide result = wide_select(l, word_of(in[0], 0), in[1], in[2]);

    if (!promises(l, FLAG_NNAN | FLAG_NINF | FLAG_NSZ) || !is_float_width(result.bits))
        return result;
    return wide(l, with_value_flags(l, narrow(result), result.bits, l->inst->flags), result.bits);
}

static Wide one_result(Lower *l, OperationId id, const Wide *in, u32 bits)
{
    const Wide a = in[0], b = in[1];

    switch (id) {
    case OP_G_ADD:
    case OP_G_SUB:
        return with_wrap_flags(l, id, wide_add(l, a, b, id == OP_G_SUB), a, b);
    case OP_G_PTR_ADD:
        return add_to_pointer(l, a, b);
    case OP_G_PTRMASK:
        return with_address(l, a, wide_bitwise(l, LANE_and, extended(l, a, index_bits(a, b), false), b));
    case OP_G_TRUNC:
        return truncation(l, a, bits);
    case OP_G_ZEXT:
        return wide_poison_if(l, extended(l, a, bits, false), promises(l, FLAG_NNEG) ? sign_of(l, a) : NOTHING,
                              EXCUSE_nneg_flag);
    case OP_G_SEXT:
    case OP_G_PTRTOINT:
    case OP_G_INTTOPTR:
        return extended(l, a, bits, id == OP_G_SEXT);
    case OP_G_ANYEXT:
        return wide_resize(l, a, bits, EXTEND_ANY);
    case OP_G_SEXT_INREG:
        return extended(l, wide_slice(l, a, 0, MIN(word_of(b, 0).at[0], a.bits)), bits, true);
    case OP_G_MUL:
    case OP_G_AMDGPU_S_MUL_U64_U32:
    case OP_G_AMDGPU_S_MUL_I64_I32:
        return with_wrap_flags(l, OP_G_MUL, wide_multiply(l, a, b), a, b);
    case OP_G_UMULH:
    case OP_G_SMULH:
        return wide_slice(l, exact_result(l, OP_G_MUL, a, b, id == OP_G_SMULH), a.bits, a.bits);
    case OP_G_AND:
        return wide_bitwise(l, LANE_and, a, b);
    case OP_G_OR:
        return bitwise_or(l, a, b);
    case OP_G_XOR:
        return wide_bitwise(l, LANE_xor, a, b);
    case OP_G_SHL:
    case OP_G_LSHR:
    case OP_G_ASHR:
        return shift(l, id, a, b);
    case OP_G_FSHL:
    case OP_G_FSHR:
        return funnel_shift(l, a, b, in[2], id == OP_G_FSHL);
    case OP_G_ROTL:
    case OP_G_ROTR:
        return funnel_shift(l, a, a, b, id == OP_G_ROTL);
    case OP_G_ICMP:
        return compare(l, in);
    case OP_G_SELECT:
        return selected(l, in);
    case OP_G_UMIN:
    case OP_G_UMAX:
    case OP_G_SMIN:
    case OP_G_SMAX:
        return extreme_of(l, a, b, id == OP_G_UMAX || id == OP_G_SMAX, id == OP_G_SMIN || id == OP_G_SMAX);
    case OP_G_AMDGPU_SMED3:
    case OP_G_AMDGPU_UMED3: {
        const bool is_signed = id == OP_G_AMDGPU_SMED3;
        const Wide lesser = extreme_of(l, a, b, false, is_signed), greater = extreme_of(l, a, b, true, is_signed);
        return extreme_of(l, lesser, extreme_of(l, greater, in[2], false, is_signed), true, is_signed);
    }
    case OP_G_ABS:
        return wide_select(l, sign_of(l, a), wide_add(l, number(l, 0, a.bits), a, true), a);
    case OP_G_ABDU:
    case OP_G_ABDS:
        return wide_add(l, extreme_of(l, a, b, true, id == OP_G_ABDS), extreme_of(l, a, b, false, id == OP_G_ABDS),
                        true);
    case OP_G_UCMP:
    case OP_G_SCMP:
        return extended(l,
                        wide(l,
                             OP2(sub, wide_compare(l, a, GREATER, b, id == OP_G_SCMP),
                                 wide_compare(l, a, LESS, b, id == OP_G_SCMP)),
                             32),
                        bits, true);
    case OP_G_UADDSAT:
    case OP_G_SADDSAT:
        return saturating(l, OP_G_ADD, id == OP_G_SADDSAT, a, b);
    case OP_G_USUBSAT:
    case OP_G_SSUBSAT:
        return saturating(l, OP_G_SUB, id == OP_G_SSUBSAT, a, b);
    case OP_G_USHLSAT:
    case OP_G_SSHLSAT:
        return saturating(l, OP_G_SHL, id == OP_G_SSHLSAT, a, b);
    case OP_G_BSWAP:
    case OP_G_BITREVERSE:
        return reversed_bits(l, a, id == OP_G_BSWAP);
    case OP_G_UBFX:
    case OP_G_SBFX:
        return extracted_field(l, in, id == OP_G_SBFX);
    default:
        return count_bits(l, id, a, bits);
    }
}

void integer_element(Lower *l, OperationId id, const Wide *in, Wide *out)
{
    out[0] = one_result(l, id, in, out[0].bits);
}

static void unsigned_overflow(Lower *l, OperationId id, const Wide *in, Wide *out)
{
    with_overflow(l, id, false, in, out);
}
static void signed_overflow(Lower *l, OperationId id, const Wide *in, Wide *out)
{
    with_overflow(l, id, true, in, out);
}

void lower_unsigned_overflow(Lower *l, const Inst *inst)
{
    for_each_element(l, l->argument, inst->results, unsigned_overflow);
}
void lower_signed_overflow(Lower *l, const Inst *inst)
{
    for_each_element(l, l->argument, inst->results, signed_overflow);
}
void lower_division(Lower *l, const Inst *inst) { for_each_element(l, inst->opcode->id, inst->results, divide); }

void lower_integer(Lower *l, const Inst *inst)
{
    for_each_element(l, inst->opcode->id, inst->results, integer_element);
}
