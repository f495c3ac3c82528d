/* Walks a module's IR, and has each variable and function read. */
#include "isa/mir/ir_reader.h"

#include <stdlib.h>

static const char *next_line(const char *at)
{
    at += strcspn(at, "\n");
    return at + (*at == '\n');
}

static void read_module_flag(Reader *reader)
{
    static const char key[] = "_code_object_version\", i32 ";
    const char *found = memmem(reader->at, strcspn(reader->at, "\n"), key, strlen(key));

    if (found)
        reader->module->code_object_version = (u32)strtoul(found + strlen(key), NULL, 10);
}

static void index_definitions(Reader *reader, const char *text)
{
    for (const char *line = text; *line; line = next_line(line)) {
        reader->at = line;
        ir_take(reader, "attributes");
        const char *start = after_blanks(reader->at);
        const size_t length = strcspn(start, " =\n");
        if (*start == '#' || *start == '!') {
            names_add(reader->arena, &reader->module->numbered, arena_text(reader->arena, start, length), length,
                      arena_text(reader->arena, start + length, strcspn(start + length, "\n")));
        } else if (*start == '%' && memmem(start, strcspn(start, "\n"), "= type ", strlen("= type ")) &&
                   ir_take(reader, "%")) {
            const char *name = ir_read_name(reader->arena, &reader->at);
            NamedType *named = NEW(reader->arena, NamedType, 1);
            named->definition = ir_take(reader, "=") && ir_take(reader, "type") ? reader->at : NULL;
            names_add(reader->arena, &reader->types, name, strlen(name), named);
        }
    }
}

const char *ir_read(Arena *arena, IrModule *module, const char *text)
{
    Reader reader = {.arena = arena, .module = module, .at = text};

    index_definitions(&reader, text);
    for (reader.at = text; *reader.at && !reader.too_deep;) {
        const bool defines = ir_take(&reader, "define");
        if (defines || ir_take(&reader, "declare")) {
            ir_read_function(&reader, defines);
            continue;
        }
        if (ir_take(&reader, "target triple =")) {
            reader.at = after_blanks(reader.at);
            module->triple = ir_read_name(arena, &reader.at);
            module->os = os_of_triple(module->triple);
        } else if (ir_take(&reader, "@")) {
            ir_read_variable(&reader);
        } else if (ir_take(&reader, "!")) {
            read_module_flag(&reader);
        }
        reader.at = next_line(reader.at);
    }
    return reader.too_deep;
}
