/* Writes generic instructions. */
#include "isa/ir/translator.h"

#include <inttypes.h>

void *find_by_address(const Names *names, const void *address)
{
    return names_find(names, (const char *)&address, sizeof address);
}

void add_by_address(Arena *arena, Names *names, const void *address, void *value)
{
    names_add(arena, names, arena_copy(arena, (const void *)&address, sizeof address), sizeof address, value);
}

void refuse(Translator *t, const char *what)
{
    t->refusal = what;
    longjmp(t->refused, 1);
}

void leave_open(Translator *t, const char *what) { t->open_body = t->open_body ?: what; }

void leave_unsettled(Translator *t, const char *what)
{
    t->open_body = what;
    t->is_unsettled = true;
}

const char *unique_name(Translator *t, const char *wanted)
{
    u32 *suffix = names_get(&t->taken, wanted);
    const char *name = wanted;

    /* A register's name is a number, or starts with no digit. */
    const char *prefix = wanted[1] >= '0' && wanted[1] <= '9' ? "_" : "";
    while (suffix && names_get(&t->taken, name))
        name = arena_printf(&t->arena, "%%%s%s_%u", prefix, wanted + 1, ++*suffix);
    names_add(&t->arena, &t->taken, name, strlen(name), NEW(&t->arena, u32, 1));
    return name;
}

Reg new_reg(Translator *t, Llt type) { return (Reg){unique_name(t, t->stem), type}; }

void emit_line(Translator *t, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    PUSH(&t->arena, *t->out, arena_vprintf(&t->arena, format, arguments));
    va_end(arguments);
}

static const char *definition_text(Translator *t, Reg reg)
{
    return arena_printf(&t->arena, "%s:_(%s)", reg.name, llt_text(t, reg.type));
}

Reg emit(Translator *t, Llt type, const char *format, ...)
{
    const Reg result = new_reg(t, type);
    va_list arguments;

    va_start(arguments, format);
    emit_line(t, "%s = %s", definition_text(t, result), arena_vprintf(&t->arena, format, arguments));
    va_end(arguments);
    return result;
}

const char *list_text(Translator *t, Regs regs)
{
    size_t length = 1;

    EACH(reg, regs)
        length += strlen(reg->name) + strlen(", ");
    char *text = NEW(&t->arena, char, length), *at = text;
    EACH(reg, regs)
        at = stpcpy(stpcpy(at, at == text ? "" : ", "), reg->name);
    return text;
}

static void define(Translator *t, Regs results, const char *text)
{
    Regs typed = {0};

    EACH(result, results)
        PUSH(&t->arena, typed, {definition_text(t, *result)});
    emit_line(t, "%s%s%s", list_text(t, typed), results.count ? " = " : "", text);
}

Regs emit_all(Translator *t, LLVMTypeRef type, const char *text)
{
    const Leaves leaves = leaves_of(t, type);
    Regs results = {0};

    EACH(leaf, leaves)
        PUSH(&t->arena, results, new_reg(t, llt_of(t, leaf->type)));
    define(t, results, text);
    return results;
}

Regs only(Translator *t, Reg reg) { return (Regs){arena_copy(&t->arena, &reg, sizeof reg), 1, 1}; }

Reg splat(Translator *t, Reg element, u32 count)
{
    Regs elements = {0};

    if (!count || element.type.count)
        return element;
    for (u32 i = 0; i < count; i++)
        PUSH(&t->arena, elements, element);
    element.type.count = count;
    return joined(t, elements, element.type);
}

Reg number(Translator *t, Llt type, u64 value)
{
    const u32 bits = MIN(type.bits, 64U);
    Reg element = emit(t, type.bits > bits ? scalar_type(bits) : element_type(type), "G_CONSTANT i%u %" PRId64, bits,
                       sign_extend(value, bits));

    if (type.bits > bits)
        element = reinterpreted(t, resized(t, element, type.bits, "G_ZEXT"), element_type(type));
    return splat(t, element, type.count);
}

Reg undefined(Translator *t, Llt type) { return emit(t, type, "G_IMPLICIT_DEF"); }
Reg poison(Translator *t, Llt type) { return emit(t, type, "G_POISON"); }

Reg binary(Translator *t, const char *opcode, Reg a, Reg b)
{
    return emit(t, a.type, "%s %s, %s", opcode, a.name, b.name);
}

Reg with_number(Translator *t, const char *opcode, Reg a, u64 b) { return binary(t, opcode, a, number(t, a.type, b)); }

Reg compared(Translator *t, const char *predicate, Reg a, Reg b)
{
    return emit(t, with_bits(a.type, 1), "%s, %s, %s", predicate, a.name, b.name);
}

Reg selected(Translator *t, Reg condition, Reg chosen, Reg otherwise)
{
    return emit(t, chosen.type, "G_SELECT %s, %s, %s", condition.name, chosen.name, otherwise.name);
}

Reg resized(Translator *t, Reg value, u32 bits, const char *extension)
{
    if (value.type.bits == bits)
        return value;
    return emit(t, with_bits(value.type, bits), "%s %s", bits < value.type.bits ? "G_TRUNC" : extension, value.name);
}

static bool is_same_type(Llt a, Llt b)
{
    return a.bits == b.bits && a.count == b.count && a.is_pointer == b.is_pointer && a.space == b.space;
}

Reg reinterpreted(Translator *t, Reg value, Llt type)
{
    if (is_same_type(value.type, type))
        return value;
    if (value.type.is_pointer)
        return reinterpreted(t, emit(t, with_bits(value.type, value.type.bits), "G_PTRTOINT %s", value.name), type);
    if (type.is_pointer)
        return emit(t, type, "G_INTTOPTR %s", reinterpreted(t, value, with_bits(type, type.bits)).name);
    return emit(t, type, "G_BITCAST %s", value.name);
}

Regs split(Translator *t, Reg whole, Llt piece)
{
    const u32 count = llt_bits(whole.type) / llt_bits(piece);
    Regs pieces = {0};

    if (count == 1)
        return only(t, reinterpreted(t, whole, piece));
    for (u32 i = 0; i < count; i++)
        PUSH(&t->arena, pieces, new_reg(t, piece));
    define(t, pieces, arena_printf(&t->arena, "G_UNMERGE_VALUES %s", whole.name));
    return pieces;
}

Reg joined(Translator *t, Regs pieces, Llt whole)
{
    if (pieces.count == 1)
        return reinterpreted(t, pieces.at[0], whole);
    return emit(t, whole, "%s %s", whole.count == pieces.count ? "G_BUILD_VECTOR" : "G_MERGE_VALUES",
                list_text(t, pieces));
}

Reg offset_pointer(Translator *t, Reg pointer, u32 offset)
{
    const u32 bits = pointer.type.bits == 64 ? 64 : 32;

    return offset ? binary(t, "G_PTR_ADD", pointer, number(t, scalar_type(bits), offset)) : pointer;
}
