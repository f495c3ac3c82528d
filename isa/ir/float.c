/* Float operations. Generic opcodes have no bfloat, so it is computed in a wider format and rounded once. */
#include "isa/ir/translator.h"

enum {
    BFLOAT_SHIFT = 16, /* it is the upper half of a float */
    BFLOAT_INFINITY = 0x7f80,
    BFLOAT_QUIET = 0x40,
    DOUBLE_PRECISION = 53,
};

#define FLOAT_COMPARE(predicate) "G_FCMP floatpred(" predicate ")"

Reg computable(Translator *t, Reg value, LLVMTypeRef type)
{
    return is_bfloat(type) ? with_number(t, "G_SHL", resized(t, value, 32, "G_ZEXT"), BFLOAT_SHIFT) : value;
}

static Reg converted(Translator *t, const char *opcode, Reg value, u32 bits)
{
    return emit(t, with_bits(value.type, bits), "%s %s", opcode, value.name);
}

static Reg magnitude(Translator *t, Reg value) { return converted(t, "G_FABS", value, value.type.bits); }

/* Rounds a double to the odd float, after which a second rounding gives what a single one would. */
static Reg odd_float(Translator *t, Reg wide)
{
    const Reg nearest = converted(t, "G_FPTRUNC", wide, 32), back = converted(t, "G_FPEXT", nearest, 64);
    const Reg went_up = compared(t, FLOAT_COMPARE("ogt"), magnitude(t, back), magnitude(t, wide));
    const Reg is_inexact = compared(t, FLOAT_COMPARE("one"), back, wide);
    const Reg truncated = binary(t, "G_SUB", nearest, resized(t, went_up, 32, "G_ZEXT"));

    return binary(t, "G_OR", truncated, resized(t, is_inexact, 32, "G_ZEXT"));
}

/* To nearest, ties to even. A NaN has any sign and payload, and stays quiet if it was. */
static Reg rounded_to_bfloat(Translator *t, Reg wide)
{
    const Reg single = wide.type.bits == 64 ? odd_float(t, wide) : wide;
    const Reg upper = with_number(t, "G_LSHR", single, BFLOAT_SHIFT);
    const Reg bias = with_number(t, "G_ADD", with_number(t, "G_AND", upper, 1), low_bits(BFLOAT_SHIFT - 1));
    const Reg nearest = with_number(t, "G_LSHR", binary(t, "G_ADD", single, bias), BFLOAT_SHIFT);
    const Reg payload = with_number(t, "G_OR", undefined(t, single.type), BFLOAT_INFINITY);
    const Reg nan = binary(t, "G_OR", payload, with_number(t, "G_AND", upper, BFLOAT_QUIET));

    return resized(t, selected(t, compared(t, FLOAT_COMPARE("uno"), wide, wide), nan, nearest), 16, NULL);
}

/* No rule follows a product or a sum through the rounding. */
static void note_fused_bfloat(Translator *t, LLVMValueRef value, bool always_fuses)
{
    const bool has_flags = LLVMCanValueUseFastMathFlags(value) &&
                           LLVMGetFastMathFlags(value) & (LLVMFastMathAllowContract | LLVMFastMathAllowReassoc |
                                                          LLVMFastMathAllowReciprocal | LLVMFastMathApproxFunc);

    if (has_flags || always_fuses)
        leave_unsettled(t, "which bfloat results are rounded");
}

