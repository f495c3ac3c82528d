/* Reads IR's types, and lays them out. */
#include "isa/mir/ir_reader.h"
#include "isa/mir/limits.h"

#include <ctype.h>

enum { LARGEST_SCALAR_ALIGN = 8 };

static const struct {
    const char *name;
    u32 bits;
    bool is_bfloat;
} float_types[] = {{"bfloat", 16, true}, {"half", 16}, {"float", 32}, {"double", 64}};

bool ir_read_float(const char **text, u64 *bits)
{
    for (u32 i = 0; i < COUNT(float_types); i++) {
        const char *at = *text;
        if (skip_prefix(&at, float_types[i].name) && *at == ' ' &&
            ir_read_float_value(&at, float_types[i].bits, float_types[i].is_bfloat, bits)) {
            *text = at;
            return true;
        }
    }
    return false;
}

static Type *scalar_type(Reader *reader, Type type, u32 bits, u32 largest_align)
{
    type.bits = bits;
    type.align = MIN(round_up_to_power((bits + 7) / 8), largest_align);
    type.size = round_up((bits + 7) / 8, type.align);
    return arena_copy(reader->arena, &type, sizeof type);
}

static const Type *pointer_type(Reader *reader)
{
    enum { LARGEST_POINTER_ALIGN = 32 };
    u32 space = 0;

    if (ir_take(reader, "addrspace(")) {
        space = ir_take_number(reader);
        ir_take(reader, ")");
    }
    return scalar_type(reader, (Type){POINTER, .space = (u8)MIN(space, UINT8_MAX)}, pointer_bits(space),
                       LARGEST_POINTER_ALIGN);
}

static const Type *read_sequence(Reader *reader, bool is_vector)
{
    const u32 count = ir_take_number(reader);
    const Type *element = ir_take(reader, "x") ? ir_read_type(reader) : NULL;

    if (!element || !ir_take(reader, is_vector ? ">" : "]") || (u64)count * element->size > LARGEST_OBJECT)
        return NULL;
    Type *type = scalar_type(reader, (Type){.kind = SEQUENCE}, is_vector ? count * element->bits : 0, LARGEST_OBJECT);
    if (!is_vector) {
        type->size = count * element->size;
        type->align = element->align;
    }
    type->count = count;
    type->is_vector = is_vector;
    PUSH(reader->arena, type->members, element);
    return type;
}

static const Type *read_structure(Reader *reader, bool is_packed)
{
    Type *type = scalar_type(reader, (Type){STRUCTURE, .is_packed = is_packed}, 0, 1);

    while (!ir_take(reader, is_packed ? "}>" : "}")) {
        const Type *member = ir_read_type(reader);
        if (!member || type->size > LARGEST_OBJECT)
            return NULL;
        type->align = is_packed ? 1 : MAX(type->align, member->align);
        type->size = round_up(type->size, is_packed ? 1 : member->align) + member->size;
        PUSH(reader->arena, type->members, member);
        ir_take(reader, ",");
    }
    type->size = round_up(type->size, type->align);
    return type;
}

static const Type *read_named_type(Reader *reader)
{
    NamedType *named = names_get(&reader->types, ir_read_name(reader->arena, &reader->at));

    if (named && named->definition) {
        const char *resume = reader->at;
        reader->at = named->definition;
        named->definition = NULL;
        named->type = ir_read_type(reader);
        reader->at = resume;
    }
    return named ? named->type : NULL;
}

static const Type *read_plain_type(Reader *reader)
{
    for (u32 i = 0; i < COUNT(float_types); i++)
        if (ir_take(reader, float_types[i].name))
            return scalar_type(reader, (Type){FLOAT, .is_bfloat = float_types[i].is_bfloat}, float_types[i].bits,
                               LARGEST_SCALAR_ALIGN);
    if (ir_take(reader, "ptr"))
        return pointer_type(reader);
    if (ir_take(reader, "<{"))
        return read_structure(reader, true);
    if (ir_take(reader, "{"))
        return read_structure(reader, false);
    if (ir_take(reader, "<"))
        return read_sequence(reader, true);
    if (ir_take(reader, "["))
        return read_sequence(reader, false);
    if (ir_take(reader, "%"))
        return read_named_type(reader);
    const char *at = after_blanks(reader->at);
    if (*at != 'i' || !isdigit((u8)at[1]))
        return NULL;
    reader->at = at + 1;
    const u32 bits = ir_take_number(reader);
    return bits && bits <= MIR_MAX_TYPE_BITS ? scalar_type(reader, (Type){.kind = INTEGER}, bits, LARGEST_SCALAR_ALIGN)
                                             : NULL;
}

bool ir_descend(Reader *reader)
{
    if (reader->depth == MIR_MAX_NESTING) {
        reader->too_deep = reader->too_deep ?: reader->at;
        return false;
    }
    reader->depth++;
    return true;
}

const Type *ir_read_type(Reader *reader)
{
    if (!ir_descend(reader))
        return NULL;
    const Type *type = read_plain_type(reader);
    reader->depth--;
    while (type) {
        /* The typed pointers of older IR. */
        const char *before = reader->at;
        const Type *pointer = strchr("a*", *after_blanks(before)) ? pointer_type(reader) : NULL;
        if (!pointer || !ir_take(reader, "*")) {
            reader->at = before;
            break;
        }
        type = pointer;
    }
    return type;
}
