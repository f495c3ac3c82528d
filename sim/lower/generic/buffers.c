/* Generic accesses through a buffer descriptor, and loads into LDS. */
#include "sim/lower/build/emit.h"
#include "sim/lower/build/masks.h"
#include "sim/lower/build/registers.h"
#include "sim/lower/build/wide.h"
#include "sim/lower/generic/memory.h"
#include "sim/lower/lowerings.h"
#include "sim/lower/memory/formats.h"

static Val word_at(Lower *l, u32 index) { return word_of(source_at(l, index), 0); }

/* Every page is resident here, so the status that TFE adds is 0. Without it, the data fills the whole result. */
static void write_with_status(Lower *l, Wide data, Extension extension, bool has_status)
{
    const u32 bits = llt_bits(type_of(l, operand_at(l, 0)));

    write_generic(l, operand_at(l, 0),
                  wide_resize(l, wide_resize(l, data, has_status ? bits - 32 : bits, extension), bits, EXTEND_ZERO));
    if (l->inst->results > 1)
        set_result(l, 1, NOTHING);
}

/* The data operands start at `first`. */
static void access_buffer(Lower *l, Buffer buffer, OperationId id, u32 first, bool has_status)
{
    const Operation *row = operation(id);
    const Llt type = type_of(l, operand_at(l, row->access & STORES ? first : 0));
    const u32 bytes = row->bytes < 4 ? row->bytes : (llt_bits(type) + 7) / 8 - (has_status ? 4 : 0);

    if (!(row->access & STORES)) {
        write_with_status(l, buffer_load(l, buffer, bytes), row->access & SIGNED ? EXTEND_SIGN : EXTEND_ZERO,
                          has_status);
    } else if (row->access & LOADS) {
        const Val data = narrow(source_at(l, first)),
                  expected = row->access & TWO_VALUES ? narrow(source_at(l, first + 1)) : NOTHING;
        const Val old = buffer_atomic(l, buffer, atomic_for_type(l, id, type), MIN(bytes, 8U), data, expected);
        if (l->inst->results)
            set_result(l, 0, old);
    } else {
        buffer_store(l, buffer, source_at(l, first), bytes);
    }
}

/* Legal code may give each half a word, so `is_half` says what the type cannot. */
static void access_formatted(Lower *l, Buffer buffer, u32 format, bool is_half, bool has_status)
{
    const u32 data = l->inst->results ? 0 : inst_first_source(l->inst);
    const Llt type = type_of(l, operand_at(l, data));
    const u32 stride = MIN((u32)type.bits, 32U), components = llt_bits(type) / MAX(stride, 1U) - has_status;
    const Conversion conversion = {format, components, is_half ? 16 : stride, stride};

    if ((stride != 16 && stride != 32) || !components || components > 4)
        lower_unsupported(l, l->inst);
    else if (l->inst->results)
        write_with_status(l, formatted_load(l, buffer, conversion), EXTEND_ZERO, has_status);
    else
        formatted_store(l, buffer, conversion, source_at(l, data));
}

static u32 data_operands(OperationId id)
{
    return (u32)(operation(id)->access & STORES ? 1 : 0) + (operation(id)->access & TWO_VALUES ? 1 : 0);
}

/* After any data come the descriptor, the index, three offsets, any format, the cache policy, and whether the index
 * counts. */
static void access_legal_buffer(Lower *l, const Inst *inst, bool is_typed, bool has_status)
{
    const u32 at = inst->results + data_operands(l->argument), format = at + 5, policy = format + is_typed;
    const u16 access = operation(l->argument)->access;
    const Buffer buffer = {source_at(l, at),
                           word_at(l, at + 1),
                           OP2(add, word_at(l, at + 2), constant(immediate_at(l, at + 4))),
                           word_at(l, at + 3),
                           .is_indexed = immediate_at(l, policy + 1),
                           .is_swizzled = asks_for_swizzling(l, policy)};

    if (has_status && llt_bits(type_of(l, operand_at(l, 0))) < 64)
        unsupported(l, "%s of this type", inst_name(inst));
    else if (access & FORMATTED)
        access_formatted(l, buffer, is_typed ? immediate_at(l, format) : FORMAT_OF_DESCRIPTOR, access & D16,
                         has_status);
    else
        access_buffer(l, buffer, l->argument, inst->results, has_status);
}

