#include "sim/lower/build/wide.h"

#include "sim/lower/build/emit.h"

enum { MOST_PRODUCT_BITS = 2048 }; /* the steps grow with its square */

#define EACH_WORD(i, value) for (u32 i = 0; i < words_for((value).bits); i++)

Wide wide_zero(Lower *l, u32 bits) { return (Wide){NEW(&l->values, Val, words_for(bits)), bits}; }

static Wide trimmed(Lower *l, Wide value)
{
    if (value.bits % 32)
        value.words[value.bits / 32] = bit_field(l, value.words[value.bits / 32], 0, value.bits % 32, false);
    return value;
}

Wide wide_undef(Lower *l, u32 bits)
{
    const Wide value = wide_zero(l, bits);
    EACH_WORD(i, value)
        value.words[i] = undef();
    return trimmed(l, value);
}

Wide wide(Lower *l, Val value, u32 bits)
{
    const Wide result = wide_zero(l, bits);

    if (bits > 0)
        result.words[0] = low(value);
    if (bits > 32)
        result.words[1] = high(value);
    return trimmed(l, result);
}

Wide wide_slice(Lower *l, Wide value, u32 offset, u32 bits)
{
    const Wide result = wide_zero(l, bits);
    const u32 shift = offset % 32;

    EACH_WORD(i, result) {
        const u32 index = offset / 32 + i, wanted = MIN(bits - i * 32, 32U);
        const bool reaches_end = offset + i * 32 + wanted >= value.bits;
        Val word = word_of(value, index);
        if (shift + wanted > 32 && index + 1 < words_for(value.bits))
            word = bit_field(l, OP3(alignbit, word_of(value, index + 1), word, constant(shift)), 0, wanted, false);
        else
            word = bit_field(l, word, shift, reaches_end ? 32 : wanted, false);
        result.words[i] = word;
    }
    return result;
}

void wide_place(Lower *l, Wide into, Wide piece, u32 offset)
{
    const u32 room = into.bits - MIN(offset, into.bits), bits = MIN(piece.bits, room);

    for (u32 done = 0, count; done < bits; done += count) {
        const u32 at = offset + done;
        count = MIN(bits - done, 32 - at % 32);
        const Val field = word_of(wide_slice(l, piece, done, count), 0), old = into.words[at / 32];
        const bool replaces = at % 32 == 0 && (at + count == into.bits || (is_constant(old) && !old.at[0]));
        into.words[at / 32] = replaces ? field : with_field(l, old, field, at % 32, count);
    }
}

Wide wide_resize(Lower *l, Wide value, u32 bits, Extension extension)
{
    if (bits <= value.bits || extension == EXTEND_ZERO || !value.bits)
        return bits == value.bits ? value : wide_slice(l, value, 0, bits);

    const Wide result = wide_zero(l, bits);
    const u32 top = (value.bits - 1) / 32, used = value.bits - top * 32;
    const Val filled = extension == EXTEND_SIGN ? bit_field(l, value.words[top], 0, used, true)
                                                : with_field(l, undef(), value.words[top], 0, used);
    const Val above = extension == EXTEND_ANY || words_for(bits) == top + 1 ? undef() : OP2(ashr, filled, constant(31));
    EACH_WORD(i, result)
        result.words[i] = i < top ? value.words[i] : above;
    result.words[top] = filled;
    return trimmed(l, result);
}

Wide wide_bitwise(Lower *l, LaneId lane, Wide a, Wide b)
{
    const Wide result = wide_zero(l, a.bits);
    EACH_WORD(i, result)
        result.words[i] = emit(l, lane, a.words[i], word_of(b, i), NOTHING, 0);
    return a.bits == b.bits && (lane == LANE_and || lane == LANE_or || lane == LANE_xor) ? result : trimmed(l, result);
}

Wide wide_select(Lower *l, Val condition, Wide if_true, Wide if_false)
{
    const Wide result = wide_zero(l, if_true.bits);
    EACH_WORD(i, result)
        result.words[i] = OP3(select, word_of(if_false, i), if_true.words[i], condition);
    return result;
}

