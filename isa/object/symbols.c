#include "isa/object/symbols.h"

#include "isa/mir/print.h"

#include <ctype.h>
#include <inttypes.h>

enum { POINTER_BYTES = 8, LONGEST_CHAIN = 64 };

typedef struct {
    u64 offset;
    const char *name;
} Pointer;

struct Datum {
    const char *name;
    const Section *section; /* NULL where the object does not define it */
    u64 address, size;
    bool is_lds, is_unusable;
    VEC(Pointer) pointers;
};

const char *symbol_ir_name(const ObjectSymbol *symbol)
{
    const char *name = symbol->name;

    skip_prefix(&name, ".L");
    return *name ? name : symbol->name;
}

void symbols_add_function(Symbols *symbols, u64 address, const char *name)
{
    names_add(symbols->arena, &symbols->functions, arena_copy(symbols->arena, &address, sizeof address), sizeof address,
              (void *)name);
}

static const char *function_at(const Symbols *symbols, u64 address)
{
    return names_find(&symbols->functions, (const char *)&address, sizeof address);
}

static bool has_symbol(const CodeObject *object, const char *name)
{
    EACH(symbol, object->symbols)
        if (equals(symbol_ir_name(symbol), name))
            return true;
    return false;
}

/* An assembler drops the names of private constants, so the source's are found by their contents. */
static void narrow_to_constant(const Symbols *symbols, Datum *gap, u64 address)
{
    if (gap->section->is_writable || !gap->section->bytes)
        return;
    const u8 *bytes = gap->section->bytes + (gap->address - gap->section->address);
    EACH(each, symbols->source->symbols) {
        const IrSymbol *constant = *each;
        if (!constant->is_constant || !constant->bytes || !constant->size || constant->size > gap->size)
            continue;
        const u64 offset = address - gap->address, first = offset - MIN(offset, constant->size - 1U);
        const u8 *found =
            memmem(bytes + first, MIN(offset + constant->size, gap->size) - first, constant->bytes, constant->size);
        const Datum *known = names_get(&symbols->data, constant->name);
        const u64 start = found ? gap->address + (u64)(found - bytes) : 0;
        if (!found || (known && known->address != start) || has_symbol(symbols->object, constant->name))
            continue;
        *gap = (Datum){constant->name, gap->section, start, constant->size};
        return;
    }
}

/* The symbol that holds the address, or else all that lies between its neighbours. */
static Datum datum_around(Symbols *symbols, const Section *section, u64 address)
{
    const CodeObject *object = symbols->object;
    const u32 after = first_symbol_from(object, address + 1);
    u64 start = section->address, end = start + section->size;

    for (u32 i = after; i-- && object->symbols.at[i].address >= section->address;) {
        const ObjectSymbol *symbol = &object->symbols.at[i];
        if (symbol->kind != SYMBOL_DATA || !symbol->size)
            continue;
        start = MIN(symbol->address + symbol->size, end);
        if (address < start || start == end)
            return (Datum){symbol_ir_name(symbol), section, symbol->address, start - symbol->address};
        break;
    }
    for (u32 i = after; i < object->symbols.count && object->symbols.at[i].address < end; i++)
        if (object->symbols.at[i].kind == SYMBOL_DATA && object->symbols.at[i].size)
            end = object->symbols.at[i].address;

    Datum gap = {NULL, section, start, end - start};
    narrow_to_constant(symbols, &gap, address);
    if (!gap.name) {
        gap.name = arena_printf(symbols->arena, "%s+%#" PRIx64, section->name, start - section->address);
        symbols->has_unnamed_variables |= section->is_writable;
    }
    return gap;
}

static Referent find_by_symbol(Symbols *symbols, const ObjectSymbol *symbol, i64 offset, u32 depth);

/* IR's values can hold the address of a symbol, and no other relocation. */
static void read_pointers(Symbols *symbols, Datum *datum, u32 depth)
{
    const ObjectRelocations all = symbols->object->relocations;
    u64 free_from = 0;

    for (u32 i = first_relocation_from(all, datum->address); i < all.count; i++) {
        const ObjectRelocation *relocation = &all.at[i];
        const u64 offset = relocation->address - datum->address;
        if (offset >= datum->size)
            return;
        const bool is_pointer = relocation->type == RELOCATION_ABS64 || relocation->type == RELOCATION_RELATIVE64;
        const Referent target = is_pointer && depth < LONGEST_CHAIN
                                    ? find_by_symbol(symbols, &relocation->symbol, relocation->addend, depth + 1)
                                    : (Referent){0};
        if (!target.name || target.offset || offset < free_from || offset + POINTER_BYTES > datum->size) {
            datum->is_unusable = true;
            return;
        }
        PUSH(symbols->arena, datum->pointers, {offset, target.name});
        free_from = offset + POINTER_BYTES;
    }
}

static Referent refer_to(Symbols *symbols, Datum wanted, i64 offset, u32 depth)
{
    Datum *datum = names_get(&symbols->data, wanted.name);

    if (!datum) {
        datum = arena_copy(symbols->arena, &wanted, sizeof wanted);
        names_add(symbols->arena, &symbols->data, datum->name, strlen(datum->name), datum);
        PUSH(symbols->arena, symbols->referenced, datum);
        if (datum->section)
            read_pointers(symbols, datum, depth);
    }
    /* Linked files may each have had a local symbol of one name. */
    const bool is_usable = !datum->is_unusable && datum->address == wanted.address;
    return (Referent){is_usable ? datum->name : NULL, offset};
}