void lower_generic_buffer(Lower *l, const Inst *inst) { access_legal_buffer(l, inst, false, false); }
void lower_typed_buffer(Lower *l, const Inst *inst) { access_legal_buffer(l, inst, true, false); }
void lower_buffer_and_status(Lower *l, const Inst *inst) { access_legal_buffer(l, inst, false, true); }

void lower_scalar_buffer_load(Lower *l, const Inst *inst)
{
    const u32 first = inst_first_source(inst), bytes = (llt_bits(type_of(l, operand_at(l, 0))) + 7) / 8;
    write_generic(l, inst->operands, scalar_buffer_load(l, source_at(l, first), word_at(l, first + 1), bytes));
}

void lower_narrow_scalar_load(Lower *l, const Inst *inst)
{
    const Operation *row = operation(l->argument);
    const Wide value = scalar_buffer_load(l, source_at(l, 1), word_at(l, 2), row->bytes);

    write_generic(l, inst->operands, wide_resize(l, value, 32, row->access & SIGNED ? EXTEND_SIGN : EXTEND_ZERO));
}

/* The LDS pointer at `index` is followed by the size. */
static u32 lds_load_bytes(Lower *l, u32 index)
{
    const u32 bytes = immediate_at(l, index + 1);

    if (bytes == 1 || bytes == 2 || bytes == 4 || bytes == 12 || bytes == 16)
        return bytes;
    unsupported(l, "%s of %u bytes", inst_name(l->inst), bytes);
    return 4;
}

/* The arguments are the source, the LDS pointer, the size, an offset for both, and the cache policy. */
void lower_load_to_lds(Lower *l, const Inst *inst)
{
    const u32 source = inst_first_source(inst), bytes = lds_load_bytes(l, source + 1);
    Address address = address_at(l, source);

    address.offset = (i32)immediate_at(l, source + 3);
    address.align = MIN(bytes, 4U);
    store_lanes_to_lds(l, uniform(l, word_at(l, source + 1)), address.offset, load_from(l, address, bytes),
                       EXTEND_ZERO);
}

/* The arguments are the descriptor, the LDS pointer, the size, any index, three offsets, and the cache policy. The last
 * offset counts in LDS too. */
static void load_buffer_to_lds(Lower *l, bool is_indexed)
{
    const u32 descriptor = inst_first_source(l->inst), pointer = descriptor + 1, index = pointer + 2;
    const u32 offsets = index + is_indexed, shared_offset = immediate_at(l, offsets + 2);
    const Buffer buffer = {source_at(l, descriptor),
                           is_indexed ? word_at(l, index) : NOTHING,
                           OP2(add, word_at(l, offsets), constant(shared_offset)),
                           word_at(l, offsets + 1),
                           .is_indexed = is_indexed,
                           .is_swizzled = asks_for_swizzling(l, offsets + 3)};
    const Wide data = buffer_load(l, buffer, lds_load_bytes(l, pointer));

    store_lanes_to_lds(l, uniform(l, word_at(l, pointer)), shared_offset, data, EXTEND_ZERO);
}

/* The arguments are any data, the descriptor, any index, two offsets, any format, and the cache policy. */
void lower_buffer_intrinsic(Lower *l, const Inst *inst)
{
    const Intrinsic *intrinsic = inst_intrinsic(inst);
    const bool is_indexed = intrinsic->form & BUFFER_INDEXED, is_typed = intrinsic->form & BUFFER_TYPED;
    const u32 data = inst_first_source(inst), descriptor = data + data_operands(intrinsic->operation);
    const u32 offsets = descriptor + 1 + is_indexed, format = offsets + 2, policy = format + is_typed;

    if (intrinsic->form & BUFFER_TO_LDS) {
        load_buffer_to_lds(l, is_indexed);
        return;
    }
    const Buffer buffer = {source_at(l, descriptor), is_indexed ? word_at(l, descriptor + 1) : NOTHING,
                           word_at(l, offsets),      word_at(l, offsets + 1),
                           .is_indexed = is_indexed, .is_swizzled = asks_for_swizzling(l, policy)};
    if (intrinsic->form & BUFFER_FORMATTED)
        access_formatted(l, buffer, is_typed ? immediate_at(l, format) : FORMAT_OF_DESCRIPTOR, false, false);
    else
        access_buffer(l, buffer, intrinsic->operation, data, false);
}
