/* Names, attributes and metadata, through LLVM's C API. */
#include "isa/ir/translator.h"

#include <ctype.h>
#include <stdio.h>

LLVMAttributeRef attribute_at(LLVMValueRef owner, LLVMAttributeIndex index, const char *name)
{
    const unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));

    if (!kind)
        return NULL;
    if (LLVMIsAFunction(owner))
        return LLVMGetEnumAttributeAtIndex(owner, index, kind);
    LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(owner));
    LLVMAttributeRef own = LLVMGetCallSiteEnumAttribute(owner, index, kind);
    return own || !callee ? own : LLVMGetEnumAttributeAtIndex(callee, index, kind);
}

const char *text_attribute(Arena *arena, LLVMValueRef function, const char *name)
{
    LLVMAttributeRef attribute = LLVMGetStringAttributeAtIndex(function, (LLVMAttributeIndex)LLVMAttributeFunctionIndex,
                                                               name, (unsigned)strlen(name));
    unsigned length;

    if (!attribute)
        return NULL;
    const char *value = LLVMGetStringAttributeValue(attribute, &length);
    return length ? arena_text(arena, value, length) : "";
}

LLVMValueRef metadata_of(Unit *unit, LLVMValueRef value, const char *kind)
{
    const unsigned id = LLVMGetMDKindIDInContext(unit->context, kind, (unsigned)strlen(kind));
    LLVMValueRef found = NULL;
    size_t count;

    if (LLVMIsAInstruction(value))
        return LLVMGetMetadata(value, id);
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(value, &count);
    for (u32 i = 0; i < count; i++)
        if (LLVMValueMetadataEntriesGetKind(entries, i) == id)
            found = LLVMMetadataAsValue(unit->context, LLVMValueMetadataEntriesGetMetadata(entries, i));
    LLVMDisposeValueMetadataEntries(entries);
    return found;
}

const char *name_of(LLVMValueRef value)
{
    size_t length;
    const char *name = LLVMGetValueName2(value, &length);

    return length ? name : "";
}

const char *quoted_name(Arena *arena, const char *name)
{
    static const char digits[] = "0123456789ABCDEF";
    char *quoted = NEW(arena, char, 3 * strlen(name) + sizeof "\"\""), *at = quoted;
    bool is_plain = !isdigit((u8)*name);

    *at++ = '"';
    for (const char *letter = name; *letter; letter++) {
        is_plain &= isalnum((u8)*letter) || strchr("._", *letter);
        if (isprint((u8)*letter) && !strchr("\"\\;", *letter)) {
            *at++ = *letter;
            continue;
        }
        *at++ = '\\';
        *at++ = digits[(u8)*letter / 16];
        *at++ = digits[(u8)*letter % 16];
    }
    *at = '"';
    return is_plain ? name : quoted;
}

Convention convention_of(unsigned llvm_convention)
{
    enum { AMDGPU_GFX = 100 }; /* which the C API does not name */
    static const struct {
        unsigned llvm;
        Convention own;
    } conventions[] = {
        {LLVMCCallConv, CONVENTION_C},
        {LLVMFastCallConv, CONVENTION_C},
        {LLVMColdCallConv, CONVENTION_C},
        {LLVMAMDGPUKERNELCallConv, CONVENTION_KERNEL},
        {LLVMSPIRKERNELCallConv, CONVENTION_KERNEL},
        {AMDGPU_GFX, CONVENTION_GFX},
        {LLVMAMDGPUCSCallConv, CONVENTION_CS},
        {LLVMAMDGPUVSCallConv, CONVENTION_VS},
        {LLVMAMDGPULSCallConv, CONVENTION_LS},
        {LLVMAMDGPUHSCallConv, CONVENTION_HS},
        {LLVMAMDGPUESCallConv, CONVENTION_ES},
        {LLVMAMDGPUGSCallConv, CONVENTION_GS},
        {LLVMAMDGPUPSCallConv, CONVENTION_PS},
    };

    for (u32 i = 0; i < COUNT(conventions); i++)
        if (conventions[i].llvm == llvm_convention)
            return conventions[i].own;
    return CONVENTION_UNKNOWN;
}

const char *yaml_quoted(Arena *arena, const char *text)
{
    char *quoted = NEW(arena, char, 4 * strlen(text) + sizeof "\"\""), *at = quoted;

    *at++ = '"';
    for (; *text; text++) {
        if (iscntrl((u8)*text) || strchr("\"\\", *text))
            at += sprintf(at, "\\x%02x", (u8)*text);
        else
            *at++ = *text;
    }
    *at = '"';
    return quoted;
}