Regs float_operation(Translator *t, LLVMValueRef value, const char *opcode, u32 count)
{
    const bool has_bfloat = is_bfloat(LLVMTypeOf(operand_of(value, 0)));
    /* A float holds twice a bfloat's digits, which is enough for one operation but not for a fused pair. */
    const u32 wide_bits = count == 3 ? 64 : 32;
    const Leaves leaves = leaves_of(t, LLVMTypeOf(value));
    Regs sources = {0}, results = {0}, definitions = {0};

    for (u32 i = 0; i < count; i++) {
        LLVMTypeRef type = LLVMTypeOf(operand_of(value, i));
        const Reg source = computable(t, operand_reg(t, value, i), type);
        PUSH(&t->arena, sources, is_bfloat(type) && wide_bits == 64 ? converted(t, "G_FPEXT", source, 64) : source);
    }
    const char *text = arena_printf(&t->arena, "%s%s %s", float_flags_text(t, value), opcode, list_text(t, sources));
    if (!has_bfloat)
        return emit_all(t, LLVMTypeOf(value), text);
    note_fused_bfloat(t, value, equals(opcode, "G_FMULADD"));
    EACH(leaf, leaves) {
        const Llt type = llt_of(t, leaf->type);
        PUSH(&t->arena, results, new_reg(t, is_bfloat(leaf->type) ? with_bits(type, wide_bits) : type));
        PUSH(&t->arena, definitions,
             {arena_printf(&t->arena, "%s:_(%s)", LAST(results).name, llt_text(t, LAST(results).type))});
    }
    emit_line(t, "%s = %s", list_text(t, definitions), text);
    for (u32 i = 0; i < results.count; i++)
        if (is_bfloat(leaves.at[i].type))
            results.at[i] = rounded_to_bfloat(t, results.at[i]);
    return results;
}

/* An integer that a double holds exactly, and that rounds to the same bfloat: low bits that it could lose become one.
 */
static Reg with_sticky_bit(Translator *t, Reg integer, bool is_signed)
{
    enum { DROPPED = 64 - DOUBLE_PRECISION };

    if (integer.type.bits <= DOUBLE_PRECISION || integer.type.bits > 64)
        return integer;
    const Reg whole = resized(t, integer, 64, is_signed ? "G_SEXT" : "G_ZEXT");
    const Reg carried = with_number(t, "G_ADD", with_number(t, "G_AND", whole, low_bits(DROPPED)), low_bits(DROPPED));
    const Reg sticky = with_number(t, "G_AND", binary(t, "G_OR", whole, carried), ~low_bits(DROPPED));
    const Reg size = is_signed ? converted(t, "G_ABS", whole, 64) : whole;

    return selected(t, compared(t, "G_ICMP intpred(ugt)", size, number(t, size.type, low_bits(DOUBLE_PRECISION))),
                    sticky, whole);
}

Reg float_conversion(Translator *t, LLVMValueRef value, const char *opcode)
{
    LLVMTypeRef from = LLVMTypeOf(operand_of(value, 0));
    const Reg source = computable(t, operand_reg(t, value, 0), from);
    const char *flagged = arena_printf(&t->arena, "%s%s", float_flags_text(t, value), opcode);

    if (is_bfloat(from) || is_bfloat(LLVMTypeOf(value)))
        note_fused_bfloat(t, value, false);
    if (!is_bfloat(LLVMTypeOf(value)))
        return converted(t, flagged, source, llt_of(t, LLVMTypeOf(value)).bits);
    if (LLVMGetTypeKind(scalar_of(from)) == LLVMIntegerTypeKind)
        return rounded_to_bfloat(t, converted(t, flagged, with_sticky_bit(t, source, ends_with(opcode, "SITOFP")), 64));
    if (source.type.bits > 64)
        refuse(t, "FLOAT_OF_THIS_SIZE");
    /* A conversion to the same size applies the flags and the mode. */
    return rounded_to_bfloat(t, converted(t, flagged, source, source.type.bits));
}

Reg float_sign(Translator *t, LLVMValueRef value, const char *opcode)
{
    const bool copies = equals(opcode, "G_FCOPYSIGN");
    Regs sources = {0};

    for (u32 i = 0; i <= copies; i++)
        PUSH(&t->arena, sources, computable(t, operand_reg(t, value, i), LLVMTypeOf(value)));
    const Reg result =
        emit(t, sources.at[0].type, "%s%s %s", float_flags_text(t, value), opcode, list_text(t, sources));
    return is_bfloat(LLVMTypeOf(value)) ? resized(t, with_number(t, "G_LSHR", result, BFLOAT_SHIFT), 16, NULL) : result;
}
