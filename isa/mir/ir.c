/* A module's symbols. */
#include "isa/mir/ir_reader.h"
#include "isa/mir/limits.h"

IrSymbol *ir_add_symbol(Reader *reader)
{
    IrSymbol *symbol = NEW(reader->arena, IrSymbol, 1);

    *symbol = (IrSymbol){.name = ir_read_name(reader->arena, &reader->at),
                         .index = reader->module->symbols.count,
                         .align = 1,
                         .absolute_address = -1};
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

const char *ir_attribute(const IrSymbol *function, const char *name)
{
    if (!function)
        return NULL;
    EACH(attribute, function->attributes)
        if (equals(attribute->name, name))
            return attribute->value;
    return NULL;
}

bool ir_attribute_is_true(const IrSymbol *function, const char *name)
{
    return equals(ir_attribute(function, name) ?: "", "true");
}
