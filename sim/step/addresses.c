#include "sim/step/addresses.h"

#include "sim/step/lane_math.h"

enum { UNDECLARED_NUMBERS = 1 << 24 }; /* for symbols that no IR declares, after as many for the others */

u32 symbol_number(const Module *module, const Module *first, const char *name)
{
    const IrSymbol *symbol = ir_find(&first->ir, name), *own = ir_find(&module->ir, name);
    u32 unknown = 0;

    if (symbol || own)
        return symbol ? symbol->index : first->ir.symbols.count + own->index;
    while (*name)
        unknown = hash_words(unknown, (u8)*name++);
    return UNDECLARED_NUMBERS + unknown % UNDECLARED_NUMBERS;
}

const IrSymbol *symbol_by_number(const Module *module, const Module *first, u32 number)
{
    if (number < first->ir.symbols.count) {
        const IrSymbol *own = ir_find(&module->ir, first->ir.symbols.at[number]->name);
        return own ? own : first->ir.symbols.at[number];
    }
    number -= first->ir.symbols.count;
    return number < module->ir.symbols.count ? module->ir.symbols.at[number] : NULL;
}
