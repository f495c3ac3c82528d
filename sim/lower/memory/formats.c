#include "sim/lower/memory/formats.h"

#include "sim/lower/build/emit.h"
#include "sim/lower/build/masks.h"
#include "sim/lower/build/wide.h"
#include "sim/lower/memory/buffer.h"
#include "sim/step/buffer_layout.h"

enum { UNORM, SNORM, USCALED, SSCALED, UINT, SINT, FLOAT = 7 };

typedef struct {
    u8 components, bits, number;
} DataFormat;

static bool is_integer(DataFormat format) { return format.number == UINT || format.number == SINT; }

/* By the number that they have before gfx10. Those whose components differ in size have no entry. */
static const DataFormat layouts[] = {
    [1] = {1, 8},   [2] = {1, 16},  [3] = {2, 8},   [4] = {1, 32},  [5] = {2, 16}, [10] = {4, 8},
    [11] = {2, 32}, [12] = {4, 16}, [13] = {3, 32}, [14] = {4, 32}, [15] = {0}};

/* From gfx10 on, one number counts through the layouts, each with the kinds of number that it has. */
static u32 kinds_of_layout(Target target, u32 layout)
{
    enum { FIRST_UNEVEN = 6, UNEVEN_ON_GFX10 = 26, UNEVEN_ON_GFX11 = 12 };

    if (layout == FIRST_UNEVEN)
        return target_has(target, HAS_GFX11) ? UNEVEN_ON_GFX11 : UNEVEN_ON_GFX10;
    switch (layouts[layout].bits) {
    case 8:
        return 6; /* UNORM to SINT */
    case 16:
        return 7; /* and FLOAT */
    case 32:
        return 3; /* UINT, SINT and FLOAT */
    default:
        return 0;
    }
}

static DataFormat unified_format(Target target, u32 format)
{
    u32 first = 1;

    for (u32 layout = 1; layout < COUNT(layouts); layout++) {
        const u32 kinds = kinds_of_layout(target, layout);
        if (format >= first && format < first + kinds) {
            DataFormat found = layouts[layout];
            const u32 kind = format - first + (found.bits == 32 ? UINT : UNORM);
            found.number = (u8)(kind > SINT ? FLOAT : kind);
            return found;
        }
        first += kinds;
    }
    return (DataFormat){0};
}

static DataFormat split_format(u32 format)
{
    DataFormat found = layouts[format % COUNT(layouts)];

    found.number = format / COUNT(layouts) % (FLOAT + 1);
    return found;
}

static DataFormat decode_format(Lower *l, u32 format)
{
    if (format == FORMAT_OF_DESCRIPTOR) {
        stop_wave(l, STEP_STAND_IN)->text =
            arena_printf(l->arena, "%s with the descriptor's format", l->inst->opcode->name);
        return (DataFormat){4, 32, FLOAT};
    }
    const DataFormat found =
        target_has(l->target, HAS_GFX10) ? unified_format(l->target, format) : split_format(format);
    if (found.components)
        return found;
    unsupported(l, "buffer format %u", format);
    return (DataFormat){1, 32, UINT};
}

/* For a component that the format lacks: 1 for the fourth, and 0 for the others. */
static Val default_component(DataFormat format, u32 index)
{
    if (index != 3)
        return NOTHING;
    return constant(is_integer(format) ? 1 : f32_bits(1));
}

static Val converted_from_memory(Lower *l, Val raw, DataFormat format)
{
    const bool is_signed = format.number == SNORM || format.number == SSCALED || format.number == SINT;
    const Val whole = bit_field(l, raw, 0, format.bits, is_signed);

    if (format.bits == 32 || is_integer(format))
        return whole;
    if (format.number == FLOAT)
        return OP1(f32_from_f16, raw);
    const Val scaled = OP1(f32_from_i32, whole),
              largest = constant(f32_bits((float)low_bits(format.bits - (u32)is_signed)));
    return format.number >= USCALED ? scaled : OP2(max_f32, OP2(div_f32, scaled, largest), constant(f32_bits(-1)));
}

static Val converted_for_memory(Lower *l, Val value, DataFormat format)
{
    const Val largest = constant(low_bits(format.bits - (u32)(format.number == SINT)));

    if (format.bits == 32)
        return value;
    if (is_integer(format))
        return format.number == UINT ? OP2(min_u32, value, largest) : OP3(med3_i32, value, largest, OP1(not, largest));
    if (format.number != FLOAT)
        unsupported(l, "a store that normalises or scales");
    return OP1(f16_from_f32, value);
}

/* No conversion is modelled for a descriptor's own format. Marking the values with it tells them from plain ones. */
static Val format_mark(Lower *l, Buffer buffer, u32 format)
{
    if (format != FORMAT_OF_DESCRIPTOR)
        return NOTHING;
    return bit_field(l, word_of(buffer.descriptor, 3), DESCRIPTOR_FORMAT, DESCRIPTOR_FORMAT_BITS, false);
}

/* A formatted access is inside its buffer as a whole or not at all (CDNA4 ISA, 9.1.5.1). */
static Buffer checked_whole(Buffer buffer, DataFormat format, u32 components)
{
    buffer.whole_bytes = MIN(components, format.components) * format.bits / 8U;
    return buffer;
}

Wide formatted_load(Lower *l, Buffer buffer, u32 format, u32 components, u32 bits)
{
    const DataFormat data = decode_format(l, format);
    const Wide value = wide_zero(l, components * bits);
    const u32 bytes = data.bits / 8U;
    Val layout = NOTHING;

    buffer = checked_whole(buffer, data, components);
    for (u32 i = 0; i < components; i++) {
        Val component = default_component(data, i);
        if (i < data.components) {
            const Val raw = word_of(buffer_load_part(l, buffer, i * bytes, bytes, &layout), 0);
            component = converted_from_memory(l, OP2(xor, raw, format_mark(l, buffer, format)), data);
        }
        wide_place(l, value, wide(l, bits == 16 && !is_integer(data) ? OP1(f16_from_f32, component) : component, bits),
                   i * bits);
    }
    return value;
}

void formatted_store(Lower *l, Buffer buffer, u32 format, Wide value, u32 components, u32 bits)
{
    const DataFormat data = decode_format(l, format);
    const u32 bytes = data.bits / 8U;
    Val layout = NOTHING;

    buffer = checked_whole(buffer, data, components);
    for (u32 i = 0; i < MIN(components, data.components); i++) {
        Val component = word_of(wide_slice(l, value, i * bits, bits), 0);
        if (bits == 16)
            component =
                is_integer(data) ? bit_field(l, component, 0, 16, data.number == SINT) : OP1(f32_from_f16, component);
        const Val raw = OP2(xor, converted_for_memory(l, component, data), format_mark(l, buffer, format));
        buffer_store_part(l, buffer, i * bytes, wide(l, raw, data.bits), bytes, &layout);
    }
}
