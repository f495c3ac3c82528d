/* Accesses through a buffer descriptor, with their bounds and data formats.
 *
 * A trial's descriptors are random bits, all of which are taken as valid. On real buffers, one that asks for swizzling
 * or for a format of its own is unsupported. */
#include "sim/lower/lower.h"
#include "sim/step/buffer_layout.h"

enum { UNORM, SNORM, USCALED, SSCALED, UINT, SINT, FLOAT = 7 };

typedef struct {
    u8 components, bits, number;
} DataFormat;

static Val base_of(Lower *l, Wide descriptor)
{
    return pair(word_of(descriptor, 0), OP1(zext16, word_of(descriptor, 1)));
}

static Val stride_of(Lower *l, Wide descriptor)
{
    return bit_field(l, word_of(descriptor, 1), DESCRIPTOR_STRIDE, DESCRIPTOR_STRIDE_BITS, false);
}

bool asks_for_swizzling(Lower *l, u32 operand)
{
    enum { POLICY_SWIZZLED = 8 };
    return operand < l->inst->explicit_count && l->inst->operands[operand].value & POLICY_SWIZZLED;
}

static Val layout_of(Lower *l, Buffer buffer)
{
    DescriptorKind kind = target_has(l->target, HAS_GFX9) ? DESCRIPTOR_GFX9 : DESCRIPTOR_GFX8;

    if (target_has(l->target, HAS_GFX11))
        kind = DESCRIPTOR_GFX11;
    const Val layout =
        emit(l, LANE_buffer_layout, word_of(buffer.descriptor, 1), word_of(buffer.descriptor, 3), NOTHING, kind);
    stop_if(l, OP2(lshr, layout, constant(LAYOUT_ELEMENT_LOG)), STEP_STAND_IN, "a swizzled buffer");
    fault_if(l, OP2(lshr, layout, constant(buffer.is_swizzled ? LAYOUT_ADDS_LANE : LAYOUT_ELEMENT_LOG)),
             FAULT_rearranging_descriptor);
    return layout;
}

static Val fits(Lower *l, Val offset, u32 bytes, Val size)
{
    return COMPARE(u64, OP2(add_u64, low(offset), constant(bytes)), LESS | EQUAL, size);
}

/* Each word is checked by itself, so a wide access may lie partly inside. */
static Val is_inside(Lower *l, Buffer buffer, u32 at, u32 bytes)
{
    const Val size = word_of(buffer.descriptor, 2);

    if (buffer.is_unchecked)
        return constant(1);
    if (buffer.is_indexed)
        return COMPARE(u32, buffer.index, LESS, size);
    if (buffer.whole_bytes)
        return fits(l, buffer.offset, buffer.whole_bytes, size);
    return fits(l, OP2(add, buffer.offset, constant(at)), bytes, size);
}

/* `layout` is made for the first piece, and serves the others. */
static Address piece_of(Lower *l, Buffer buffer, u32 at, u32 bytes, Val *layout, Val *inside)
{
    *inside = constant(1);
    if (buffer.is_private)
        return (Address){MEMORY_PRIVATE, OP2(lshr, buffer.scalar_offset, constant(stack_shift(l->target))),
                         buffer.offset, at, buffer.align};
    if (never(*layout))
        *layout = layout_of(l, buffer);
    *inside = is_inside(l, buffer, at, bytes);

    const Val within = emit(l, LANE_buffer_offset, pair(buffer.index, buffer.offset), *layout, lane_ids(l), at);
    const Val base = OP2(add_u64, base_of(l, buffer.descriptor), buffer.scalar_offset);
    return (Address){MEMORY_GLOBAL,
                     base,
                     OP2(add_u64, within, buffer.address64),
                     .align = 1,
                     .mask = mask_slot(l, mask_of_lanes(l, *inside)),
                     .is_bounded = true};
}

static u32 piece_size(Buffer buffer, u32 left) { return buffer.is_private ? left : MIN(left, 4U); }

static Wide load_part(Lower *l, Buffer buffer, u32 first, u32 bytes, Val *layout)
{
    const Wide value = wide_zero(l, bytes * 8);

    for (u32 at = 0, size; at < bytes; at += size) {
        Val inside;
        size = piece_size(buffer, bytes - at);
        const Wide piece = load_from(l, piece_of(l, buffer, first + at, size, layout, &inside), size);
        wide_place(l, value, wide_select(l, inside, piece, wide_zero(l, piece.bits)), at * 8);
    }
    return value;
}

static void store_part(Lower *l, Buffer buffer, u32 first, Wide data, u32 bytes, Val *layout)
{
    for (u32 at = 0, size; at < bytes; at += size) {
        Val inside;
        size = piece_size(buffer, bytes - at);
        const Address address = piece_of(l, buffer, first + at, size, layout, &inside);
        store_to(l, address, wide_slice(l, data, at * 8, size * 8), size);
    }
}

