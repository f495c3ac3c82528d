#include "sim/lower/memory/buffer.h"

#include "sim/lower/build/emit.h"
#include "sim/lower/build/freedoms.h"
#include "sim/lower/build/masks.h"
#include "sim/lower/build/wide.h"
#include "sim/lower/memory/access.h"
#include "sim/step/buffer_layout.h"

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
    const u32 bit = target_has(l->target, HAS_GFX12) ? CACHE_POLICY_SWIZZLED_ON_GFX12 : CACHE_POLICY_SWIZZLED;
    return operand < l->inst->explicit_count && l->inst->operands[operand].value & bit;
}

static Val layout_of(Lower *l, Buffer buffer)
{
    DescriptorKind kind = target_has(l->target, HAS_GFX9) ? DESCRIPTOR_GFX9 : DESCRIPTOR_GFX8;

    if (target_has(l->target, HAS_GFX11))
        kind = DESCRIPTOR_GFX11;
    const Val layout =
        emit(l, LANE_buffer_layout, word_of(buffer.descriptor, 1), word_of(buffer.descriptor, 3), NOTHING, kind);
    /* Before gfx10, the format's bits extend the stride of such a buffer. */
    if (target_has(l->target, HAS_GCN) && !buffer.has_format)
        stop_if(l,
                choose(l, OP2(lshr, layout, constant(LAYOUT_ADDS_LANE)),
                       bit_field(l, word_of(buffer.descriptor, 3), DESCRIPTOR_FORMAT_LAYOUT, 4, false), NOTHING),
                STEP_STAND_IN, "a stride of more than 14 bits");
    fault_if(l, OP2(lshr, layout, constant(buffer.is_swizzled ? LAYOUT_ADDS_LANE : LAYOUT_ELEMENT_LOG)),
             FAULT_rearranging_descriptor);
    return layout;
}

static Val fits(Lower *l, Val offset, Val bytes, Val size)
{
    return COMPARE(u64, OP2(add_u64, low(offset), bytes), LESS | EQUAL, size);
}

/* Each word is checked by itself, so a wide access may lie partly inside. */
static Val is_inside(Lower *l, Buffer buffer, u32 at, u32 bytes)
{
    const Val size = word_of(buffer.descriptor, 2);

    if (buffer.is_unchecked)
        return constant(1);
    if (buffer.is_indexed)
        return COMPARE(u32, buffer.index, LESS, size);
    if (!never(buffer.whole_bytes))
        return fits(l, buffer.offset, buffer.whole_bytes, size);
    return fits(l, OP2(add, buffer.offset, constant(at)), constant(bytes), size);
}

static void check_rearranged(Lower *l, Buffer buffer, u32 end, Val layout, Val inside)
{
    const Val element_log = bit_field(l, layout, LAYOUT_ELEMENT_LOG, 4, false);
    const Val last_byte = OP2(add, buffer.offset, constant(end - 1));
    const Val crosses = choose(l, element_log, OP2(lshr, OP2(xor, buffer.offset, last_byte), element_log), NOTHING);
    const Val is_outside = choose(l, inside, NOTHING, OP2(lshr, layout, constant(LAYOUT_ELEMENT_LOG)));

    stop_if(l, choose(l, buffer.is_skipped, NOTHING, OP2(or, crosses, is_outside)), STEP_STAND_IN,
            "an access to a swizzled buffer that leaves its element or the buffer");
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
    check_rearranged(l, buffer, at + bytes, *layout, *inside);
    *inside = choose(l, buffer.is_skipped, NOTHING, *inside);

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

Wide buffer_load_part(Lower *l, Buffer buffer, u32 first, u32 bytes, Val *layout)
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

void buffer_store_part(Lower *l, Buffer buffer, u32 first, Wide data, u32 bytes, Val *layout)
{
    for (u32 at = 0, size; at < bytes; at += size) {
        Val inside;
        size = piece_size(buffer, bytes - at);
        const Address address = piece_of(l, buffer, first + at, size, layout, &inside);
        store_to(l, address, wide_slice(l, data, at * 8, size * 8), size);
    }
}

Wide buffer_load(Lower *l, Buffer buffer, u32 bytes) { return buffer_load_part(l, buffer, 0, bytes, &NOTHING); }

void buffer_store(Lower *l, Buffer buffer, Wide data, u32 bytes)
{
    buffer_store_part(l, buffer, 0, data, bytes, &NOTHING);
}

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
    const u32 unit = scalar_unit(bytes);
    const Wide value = wide_zero(l, round_up(bytes, unit) * 8);
    const Val base = pair(whole_units(l, word_of(descriptor, 0), unit), high(base_of(l, descriptor)));
    const Val records = word_of(descriptor, 2);
    /* RDNA4 ISA, 9.4.1.4. */
    const Val size = OP3(mad_u64, OP2(max_u32, stride_of(l, descriptor), constant(1)), records, NOTHING);

    /* Selection may turn the generic load into a vector one, which draws its bounds and alignment differently. */
    if (inst_is_generic(l->inst)) {
        const Val is_outside = OP2(xor, fits(l, offset, constant(bytes), records), constant(1));
        const Val is_misaligned = OP2(and, OP2(or, offset, word_of(descriptor, 0)), constant(unit - 1));
        undefined_if(l, OP2(or, is_outside, is_misaligned), EXCUSE_scalar_buffer_range);
        const Val layout = layout_of(l, (Buffer){descriptor});
        stop_if(l, OP2(lshr, layout, constant(LAYOUT_ELEMENT_LOG)), STEP_STAND_IN,
                "a generic scalar load from a swizzled buffer");
    }
    for (u32 i = 0; i < words_for(value.bits); i++) {
        const Val at = whole_units(l, OP2(add, offset, constant(i * 4ULL)), unit),
                  inside = fits(l, at, constant(unit), size);
        const Address address = {MEMORY_GLOBAL, OP2(add_u64, base, choose(l, inside, at, NOTHING)), .is_scalar = true,
                                 .is_bounded = true};
        value.words[i] = low(choose(l, inside, word_of(load_from(l, address, unit), 0), NOTHING));
    }
    return value;
}