Wide wide_add(Lower *l, Wide a, Wide b, bool subtract)
{
    if (a.bits <= 32)
        return wide(l, emit(l, subtract ? LANE_sub : LANE_add, narrow(a), narrow(b), NOTHING, 0), a.bits);
    if (a.bits <= 64)
        return wide(l, emit(l, subtract ? LANE_sub_u64 : LANE_add_u64, narrow(a), narrow(b), NOTHING, 0), a.bits);

    const Wide result = wide_zero(l, a.bits);
    Val carry = NOTHING;
    EACH_WORD(i, result) {
        result.words[i] = emit(l, subtract ? LANE_sub3 : LANE_add3, a.words[i], word_of(b, i), carry, 0);
        carry = emit(l, subtract ? LANE_sub_borrow : LANE_add_carry, a.words[i], word_of(b, i), carry, 0);
    }
    return trimmed(l, result);
}

Wide wide_multiply(Lower *l, Wide a, Wide b)
{
    if (a.bits <= 64)
        return wide(l, emit(l, a.bits <= 32 ? LANE_mul : LANE_mul_u64, narrow(a), narrow(b), NOTHING, 0), a.bits);

    const Wide result = wide_zero(l, a.bits);
    if (a.bits > MOST_PRODUCT_BITS)
        unsupported(l, "%s of more than %d bits", l->inst->opcode->name, MOST_PRODUCT_BITS);
    if (l->unsupported)
        return result;
    for (u32 i = 0; i < words_for(a.bits); i++) {
        Val carry = NOTHING;
        for (u32 j = 0; i + j < words_for(a.bits); j++) {
            const Val sum = OP3(mad_u64, a.words[i], word_of(b, j), OP2(add_u64, result.words[i + j], carry));
            result.words[i + j] = low(sum);
            carry = high(sum);
        }
    }
    return trimmed(l, result);
}

Val wide_compare(Lower *l, Wide a, u32 relations, Wide b, bool is_signed)
{
    const u32 bits = round_up(MAX(a.bits, b.bits), 32);

    a = wide_resize(l, a, bits, is_signed ? EXTEND_SIGN : EXTEND_ZERO);
    b = wide_resize(l, b, bits, is_signed ? EXTEND_SIGN : EXTEND_ZERO);
    if (bits == 64)
        return is_signed ? COMPARE(i64, narrow(a), relations, narrow(b))
                         : COMPARE(u64, narrow(a), relations, narrow(b));

    /* From the low word up, each decides unless its two sides are equal. */
    Val result = NOTHING;
    EACH_WORD(i, a) {
        const Val here = emit(l, is_signed && (i + 1) * 32 == bits ? LANE_compare_i32 : LANE_compare_u32, a.words[i],
                              b.words[i], NOTHING, relations);
        result = i ? OP3(select, here, result, COMPARE(u32, a.words[i], EQUAL, b.words[i])) : here;
    }
    return result;
}

static Wide shifted_by(Lower *l, Wide value, u32 amount, Shift shift)
{
    const Wide result = wide_zero(l, value.bits);

    amount = MIN(amount, value.bits - (shift == SHIFT_ARITHMETIC));
    if (shift != SHIFT_LEFT)
        return wide_resize(l, wide_slice(l, value, amount, value.bits - amount), value.bits,
                           shift == SHIFT_RIGHT ? EXTEND_ZERO : EXTEND_SIGN);
    wide_place(l, result, value, amount);
    return result;
}

Wide wide_shift(Lower *l, Wide value, Val amount, Shift shift)
{
    static const LaneId lanes[][2] = {{LANE_shl, LANE_shl_b64}, {LANE_lshr, LANE_lshr_b64}, {LANE_ashr, LANE_ashr_b64}};

    if (value.bits <= 64) {
        const Wide whole =
            wide_resize(l, value, round_up(value.bits, 32), shift == SHIFT_ARITHMETIC ? EXTEND_SIGN : EXTEND_ZERO);
        return wide(l, emit(l, lanes[shift][value.bits > 32], narrow(whole), amount, NOTHING, 0), value.bits);
    }
    if (is_constant(low(amount)))
        return shifted_by(l, value, amount.at[0], shift);
    for (u32 step = 1; step < value.bits; step *= 2) {
        const Val taken = OP2(and, amount, constant(step));
        value = wide_select(l, taken, shifted_by(l, value, step, shift), value);
    }
    return value;
}
