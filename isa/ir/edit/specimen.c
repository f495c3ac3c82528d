#include "isa/ir/edit/edit.h"

#include <inttypes.h>
#include <llvm-c/Analysis.h>

/* What each adds to a size, beside the length of the text. */
enum { INSTRUCTION_SIZE = 1000, VECTOR_SIZE = 1200 };

bool is_valid(const Editor *e) { return !LLVMVerifyModule(e->module, LLVMReturnStatusAction, NULL); }

/* Whoever reads it gives an intrinsic its attributes again, and the module its layout. */
static char *module_text(LLVMModuleRef module)
{
    const LLVMAttributeIndex whole = (LLVMAttributeIndex)LLVMAttributeFunctionIndex;
    Arena arena = {0};

    LLVMSetModuleIdentifier(module, "", 0);
    LLVMSetSourceFileName(module, "", 0);
    LLVMSetDataLayout(module, "");
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function; function = LLVMGetNextFunction(function)) {
        if (!LLVMGetIntrinsicID(function))
            continue;
        const u32 count = LLVMGetAttributeCountAtIndex(function, whole);
        LLVMAttributeRef *attributes = NEW(&arena, LLVMAttributeRef, count);
        LLVMGetAttributesAtIndex(function, whole, attributes);
        for (u32 i = 0; i < count; i++)
            if (!LLVMIsStringAttribute(attributes[i]))
                LLVMRemoveEnumAttributeAtIndex(function, whole, LLVMGetEnumAttributeKind(attributes[i]));
    }
    arena_free(&arena);
    return LLVMPrintModuleToString(module);
}

void print_module(LLVMModuleRef module)
{
    char *text = module_text(module);

    fputs(text, stdout);
    LLVMDisposeMessage(text);
}

static bool is_vector(LLVMValueRef value) { return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMVectorTypeKind; }

u64 specimen_size(Editor *e)
{
    const Values all = all_instructions(e);
    char *text = module_text(e->module);
    u64 size = strlen(text);

    EACH(each, all)
        size += is_vector(*each) ? VECTOR_SIZE : INSTRUCTION_SIZE;
    LLVMDisposeMessage(text);
    return size;
}

/* The kind of its elements. Widths that are legalized alike are one kind. */
static const char *sort_of(Arena *arena, LLVMValueRef value)
{
    LLVMTypeRef type = is_vector(value) ? LLVMGetElementType(LLVMTypeOf(value)) : LLVMTypeOf(value);
    const LLVMTypeKind kind = LLVMGetTypeKind(type);
    const u32 bits = kind == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(type) : 1, rounded = round_up_to_power(bits);

    return arena_printf(arena, "%d-%u", kind, rounded - (bits < rounded));
}

/* Its opcode or intrinsic, and the sorts of its result and first operand. NULL for what any function has. */
static const char *operation_of(Arena *arena, LLVMValueRef instruction)
{
    LLVMValueRef callee = LLVMIsACallInst(instruction) ? LLVMIsAFunction(LLVMGetCalledValue(instruction)) : NULL;

    if (LLVMIsAReturnInst(instruction) || LLVMIsAInsertValueInst(instruction))
        return NULL;
    return arena_printf(arena, "%d.%u.%s.%s", LLVMGetInstructionOpcode(instruction),
                        callee ? LLVMGetIntrinsicID(callee) : 0, sort_of(arena, instruction),
                        LLVMGetNumOperands(instruction) ? sort_of(arena, operand_of(instruction, 0)) : "");
}

void print_specimen(Editor *e)
{
    const Values all = all_instructions(e);

    printf("%" PRIu64 "%c%s%c", specimen_size(e), '\0', name_of(e->function), '\0');
    EACH(each, all) {
        const char *operation = operation_of(&e->arena, *each);
        if (operation)
            printf("%s ", operation);
    }
    putchar('\0');
    print_module(e->module);
    putchar('\0');
}
