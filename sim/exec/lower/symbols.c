/* The addresses of variables and functions, which both sides of a comparison agree on. */
#include "sim/exec/lower/lower.h"

enum { LARGEST_LDS = 1 << 28, LARGEST_ALIGN = 1 << 16 };

u32 symbol_number(const Module *module, const Module *first, const char *name)
{
    const IrSymbol *symbol = ir_find(&first->ir, name), *own = ir_find(&module->ir, name);
    u32 unknown = 0;

    if (symbol || own)
        return symbol ? symbol->index : first->ir.symbols.count + own->index;
    while (*name)
        unknown = hash_words(unknown, (u8)*name++);
    return 0x1000000 + unknown % 0x1000000;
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

/* LDS variables that no pass has placed go after the function's own, in order of first use. */
static u32 lds_address(Lower *l, const IrSymbol *symbol)
{
    Program *program = l->program;
    u32 *address = names_get(&l->lds_addresses, symbol->name);

    if (symbol->absolute_address >= 0) {
        program->lds_size = MAX(program->lds_size, (u32)symbol->absolute_address + symbol->size);
        return (u32)symbol->absolute_address;
    }
    if (!address) {
        address = arena_copy(&l->scratch, &(u32){round_up(program->lds_size, MIN(symbol->align, LARGEST_ALIGN))},
                             sizeof *address);
        program->lds_size = MIN(*address + symbol->size, LARGEST_LDS);
        names_add(&l->scratch, &l->lds_addresses, symbol->name, strlen(symbol->name), address);
    }
    return *address;
}

Val symbol_value(Lower *l, const Operand *operand)
{
    const Module *module = l->function->module,
                 *first = l->options.peer && !l->options.is_original ? l->options.peer->module : module;
    const IrSymbol *symbol = ir_find(&module->ir, operand->symbol);
    const u32 number = symbol_number(module, first, operand->symbol);
    const char *flags = operand->text, *end = strchr(flags, ')');
    const bool is_high = skip_prefix(&flags, "target-flags(amdgpu-") && end && !memcmp(end - 3, "-hi", 3);
    const bool is_got = starts_with(flags, "gotp"), is_relative = is_got || starts_with(flags, "rel");
    u64 address = (is_got ? (u64)REGION_GOT << 32 | number * 8ULL : symbol_address(number)) + (u64)operand->value;

    if (symbol && (symbol->space == SPACE_LDS || symbol->space == SPACE_REGION) && !is_relative)
        return constant((u32)(lds_address(l, symbol) + (u64)operand->value));
    PUSH(l->arena, l->program->symbols, number);
    /* Code has one address here, and the addends 4 and 12 only make up for the distance from S_GETPC_B64. */
    if (is_relative)
        address -= ((u64)REGION_CODE << 32) + (inst_is(l->inst, OP_SI_PC_ADD_REL_OFFSET) ? 0 : is_high ? 12 : 4);
    return constant(is_high ? address >> 32 : address);
}
