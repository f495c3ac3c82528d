#include "isa/ir/edit/edit.h"
#include "isa/ir/source.h"

#include <llvm-c/Comdat.h>
#include <llvm-c/Linker.h>
#include <stdlib.h>

static void rename_global(Arena *arena, LLVMValueRef global, const char *old_name, const char *new_name)
{
    const bool is_subject = equals(name_of(global), old_name);
    const char *name = is_subject ? new_name : arena_printf(arena, "%s.%s", new_name, name_of(global));

    if (LLVMIsDeclaration(global))
        return;
    LLVMSetValueName2(global, name, strlen(name));
    if (LLVMIsAGlobalObject(global))
        LLVMSetComdat(global, NULL);
    /* The linker leaves out a local function that nothing calls. */
    if (is_subject)
        LLVMSetLinkage(global, LLVMExternalLinkage);
}

static void rename_definitions(Arena *arena, LLVMModuleRef module, const char *old_name, const char *new_name)
{
    for (LLVMValueRef each = LLVMGetFirstFunction(module); each; each = LLVMGetNextFunction(each))
        rename_global(arena, each, old_name, new_name);
    for (LLVMValueRef each = LLVMGetFirstGlobal(module); each; each = LLVMGetNextGlobal(each))
        rename_global(arena, each, old_name, new_name);
    for (LLVMValueRef each = LLVMGetFirstGlobalAlias(module); each; each = LLVMGetNextGlobalAlias(each))
        rename_global(arena, each, old_name, new_name);
}

static const char *take_text(const char **at, const char *end)
{
    const char *text = MIN(*at, end);

    *at = text + strlen(text) + 1;
    return text;
}

/* Each part is three texts, each ended by a zero byte: a new name, the function that is to get it, and a module. */
static void print_joined(const char *path, const char *at, const char *end)
{
    LLVMModuleRef whole = NULL;
    Unit unit = {0};

    while (at < end) {
        const char *new_name = take_text(&at, end), *old_name = take_text(&at, end), *text = take_text(&at, end);
        read_source(&unit, &(SourceOptions){path}, text, strlen(text));
        rename_definitions(&unit.arena, unit.module, old_name, new_name);
        if (!whole)
            whole = unit.module;
        else if (LLVMLinkModules2(whole, unit.module))
            source_error(path, "1:1: error: LLVM cannot link its functions");
    }
    if (whole)
        print_module(whole);
    arena_free(&unit.arena);
}

static void print_extract(LLVMModuleRef module, const char *function)
{
    Editor e = editor_open(module, function);

    drop_unused_globals(&e);
    rename_values(&e);
    print_specimen(&e);
    editor_close(&e);
}

static const char *word_at(Strings words, u32 index) { return index < words.count ? words.at[index] : ""; }
static u64 number_at(Strings words, u32 index) { return strtoull(word_at(words, index), NULL, 10); }

void run_edit(const char *path, Strings words, const char *bytes, size_t length)
{
    const char *verb = words.at[0], *name = word_at(words, 1);
    Unit unit = {0};

    if (equals(verb, "join")) {
        print_joined(path, bytes, bytes + length);
        return;
    }
    read_source(&unit, &(SourceOptions){path}, bytes, length);
    LLVMValueRef function = LLVMGetNamedFunction(unit.module, name);
    if (equals(verb, "mutate"))
        print_mutants(unit.module, number_at(words, 1), (u32)number_at(words, 2));
    else if (!function || LLVMIsDeclaration(function))
        source_error(path, "1:1: error: no function '%s' is defined here", name);
    else if (equals(verb, "cut"))
        print_cuts(unit.module, name, number_at(words, 2));
    else
        print_extract(unit.module, name);
    arena_free(&unit.arena);
}
