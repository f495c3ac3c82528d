#include "isa/ir/edit/edit.h"

#include <llvm-c/Transforms/PassBuilder.h>

Editor editor_open(LLVMModuleRef module, const char *function)
{
    Editor e = {.module = LLVMCloneModule(module), .context = LLVMGetModuleContext(module)};

    e.builder = LLVMCreateBuilderInContext(e.context);
    e.function = LLVMGetNamedFunction(e.module, function);
    return e;
}

void editor_close(Editor *e)
{
    LLVMDisposeBuilder(e->builder);
    LLVMDisposeModule(e->module);
    arena_free(&e->arena);
}

void add_instructions(Arena *arena, Values *list, LLVMValueRef function)
{
    EACH_BLOCK_OF(block, function)
        for (LLVMValueRef each = LLVMGetFirstInstruction(block); each; each = LLVMGetNextInstruction(each))
            PUSH(arena, *list, each);
}

Values all_instructions(Editor *e)
{
    Values all = {0};

    add_instructions(&e->arena, &all, e->function);
    for (LLVMValueRef other = LLVMGetFirstFunction(e->module); other; other = LLVMGetNextFunction(other))
        if (other != e->function)
            add_instructions(&e->arena, &all, other);
    return all;
}

void erase(LLVMValueRef instruction)
{
    if (LLVMGetFirstUse(instruction))
        LLVMReplaceAllUsesWith(instruction, LLVMGetPoison(LLVMTypeOf(instruction)));
    LLVMInstructionEraseFromParent(instruction);
}

bool is_kernel(LLVMValueRef function) { return LLVMGetFunctionCallConv(function) == LLVMAMDGPUKERNELCallConv; }

bool is_plain_value(LLVMValueRef value)
{
    const LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(value));
    return kind != LLVMVoidTypeKind && kind != LLVMTokenTypeKind && kind != LLVMLabelTypeKind &&
           kind != LLVMMetadataTypeKind;
}

void set_inreg(Editor *e, u32 parameter, bool is_set)
{
    const unsigned kind = LLVMGetEnumAttributeKindForName("inreg", strlen("inreg"));

    if (is_set)
        LLVMAddAttributeAtIndex(e->function, parameter + 1, LLVMCreateEnumAttribute(e->context, kind, 0));
    else
        LLVMRemoveEnumAttributeAtIndex(e->function, parameter + 1, kind);
}

static void copy_attributes(Editor *e, LLVMAttributeIndex from, LLVMValueRef function, LLVMAttributeIndex to)
{
    const u32 count = LLVMGetAttributeCountAtIndex(e->function, from);
    LLVMAttributeRef *attributes = NEW(&e->arena, LLVMAttributeRef, count);

    LLVMGetAttributesAtIndex(e->function, from, attributes);
    for (u32 i = 0; i < count; i++)
        LLVMAddAttributeAtIndex(function, to, attributes[i]);
}

static void copy_metadata(LLVMValueRef from, LLVMValueRef to)
{
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(from, &count);

    for (u32 i = 0; i < count; i++)
        LLVMGlobalSetMetadata(to, LLVMValueMetadataEntriesGetKind(entries, i),
                              LLVMValueMetadataEntriesGetMetadata(entries, i));
    LLVMDisposeValueMetadataEntries(entries);
}

static LLVMTypeRef result_type(const Editor *e) { return LLVMGetReturnType(LLVMGlobalGetValueType(e->function)); }

/* LLVM cannot change a function's type, so its blocks move to a new one. `added` may be NULL. */
static void remake(Editor *e, LLVMTypeRef result, bool drops_unused, LLVMTypeRef added)
{
    LLVMValueRef old = e->function;
    const char *name = arena_printf(&e->arena, "%s", name_of(old));
    VEC(LLVMTypeRef) types = {0};
    Indexes kept = {0};

    for (u32 i = 0; i < LLVMCountParams(old); i++) {
        if (drops_unused && !LLVMGetFirstUse(LLVMGetParam(old, i)))
            continue;
        PUSH(&e->arena, kept, i);
        PUSH(&e->arena, types, LLVMTypeOf(LLVMGetParam(old, i)));
    }
    if (added)
        PUSH(&e->arena, types, added);
    LLVMValueRef new = LLVMAddFunction(e->module, "", LLVMFunctionType(result, types.at, types.count, false));
    LLVMSetFunctionCallConv(new, LLVMGetFunctionCallConv(old));
    copy_attributes(e, (LLVMAttributeIndex)LLVMAttributeFunctionIndex, new,
                    (LLVMAttributeIndex)LLVMAttributeFunctionIndex);
    if (result == result_type(e))
        copy_attributes(e, LLVMAttributeReturnIndex, new, LLVMAttributeReturnIndex);
    copy_metadata(old, new);
    for (u32 i = 0; i < kept.count; i++) {
        copy_attributes(e, kept.at[i] + 1, new, i + 1);
        LLVMReplaceAllUsesWith(LLVMGetParam(old, kept.at[i]), LLVMGetParam(new, i));
    }
    while (LLVMGetFirstBasicBlock(old)) {
        LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(old);
        LLVMRemoveBasicBlockFromParent(block);
        LLVMAppendExistingBasicBlock(new, block);
    }
    /* A call to itself keeps the old type, and becomes an outside call. */
    LLVMSetLinkage(old, LLVMExternalLinkage);
    LLVMGlobalClearMetadata(old);
    const char *old_name = arena_printf(&e->arena, "%s.outside", name);
    LLVMSetValueName2(old, old_name, strlen(old_name));
    if (!LLVMGetFirstUse(old))
        LLVMDeleteFunction(old);
    LLVMSetValueName2(new, name, strlen(name));
    e->function = new;
}

LLVMValueRef add_parameter(Editor *e, LLVMTypeRef type)
{
    remake(e, result_type(e), false, type);
    return LLVMGetLastParam(e->function);
}

void set_result_type(Editor *e, LLVMTypeRef type) { remake(e, type, false, NULL); }

void drop_unused_parameters(Editor *e) { remake(e, result_type(e), true, NULL); }

void run_passes(Editor *e, const char *passes)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMLinkage linkage = LLVMGetLinkage(e->function);

    /* Else a pass might delete it. */
    LLVMSetLinkage(e->function, LLVMExternalLinkage);
    LLVMErrorRef error = LLVMRunPasses(e->module, passes, NULL, options);
    if (error)
        LLVMConsumeError(error);
    LLVMSetLinkage(e->function, linkage);
    LLVMDisposePassBuilderOptions(options);
}
