/* Keeps each instruction's source line, for profiles. All other debug information is dropped. */
#include "isa/ir/translator.h"

#include <ctype.h>
#include <llvm-c/DebugInfo.h>

static void keep_place(Unit *unit, LLVMValueRef inst)
{
    const unsigned line = LLVMGetDebugLocLine(inst);
    unsigned length = 0;

    if (!line)
        return;
    const char *name = LLVMGetDebugLocFilename(inst, &length);
    const char *file = quoted_name(&unit->arena, arena_text(&unit->arena, name ?: "", length));
    add_by_address(
        &unit->arena, &unit->places, inst,
        arena_printf(&unit->arena, "debug-location !DILocation(line: %u, scope: !DIFile(filename: %s))", line, file));
}

void drop_debug_information(Unit *unit)
{
    for (LLVMValueRef function = LLVMGetFirstFunction(unit->module); function; function = LLVMGetNextFunction(function))
        EACH_SOURCE_BLOCK(block, function)
            EACH_SOURCE_INST(inst, block)
                keep_place(unit, inst);
    LLVMStripModuleDebugInfo(unit->module);
}

void add_place(Translator *t, LLVMValueRef inst, u32 first_line)
{
    const char *place = find_by_address(&t->unit->places, inst);

    for (u32 i = first_line; place && i < t->out->count; i++) {
        const char *line = t->out->at[i], *memory = strstr(line, " :: ") ?: strchr(line, '\0');
        const char *blank = memrchr(line, ' ', (size_t)(memory - line));
        const bool has_operands = blank && !isupper((u8)blank[1]);
        if (!ends_with(line, ":"))
            t->out->at[i] = arena_printf(&t->arena, "%.*s%s %s%s", (int)(memory - line), line, has_operands ? "," : "",
                                         place, memory);
    }
}