Wide buffer_load(Lower *l, Buffer buffer, u32 bytes) { return load_part(l, buffer, 0, bytes, &NOTHING); }

void buffer_store(Lower *l, Buffer buffer, Wide data, u32 bytes) { store_part(l, buffer, 0, data, bytes, &NOTHING); }

Val buffer_atomic(Lower *l, Buffer buffer, LaneId lane, u32 bytes, Val data, Val second)
{
    Val inside;
    Address address = piece_of(l, buffer, 0, bytes, &NOTHING, &inside);

    /* Lanes with descriptors of their own take turns in a waterfall loop, which is not in lane order. */
    address.is_unordered = is_row(address.base);
    const Val old = choose(l, inside, atomic_at(l, address, lane, bytes, data, second), NOTHING);
    /* LLVM combines the lanes' atomics on the assumption that they land. */
    return inst_is_generic(l->inst) ? poison_if(l, old, OP2(xor, inside, constant(1)), EXCUSE_atomic_out_of_bounds)
                                    : old;
}

Wide scalar_buffer_load(Lower *l, Wide descriptor, Val offset, u32 bytes)
{
    const Wide value = wide_zero(l, round_up(bytes, 4) * 8);
    const Val base = pair(OP1(whole_words, word_of(descriptor, 0)), high(base_of(l, descriptor)));
    const Val records = word_of(descriptor, 2);
    /* RDNA4 ISA, 9.4.1.4. */
    const Val size = OP3(mad_u64, OP2(max_u32, stride_of(l, descriptor), constant(1)), records, NOTHING);

    /* Selection may turn the generic load into a vector one, which draws its bounds and alignment differently. */
    if (inst_is_generic(l->inst)) {
        const Val is_outside = OP2(xor, fits(l, offset, bytes, records), constant(1));
        const Val is_misaligned = OP2(and, OP2(or, offset, word_of(descriptor, 0)), constant(3));
        undefined_if(l, OP2(or, is_outside, is_misaligned), EXCUSE_scalar_buffer_range);
        layout_of(l, (Buffer){descriptor});
    }
    for (u32 i = 0; i < words_for(value.bits); i++) {
        const Val at = OP1(whole_words, OP2(add, offset, constant(i * 4ULL))), inside = fits(l, at, 4, size);
        const Address address = {MEMORY_GLOBAL, OP2(add_u64, base, choose(l, inside, at, NOTHING)), .is_scalar = true,
                                 .is_bounded = true};
        value.words[i] = low(choose(l, inside, word_of(load_from(l, address, 4), 0), NOTHING));
    }
    return value;
}

/* Formats whose components differ in size have no entry. */
static DataFormat decode_format(Lower *l, u32 format)
{
    static const DataFormat separate[16] = {
        [1] = {1, 8},  [2] = {1, 16},  [3] = {2, 8},   [4] = {1, 32},  [5] = {2, 16},
        [10] = {4, 8}, [11] = {2, 32}, [12] = {4, 16}, [13] = {3, 32}, [14] = {4, 32}};
    u32 first = 1;

    if (format == FORMAT_OF_DESCRIPTOR) {
        stop_wave(l, STEP_STAND_IN)->text =
            arena_printf(l->arena, "%s with the descriptor's format", l->inst->opcode->name);
        return (DataFormat){4, 32, FLOAT};
    }
    if (!target_has(l->target, HAS_GFX10) && separate[format % 16].components)
        return (DataFormat){separate[format % 16].components, separate[format % 16].bits, (u8)(format >> 4 & 7)};

    /* From gfx10 on, one number counts through the same formats, each with the number kinds that it has. */
    for (u32 i = 1; target_has(l->target, HAS_GFX10) && i < 15; i++) {
        const DataFormat found = separate[i];
        const u32 kinds = found.bits == 8                    ? 6
                          : found.bits == 16                 ? 7
                          : found.bits == 32                 ? 3
                          : i != 6                           ? 0
                          : target_has(l->target, HAS_GFX11) ? 12
                                                             : 26;
        const u32 kind = format - first + (found.bits == 32 ? UINT : 0);
        if (format - first < kinds && found.components)
            return (DataFormat){found.components, found.bits, (u8)(kind == 6 ? FLOAT : kind)};
        first += kinds;
    }
    unsupported(l, "buffer format %u", format);
    return (DataFormat){1, 32, UINT};
}

static bool is_integer(DataFormat format) { return format.number == UINT || format.number == SINT; }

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
        Val component = constant(i != 3 ? 0 : is_integer(data) ? 1 : f32_bits(1));
        if (i < data.components) {
            const Val raw = word_of(load_part(l, buffer, i * bytes, bytes, &layout), 0);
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
        store_part(l, buffer, i * bytes, wide(l, raw, data.bits), bytes, &layout);
    }
}