static Referent find_by_address(Symbols *symbols, u64 address, u32 depth)
{
    const char *function = function_at(symbols, address);
    const Section *section = section_at(symbols->object, address);

    if (function || !section)
        return (Referent){function, 0, true};
    const Datum datum = datum_around(symbols, section, address);
    return refer_to(symbols, datum, (i64)(address - datum.address), depth);
}

static Referent find_by_symbol(Symbols *symbols, const ObjectSymbol *symbol, i64 offset, u32 depth)
{
    const char *name = symbol_ir_name(symbol);

    switch (symbol->kind) {
    case SYMBOL_FUNCTION:
        return (Referent){function_at(symbols, symbol->address), offset, true};
    case SYMBOL_LABEL:
        return find_by_address(symbols, symbol->address + (u64)offset, depth);
    case SYMBOL_DATA:
        return refer_to(symbols,
                        (Datum){name, section_at(symbols->object, symbol->address), symbol->address, symbol->size},
                        offset, depth);
    default:
        if (!*name)
            return (Referent){0};
        return refer_to(symbols,
                        (Datum){name, .size = MIN(symbol->size, INT32_MAX), .is_lds = symbol->kind == SYMBOL_LDS},
                        offset, depth);
    }
}

Referent referent_at(Symbols *symbols, u64 address) { return find_by_address(symbols, address, 0); }

Referent referent_of(Symbols *symbols, const ObjectSymbol *symbol, i64 offset)
{
    return find_by_symbol(symbols, symbol, offset, 0);
}

static void write_escaped(FILE *out, const u8 *bytes, u64 count)
{
    fputc('"', out);
    for (u64 i = 0; i < count; i++) {
        if (isascii(bytes[i]) && (isalnum(bytes[i]) || bytes[i] == '_' || bytes[i] == '.'))
            fputc(bytes[i], out);
        else
            fprintf(out, "\\%02X", bytes[i]);
    }
    fputc('"', out);
}

const char *ir_spelling(Arena *arena, const char *name)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.";
    char *buffer;
    size_t size;

    if (!name[strspn(name, plain)] && !isdigit((u8)*name))
        return arena_printf(arena, "@%s", name);
    FILE *out = open_memstream(&buffer, &size);
    fputc('@', out);
    write_escaped(out, (const u8 *)name, strlen(name));
    return arena_adopt_stream(arena, out, &buffer);
}

static bool is_written(const Symbols *symbols, const Datum *datum)
{
    const bool is_declared = names_get(&symbols->source->by_name, datum->name);
    const IrSymbol *declared = ir_find(symbols->source, datum->name);

    return !is_declared || (datum->section && !datum->is_unusable && declared && equals(declared->name, datum->name));
}

bool symbols_define(const Symbols *symbols, const char *name)
{
    const Datum *datum = names_get(&symbols->data, name);
    return datum && is_written(symbols, datum);
}

/* A packed structure, in which runs of bytes and pointers take turns. */
static void write_members(FILE *out, const Symbols *symbols, const Datum *datum, bool with_values)
{
    const u8 *bytes = datum->section->bytes + (datum->address - datum->section->address);
    u64 start = 0;

    fputs(" <{ ", out);
    for (u32 i = 0; i <= datum->pointers.count; i++) {
        const Pointer *pointer = i < datum->pointers.count ? &datum->pointers.at[i] : NULL;
        const u64 end = pointer ? pointer->offset : datum->size;
        fprintf(out, "[%" PRIu64 " x i8]%s", end - start, with_values ? " c" : "");
        if (with_values)
            write_escaped(out, bytes + start, end - start);
        if (pointer)
            fprintf(out, ", ptr %s, ", with_values ? ir_spelling(symbols->arena, pointer->name) : "");
        start = end + POINTER_BYTES;
    }
    fputs(" }>", out);
}

static void write_datum(FILE *out, const Symbols *symbols, const Datum *datum)
{
    const IrSymbol *declared = ir_find(symbols->source, datum->name);

    fprintf(out, "  %s = ", ir_spelling(symbols->arena, datum->name));
    if (!datum->section || datum->is_unusable) {
        fprintf(out, "external addrspace(%u) global [%" PRIu64 " x i8]\n", datum->is_lds ? SPACE_LDS : SPACE_GLOBAL,
                datum->size);
        return;
    }
    const bool is_constant = declared ? declared->is_constant : !datum->section->is_writable;
    fprintf(out, "addrspace(%u) %s", declared ? declared->space : SPACE_GLOBAL, is_constant ? "constant" : "global");
    if (datum->section->bytes) {
        write_members(out, symbols, datum, false);
        write_members(out, symbols, datum, true);
    } else {
        fprintf(out, " [%" PRIu64 " x i8] zeroinitializer", datum->size);
    }
    fputc('\n', out);
}

void write_data(FILE *out, const Symbols *symbols)
{
    EACH(datum, symbols->referenced)
        if (is_written(symbols, *datum))
            write_datum(out, symbols, *datum);
}
