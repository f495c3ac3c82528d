/* The registers of a value. Constants are made once, at the top of the function. */
#include "isa/ir/translator.h"

#include <inttypes.h>

/* The 64 bits of an integer from `offset` on. */
static u64 bits_at(const Unit *unit, LLVMValueRef integer, u32 offset)
{
    LLVMValueRef shifted = LLVMBuildLShr(unit->folder, integer, LLVMConstInt(LLVMTypeOf(integer), offset, false), "");

    return LLVMConstIntGetZExtValue(
        LLVMBuildIntCast2(unit->folder, shifted, LLVMInt64TypeInContext(unit->context), false, ""));
}

static Reg integer_constant(Translator *t, LLVMValueRef integer, Llt type)
{
    Regs pieces = {0};

    if (type.bits <= 64)
        return number(t, type, LLVMConstIntGetZExtValue(integer));
    for (u32 offset = 0; offset < type.bits; offset += 64)
        PUSH(&t->arena, pieces, number(t, scalar_type(64), bits_at(t->unit, integer, offset)));
    return resized(t, joined(t, pieces, scalar_type(pieces.count * 64)), type.bits, NULL);
}

static Reg float_constant(Translator *t, LLVMValueRef value, Llt type)
{
    LLVMValueRef bits = LLVMConstBitCast(value, LLVMIntTypeInContext(t->unit->context, type.bits));
    LLVMBool is_inexact;
    u64 widened;

    if (LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMHalfTypeKind)
        return emit(t, type, "G_FCONSTANT half 0xH%04llX", LLVMConstIntGetZExtValue(bits));
    const double real = LLVMConstRealGetDouble(value, &is_inexact);
    /* Widening would make a signalling NaN quiet. */
    if ((type.bits != 32 && type.bits != 64) || __builtin_isnan(real))
        return integer_constant(t, bits, type);
    memcpy(&widened, &real, sizeof widened);
    return emit(t, type, "G_FCONSTANT %s 0x%016" PRIX64, type.bits == 32 ? "float" : "double", widened);
}

static Reg global_address(Translator *t, LLVMValueRef global, Llt type)
{
    u32 address;

    if (lds_address(t, global, &address))
        return number(t, type, address);
    return emit(t, type, "G_GLOBAL_VALUE @%s", quoted_name(&t->arena, name_of(global)));
}

static Reg vector_constant(Translator *t, LLVMValueRef value, Llt type)
{
    Regs elements = {0};

    for (u32 i = 0; i < llt_elements(type); i++) {
        LLVMValueRef element = LLVMGetAggregateElement(value, i);
        /* Poison is followed by the word, and would take with it the elements that share one. */
        if (LLVMIsPoison(element) && type.bits % 32)
            element = LLVMGetUndef(LLVMTypeOf(element));
        PUSH(&t->arena, elements, reg_of(t, element));
    }
    return joined(t, elements, type);
}

static Reg leaf_constant(Translator *t, LLVMValueRef value)
{
    const Llt type = llt_of(t, LLVMTypeOf(value));

    if (LLVMIsPoison(value))
        return poison(t, type);
    if (LLVMIsUndef(value))
        return undefined(t, type);
    if (LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMVectorTypeKind)
        return vector_constant(t, value, type);
    if (LLVMIsAConstantInt(value))
        return integer_constant(t, value, type);
    if (LLVMIsAConstantFP(value))
        return float_constant(t, value, type);
    if (LLVMIsAConstantPointerNull(value))
        return number(t, type, 0);
    if (!LLVMIsAGlobalValue(value) || LLVMIsAGlobalIFunc(value))
        refuse(t, "CONSTANT_OF_THIS_KIND");
    return global_address(t, value, type);
}

static Regs constant_regs(Translator *t, LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    const LLVMTypeKind kind = LLVMGetTypeKind(type);
    Regs all = {0};

    if (LLVMIsAConstantExpr(value))
        return translate_operation(t, value, LLVMGetConstOpcode(value));
    if (!leaves_of(t, type).count)
        return all;
    if (kind != LLVMStructTypeKind && kind != LLVMArrayTypeKind)
        return only(t, leaf_constant(t, value));
    const u64 count = kind == LLVMStructTypeKind ? LLVMCountStructElementTypes(type) : LLVMGetArrayLength2(type);
    for (u32 i = 0; i < count; i++) {
        const Regs member = regs_of(t, LLVMGetAggregateElement(value, i));
        EACH(reg, member)
            PUSH(&t->arena, all, *reg);
    }
    return all;
}

Regs regs_of(Translator *t, LLVMValueRef value)
{
    const Regs *known = find_by_address(&t->values, value);

    if (known)
        return *known;
    if (!LLVMIsAConstant(value))
        refuse(t, "OPERAND_OF_THIS_KIND");
    Strings *out = t->out;
    const char *stem = t->stem;
    t->out = &t->prologue;
    t->stem = "%constant";
    const Regs regs = constant_regs(t, value);
    t->out = out;
    t->stem = stem;
    add_by_address(&t->arena, &t->values, value, arena_copy(&t->arena, &regs, sizeof regs));
    return regs;
}

Reg reg_of(Translator *t, LLVMValueRef value)
{
    const Regs regs = regs_of(t, value);

    if (regs.count != 1)
        refuse(t, "OPERAND_OF_THIS_KIND");
    return regs.at[0];
}
