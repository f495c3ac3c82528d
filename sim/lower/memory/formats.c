#include "sim/lower/memory/formats.h"

#include "sim/lower/build/emit.h"
#include "sim/lower/build/masks.h"
#include "sim/lower/build/wide.h"
#include "sim/step/buffer_format.h"
#include "sim/step/buffer_layout.h"

enum { UNIT_SIZES = 3, SELECTS_ONE = 1, SELECTS_X = 4 };

/* All of it is constant for a typed access, so that only the steps for its own format are left. */
typedef struct {
    Val format, unit_log, units;
    Val mark; /* tells the values of one unknown format from another's; else 0 */
} Element;

static Val number_in_descriptor(Lower *l, Buffer buffer)
{
    const Val word = word_of(buffer.descriptor, 3);

    if (target_has(l->target, HAS_GFX10))
        return bit_field(l, word, DESCRIPTOR_FORMAT, DESCRIPTOR_FORMAT_BITS - (u32)target_has(l->target, HAS_GFX11),
                         false);
    return with_field(l, bit_field(l, word, DESCRIPTOR_FORMAT_LAYOUT, 4, false),
                      bit_field(l, word, DESCRIPTOR_FORMAT, 3, false), 4, 3);
}

static FormatNumbering numbering_of(Target target)
{
    if (target_has(target, HAS_GFX11))
        return FORMATS_OF_GFX11;
    return target_has(target, HAS_GFX10) ? FORMATS_OF_GFX10 : FORMATS_SPLIT;
}

/* A formatted access is inside its buffer as a whole or not at all (CDNA4 ISA, 9.1.5.1). */
static Element element_of(Lower *l, Buffer *buffer, u32 given, u32 most_units)
{
    const Val number = given == FORMAT_OF_DESCRIPTOR ? number_in_descriptor(l, *buffer) : constant(given);
    const Val format = emit(l, LANE_format_decode, number, NOTHING, NOTHING, numbering_of(l->target));
    const Val is_unknown = bit_field(l, format, FORMAT_IS_UNKNOWN, 1, false);
    const Val units = OP2(add, bit_field(l, format, FORMAT_LAST_UNIT, 2, false), constant(1));
    const Element element = {format, bit_field(l, format, FORMAT_UNIT_LOG, 2, false),
                             OP2(min_u32, units, constant(most_units)), choose(l, is_unknown, number, NOTHING)};

    stop_if(l, is_unknown, STEP_STAND_IN, "a buffer format that the processor lacks");
    buffer->whole_bytes = OP2(shl, element.units, element.unit_log);
    buffer->has_format = true;
    return element;
}

/* Whether the element has a unit of this index and size. */
static Val has_unit(Lower *l, Element element, u32 index, u32 size_log)
{
    return OP2(and, COMPARE(u32, element.unit_log, EQUAL, constant(size_log)),
               COMPARE(u32, element.units, GREATER, constant(index)));
}

static Val has_one_unit(Lower *l, Element element)
{
    return OP2(xor, OP1(nonzero, bit_field(l, element.format, FORMAT_LAST_UNIT, 2, false)), constant(1));
}

static Val load_unit(Lower *l, Buffer buffer, Element element, u32 index, Val *layout)
{
    Val unit = element.mark;

    for (u32 size_log = 0; size_log < UNIT_SIZES; size_log++) {
        const Val is_there = has_unit(l, element, index, size_log);
        if (never(is_there))
            continue;
        buffer.is_skipped = OP2(xor, is_there, constant(1));
        unit = OP2(xor, unit, word_of(buffer_load_part(l, buffer, index << size_log, 1U << size_log, layout), 0));
    }
    return unit;
}

static Val selector_of(Lower *l, Buffer buffer, Conversion conversion, u32 index)
{
    if (conversion.format != FORMAT_OF_DESCRIPTOR)
        return constant(SELECTS_X + index);
    return bit_field(l, word_of(buffer.descriptor, 3), index * DESCRIPTOR_SELECT_BITS, DESCRIPTOR_SELECT_BITS, false);
}

static Val convert(Lower *l, LaneId lane, Val value, Element element, Conversion conversion, u32 index)
{
    return emit(l, lane, value, element.format, NOTHING, index | (conversion.bits == 16 ? COMPONENT_IS_HALF : 0));
}

Wide formatted_load(Lower *l, Buffer buffer, Conversion conversion)
{
    /* The descriptor may select any component for any register. */
    const u32 count = conversion.format == FORMAT_OF_DESCRIPTOR ? FORMAT_COMPONENTS : conversion.components;
    const Element element = element_of(l, &buffer, conversion.format, count);
    const Val one = convert(l, LANE_from_format, NOTHING, element, conversion, COMPONENT_ONE);
    const Wide value = wide_zero(l, conversion.components * conversion.stride);
    Val layout = NOTHING, components[FORMAT_COMPONENTS];
    const Val first = load_unit(l, buffer, element, 0, &layout);

    for (u32 i = 0; i < count; i++) {
        const Val unit =
            i ? choose(l, has_one_unit(l, element), first, load_unit(l, buffer, element, i, &layout)) : first;
        components[i] = convert(l, LANE_from_format, unit, element, conversion, i);
    }
    for (u32 i = 0; i < conversion.components; i++) {
        const Val selector = selector_of(l, buffer, conversion, i);
        Val selected = choose(l, COMPARE(u32, selector, EQUAL, constant(SELECTS_ONE)), one, NOTHING);
        for (u32 from = 0; from < count; from++)
            selected = choose(l, COMPARE(u32, selector, EQUAL, constant(SELECTS_X + from)), components[from], selected);
        wide_place(l, value, wide(l, selected, conversion.stride), i * conversion.stride);
    }
    return value;
}

static void store_unit(Lower *l, Buffer buffer, Element element, u32 index, Val unit, Val *layout)
{
    for (u32 size_log = 0; size_log < UNIT_SIZES; size_log++) {
        const Val is_there = has_unit(l, element, index, size_log);
        if (never(is_there))
            continue;
        buffer.is_skipped = OP2(xor, is_there, constant(1));
        buffer_store_part(l, buffer, index << size_log, wide(l, OP2(xor, unit, element.mark), 32), 1U << size_log,
                          layout);
    }
}

void formatted_store(Lower *l, Buffer buffer, Conversion conversion, Wide data)
{
    const Element element = element_of(l, &buffer, conversion.format, conversion.components);
    Val layout = NOTHING, units[FORMAT_COMPONENTS] = {NOTHING, NOTHING, NOTHING, NOTHING};
    Val is_open =
        OP2(xor, emit(l, LANE_format_can_store, element.format, NOTHING, NOTHING, conversion.components), constant(1));

    for (u32 i = 0; i < conversion.components; i++) {
        const Val value = word_of(wide_slice(l, data, i * conversion.stride, conversion.bits), 0);
        const Val is_moved =
            COMPARE(u32, selector_of(l, buffer, conversion, i), LESS | GREATER, constant(SELECTS_X + i));
        units[i] = convert(l, LANE_to_format, value, element, conversion, i);
        units[0] = OP2(or, units[0], i ? choose(l, has_one_unit(l, element), units[i], NOTHING) : NOTHING);
        is_open = OP2(or, is_open, OP2(and, is_moved, COMPARE(u32, element.units, GREATER, constant(i))));
    }
    stop_if(l, is_open, STEP_STAND_IN, "a formatted store that scales, or moves or leaves out a component");
    for (u32 i = 0; i < conversion.components; i++)
        store_unit(l, buffer, element, i, units[i], &layout);
}
