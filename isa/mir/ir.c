/* A module's symbols. */
#include "isa/mir/ir_reader.h"
#include "isa/mir/limits.h"

#include <stdio.h>

IrSymbol *ir_add_symbol(Reader *reader)
{
    IrSymbol *symbol = NEW(reader->arena, IrSymbol, 1);

    *symbol = (IrSymbol){.name = ir_read_name(reader->arena, &reader->at),
                         .index = reader->module->symbols.count,
                         .align = 1,
                         .absolute_address = -1,
                         .convention = "",
                         .attributes = ""};
    PUSH(reader->arena, reader->module->symbols, symbol);
    names_add(reader->arena, &reader->module->by_name, symbol->name, strlen(symbol->name), symbol);
    return symbol;
}

const IrSymbol *ir_find(const IrModule *module, const char *name)
{
    const IrSymbol *symbol = names_get(&module->by_name, name);

    for (u32 hops = 0; symbol && symbol->aliasee && hops < MIR_MAX_NESTING; hops++)
        symbol = names_get(&module->by_name, symbol->aliasee);
    return symbol;
}

const char *ir_attribute(const IrSymbol *function, const char *key, char *buffer, size_t size)
{
    char opening[80];

    snprintf(opening, sizeof opening, "\"%s\"=\"", key);
    const char *value = function ? strstr(function->attributes, opening) : NULL;

    if (!value)
        return NULL;
    value += strlen(opening);
    snprintf(buffer, size, "%.*s", (int)strcspn(value, "\""), value);
    return buffer;
}
