/* IR types as generic types and leaves. */
#include "isa/ir/translator.h"

enum { MOST_LEAVES = 4096, LARGEST_SIZE = 1 << 30 };

LLVMTypeRef scalar_of(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type;
}

bool is_bfloat(LLVMTypeRef type) { return LLVMGetTypeKind(scalar_of(type)) == LLVMBFloatTypeKind; }

u32 size_of(Translator *t, LLVMTypeRef type)
{
    if (LLVMGetTypeKind(type) == LLVMScalableVectorTypeKind || LLVMABISizeOfType(t->unit->layout, type) > LARGEST_SIZE)
        refuse(t, "TYPE_OF_THIS_SIZE");
    return (u32)LLVMABISizeOfType(t->unit->layout, type);
}

Llt llt_of(Translator *t, LLVMTypeRef type)
{
    LLVMTypeRef scalar = scalar_of(type);
    const LLVMTypeKind kind = LLVMGetTypeKind(scalar);

    if (kind == LLVMScalableVectorTypeKind || kind == LLVMTargetExtTypeKind || !LLVMTypeIsSized(scalar))
        refuse(t, "VALUE_OF_THIS_TYPE");
    Llt llt = kind == LLVMPointerTypeKind ? pointer_type(LLVMGetPointerAddressSpace(scalar))
                                          : scalar_type((u32)LLVMSizeOfTypeInBits(t->unit->layout, scalar));
    if (scalar != type && LLVMGetVectorSize(type) > 1)
        llt.count = LLVMGetVectorSize(type);
    /* Half the limit leaves room to widen it. */
    if ((u64)llt.bits * llt_elements(llt) > MIR_MAX_TYPE_BITS / 2)
        refuse(t, "TYPE_OF_THIS_SIZE");
    return llt;
}

static void add_leaves(Translator *t, Leaves *leaves, LLVMTypeRef type, u32 offset)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMVoidTypeKind:
    case LLVMTokenTypeKind:
        return;
    case LLVMStructTypeKind:
        for (u32 i = 0; i < LLVMCountStructElementTypes(type); i++)
            add_leaves(t, leaves, LLVMStructGetTypeAtIndex(type, i),
                       offset + (u32)LLVMOffsetOfElement(t->unit->layout, type, i));
        return;
    case LLVMArrayTypeKind:
        if (!size_of(t, type))
            return;
        for (u32 i = 0; i < LLVMGetArrayLength2(type); i++)
            add_leaves(t, leaves, LLVMGetElementType(type), offset + i * size_of(t, LLVMGetElementType(type)));
        return;
    default:
        if (leaves->count == MOST_LEAVES)
            refuse(t, "TYPE_OF_THIS_SIZE");
        PUSH(&t->arena, *leaves, {type, offset});
    }
}

Leaves leaves_of(Translator *t, LLVMTypeRef type)
{
    Leaves leaves = {0};

    add_leaves(t, &leaves, type, 0);
    return leaves;
}

const char *llt_text(Translator *t, Llt type)
{
    const char *element =
        type.is_pointer ? arena_printf(&t->arena, "p%u", type.space) : arena_printf(&t->arena, "s%u", type.bits);

    return type.count ? arena_printf(&t->arena, "<%u x %s>", type.count, element) : element;
}
