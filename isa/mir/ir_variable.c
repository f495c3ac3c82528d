/* Reads a global variable and its initial value. */
#include "isa/mir/ir_reader.h"

static bool take_undefined(Reader *reader, IrSymbol *symbol, u32 offset, u32 size)
{
    if (!ir_take(reader, "poison") && !ir_take(reader, "undef"))
        return false;
    PUSH(reader->arena, symbol->undefined, {offset, size});
    return true;
}

static bool read_value(Reader *reader, IrSymbol *symbol, const Type *type, u8 *bytes, u32 offset);

static bool take_opening(Reader *reader)
{
    return ir_take(reader, "<{") || ir_take(reader, "{") || ir_take(reader, "[") || ir_take(reader, "<");
}

static bool take_closing(Reader *reader)
{
    return ir_take(reader, "}>") || ir_take(reader, "}") || ir_take(reader, "]") || ir_take(reader, ">");
}

static bool read_members(Reader *reader, IrSymbol *symbol, const Type *type, u8 *bytes, u32 start)
{
    bool is_known = true;
    u32 offset = 0;

    if (!take_opening(reader) || !ir_descend(reader))
        return false;
    while (is_known && !take_closing(reader)) {
        const Type *member = ir_read_type(reader);
        if (member && !type->is_packed)
            offset = round_up(offset, member->align);
        is_known = member && member->bits % 8 == 0 && offset + member->size <= type->size &&
                   read_value(reader, symbol, member, bytes, start + offset);
        if (is_known)
            offset += member->size;
        ir_take(reader, ",");
    }
    reader->depth--;
    return is_known;
}

static bool take_address(Reader *reader, IrSymbol *symbol, const Type *type, u32 offset)
{
    if (!ir_take(reader, "@"))
        return false;
    PUSH(reader->arena, symbol->relocations, {offset, MIN(type->size, 8U), ir_read_name(reader->arena, &reader->at)});
    return true;
}

static bool read_value(Reader *reader, IrSymbol *symbol, const Type *type, u8 *bytes, u32 offset)
{
    u32 words[4];
    u64 bits;

    if (ir_take(reader, "zeroinitializer") || ir_take(reader, "null") ||
        take_undefined(reader, symbol, offset, type->size))
        return true;
    if (ir_take(reader, "c\"")) {
        reader->at--;
        ir_unescape(&reader->at, (char *)bytes + offset, type->size);
        return true;
    }
    if (ir_take(reader, "ptrtoint")) {
        reader->at += strcspn(reader->at, "@\n");
        if (!take_address(reader, symbol, type, offset) || !ir_take(reader, "to"))
            return false;
        ir_skip_token(reader);
        return ir_take(reader, ")");
    }
    switch (type->kind) {
    case INTEGER:
        if (type->size > sizeof words || !ir_read_integer(&reader->at, words, COUNT(words)))
            return false;
        memcpy(bytes + offset, words, (type->bits + 7) / 8);
        return true;
    case FLOAT:
        if (!ir_read_float_value(&reader->at, type->bits, type->is_bfloat, &bits))
            return false;
        memcpy(bytes + offset, &bits, type->size);
        return true;
    case POINTER:
        return take_address(reader, symbol, type, offset);
    default:
        return read_members(reader, symbol, type, bytes, offset);
    }
}

void ir_read_variable(Reader *reader)
{
    enum { MOST_BYTES_PER_CHARACTER = 4096 };
    IrSymbol *symbol = ir_add_symbol(reader);

    while (!ir_take(reader, "global")) {
        symbol->is_constant = ir_take(reader, "constant");
        if (symbol->is_constant)
            break;
        if (ir_take(reader, "alias")) {
            reader->at += strcspn(reader->at, "@\n");
            symbol->aliasee = ir_take(reader, "@") ? ir_read_name(reader->arena, &reader->at) : NULL;
        }
        if (at_line_end(reader))
            return;
        if (ir_take(reader, "addrspace("))
            symbol->space = (u8)ir_take_number(reader);
        ir_skip_token(reader);
    }
    const Type *type = ir_read_type(reader);
    if (!type)
        return;
    symbol->size = type->size;
    symbol->align = type->align;
    symbol->is_defined = !at_line_end(reader) && *after_blanks(reader->at) != ',';
    symbol->is_zero = ir_take(reader, "zeroinitializer");
    /* A value with no shorthand takes more text than this, so memory stays in step with the file. */
    if (symbol->is_defined && !symbol->is_zero && !take_undefined(reader, symbol, 0, type->size) &&
        type->size / MOST_BYTES_PER_CHARACTER <= strcspn(reader->at, "\n")) {
        u8 *bytes = NEW(reader->arena, u8, type->size);
        symbol->bytes = read_value(reader, symbol, type, bytes, 0) ? bytes : NULL;
    }
    while (!at_line_end(reader)) {
        u32 address = 0;
        if (ir_take(reader, "align")) {
            symbol->align = ir_take_number(reader);
        } else if (ir_take(reader, "!absolute_symbol")) {
            ir_read_metadata_integers(reader, &address, 1);
            symbol->absolute_address = address;
        } else if (!ir_take(reader, ",")) {
            ir_skip_token(reader);
        }
    }
}
