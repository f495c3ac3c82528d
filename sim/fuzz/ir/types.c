#include "sim/fuzz/ir/types.h"

#include "isa/address_space.h"

#include <stdlib.h>

static const struct {
    const char *name, *text; /* of floats */
    u32 bits, odds;
} kinds[KIND_COUNT] = {
    [KIND_I1] = {.bits = 1, .odds = 3},
    [KIND_I8] = {.bits = 8, .odds = 6},
    [KIND_I16] = {.bits = 16, .odds = 12},
    [KIND_I32] = {.bits = 32, .odds = 24},
    [KIND_I64] = {.bits = 64, .odds = 12},
    [KIND_ODD] = {.odds = 4},
    [KIND_HUGE] = {.odds = 1},
    [KIND_F16] = {"f16", "half", 16, 10},
    [KIND_BF16] = {"bf16", "bfloat", 16, 3},
    [KIND_F32] = {"f32", "float", 32, 14},
    [KIND_F64] = {"f64", "double", 64, 6},
    [KIND_POINTER] = {.odds = 2},
};

IrType integer_type(u32 bits, u32 count)
{
    for (Kind kind = KIND_I1; kind <= KIND_I64; kind++)
        if (kinds[kind].bits == bits)
            return (IrType){kind, bits, count};
    return (IrType){bits < 64 ? KIND_ODD : KIND_HUGE, bits, count};
}

IrType element_of(IrType type) { return (IrType){type.kind, type.bits, 0, type.space}; }

static IrType pointer_to(u32 space) { return (IrType){KIND_POINTER, pointer_bits(space), 0, space}; }

IrType ir_type_named(const char *name)
{
    char *rest = NULL;
    const u32 count = *name == 'v' ? (u32)strtoul(name + 1, &rest, 10) : 0;
    const char *element = rest ?: name;

    for (Kind kind = KIND_F16; kind <= KIND_F64; kind++)
        if (equals(element, kinds[kind].name))
            return (IrType){kind, kinds[kind].bits, count};
    const u32 number = (u32)strtoul(element + 1, NULL, 10);
    return *element == 'p' ? pointer_to(number) : integer_type(number, count);
}

const char *ir_type_name(Arena *arena, IrType type)
{
    if (type.kind == KIND_POINTER)
        return arena_printf(arena, "p%u", type.space);
    const char *element = kinds[type.kind].name ?: arena_printf(arena, "i%u", type.bits);
    return type.count ? arena_printf(arena, "v%u%s", type.count, element) : element;
}

const char *ir_type_text(Arena *arena, IrType type)
{
    if (type.kind == KIND_POINTER)
        return arena_printf(arena, "ptr addrspace(%u)", type.space);
    const char *element = kinds[type.kind].text ?: arena_printf(arena, "i%u", type.bits);
    return type.count ? arena_printf(arena, "<%u x %s>", type.count, element) : element;
}

static bool has_shape(IrType type, TypeClass class)
{
    const TypeClass shapes = class & (ANY_SHAPE | PAIR | QUAD) ?: ANY_SHAPE;

    if (!type.count)
        return shapes & SCALAR;
    return shapes & VECTOR || (shapes & PAIR && type.count == 2) || (shapes & QUAD && type.count == 4);
}

bool type_is_in(IrType type, TypeClass class)
{
    return class & 1 << type.kind && has_shape(type, class) && total_bits(type) <= MOST_TYPE_BITS;
}

static IrType draw_element(Random *random, TypeClass class)
{
    static const u32 odd_widths[] = {2, 3, 4, 7, 9, 12, 15, 17, 23, 24, 24, 25, 31, 33, 40, 48, 48, 63};
    static const u32 huge_widths[] = {65, 96, 128, 128};
    static const u32 spaces[] = {SPACE_FLAT, SPACE_GLOBAL, SPACE_GLOBAL, SPACE_CONSTANT, SPACE_CONSTANT};
    Kind kind;

    do
        kind = random_below(random, KIND_COUNT);
    while (!(class & 1 << kind) || random_below(random, kinds[KIND_I32].odds) >= kinds[kind].odds);
    switch (kind) {
    case KIND_ODD:
        return integer_type(PICK(random, odd_widths), 0);
    case KIND_HUGE:
        return integer_type(PICK(random, huge_widths), 0);
    case KIND_POINTER:
        return pointer_to(PICK(random, spaces));
    default:
        return (IrType){kind, kinds[kind].bits};
    }
}

static bool is_unusual(IrType type) { return 1 << type.kind & (ODD | I128); }

static u32 draw_count(Random *random, IrType element)
{
    static const u32 counts[] = {2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 3, 3, 3, 4, 4, 4, 4, 4, 1, 5, 6, 8, 8, 16};

    if (element.kind == KIND_POINTER || !one_in(random, is_unusual(element) ? 12 : 4))
        return 0;
    return PICK(random, counts);
}

IrType draw_type(Random *random, TypeClass class)
{
    for (;;) {
        IrType type = draw_element(random, class);
        type.count = draw_count(random, type);
        if (type_is_in(type, class))
            return type;
    }
}

bool draw_second_type(Random *random, TypeClass class, IrType first, IrType *second)
{
    *second = draw_type(random, class);
    if (class & SAME_ELEMENT) {
        *second = (IrType){first.kind, first.bits, second->count};
    } else if (class & SAME_SIZE) {
        const u32 count = total_bits(first) / second->bits;
        second->count = count > 1 ? count : 0;
        if (second->kind == KIND_ODD || second->kind == KIND_HUGE)
            *second = integer_type(total_bits(first), 0);
        if (total_bits(*second) != total_bits(first) || is_same_type(*second, first) || second->bits > 128 ||
            count > 32)
            return false;
    } else if (!(class & (ANY_SHAPE | PAIR | QUAD))) {
        second->count = first.count;
        if (second->count && is_unusual(*second) && !one_in(random, 4))
            return false;
    }
    if ((class & NARROWER && second->bits >= first.bits) || (class & WIDER && second->bits <= first.bits))
        return false;
    return type_is_in(*second, class);
}
