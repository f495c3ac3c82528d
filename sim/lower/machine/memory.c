/* The machine instructions that address memory: global, flat, scratch, buffer, LDS and scalar. */
#include "isa/mir/addressing.h"
#include "sim/lower/build/emit.h"
#include "sim/lower/build/masks.h"
#include "sim/lower/build/registers.h"
#include "sim/lower/build/wide.h"
#include "sim/lower/lowerings.h"
#include "sim/lower/memory/access.h"
#include "sim/lower/memory/buffer.h"
#include "sim/lower/memory/formats.h"
#include "sim/lower/memory/scratch.h"
#include "sim/lower/memory/transpose.h"

/* The hardware does not care, so only the alignment that merging accesses can rely on is demanded of a trial. */
static u32 declared_align(const Inst *inst)
{
    return inst->memory ? MIN(MIN(inst->memory->align, 4U), inst->opcode->row->bytes) : 1;
}

static Val role_value(Lower *l, Role role)
{
    const Operand *operand = inst_operand(l->inst, role);

    if (!operand)
        return NOTHING;
    return operand->kind == OPERAND_IMMEDIATE ? constant((u32)operand->value) : narrow(read_bits(l, operand));
}

static Wide stored_data(Lower *l, Role role)
{
    const Wide data = read_bits(l, operand_for(l, role));
    return l->inst->opcode->row->access & D16_HI ? wide_slice(l, data, 16, 16) : data;
}

/* Every page is resident here, so the status word keeps what it held. A virtual result holds nothing until
 * finalize-isel ties a zero to it, so without that operand it stands for the zero. */
static Wide with_status(Lower *l, const Inst *inst, Wide value)
{
    const Operand *result = operand_at(l, 0), *before = result->kind == OPERAND_PHYSICAL ? result : NULL;
    const u32 status = round_up(value.bits, 32);
    const Wide whole = wide_undef(l, status + 32);

    EACH_OPERAND(operand, inst)
        if (!before && operand->flags & IS_IMPLICIT && operand->kind == OPERAND_VIRTUAL && operand_reads(operand))
            before = operand;
    wide_place(l, whole, value, 0);
    wide_place(l, whole, before ? wide_slice(l, read_bits(l, before), status, 32) : wide_zero(l, 32), status);
    return whole;
}

static void write_result(Lower *l, const Inst *inst, Wide value)
{
    write_bits(l, operand_at(l, 0), inst->opcode->form & FORM_STATUS ? with_status(l, inst, value) : value);
}

static void write_loaded(Lower *l, const Inst *inst, Wide value)
{
    const u16 access = inst->opcode->row->access;
    const Extension extension = access & SIGNED ? EXTEND_SIGN : EXTEND_ZERO;

    if (inst->opcode->form & FORM_TO_LDS) {
        store_lanes_to_lds(l, read_unit(l, UNIT_M0), inst_vmem_offset(inst, l->target), value, extension);
    } else if (inst_operand(inst, ROLE_DST_IN)) {
        const Val half = word_of(wide_resize(l, value, 16, extension), 0);
        /* With ECC the whole register is written (CDNA4 ISA, 9.1.6). */
        const Val kept = l->target.sram_ecc ? NOTHING : role_value(l, ROLE_DST_IN);
        write_result(l, inst, wide(l, with_field(l, kept, half, access & D16_HI ? 16 : 0, 16), 32));
    } else if (inst->opcode->results) {
        write_result(l, inst, wide_resize(l, value, round_up(value.bits, 32), extension));
    }
}

static bool addresses_scratch(const Lower *l, const Inst *inst)
{
    const Operand *descriptor = inst_operand(inst, ROLE_RSRC), *address = inst_operand(inst, ROLE_VADDR);

    if (inst->opcode->row->access & FORMATTED)
        return false;
    if ((address && address->kind == OPERAND_FRAME) || (inst->memory && inst->memory->space == SPACE_PRIVATE))
        return true;
    if (!descriptor || descriptor->kind != OPERAND_PHYSICAL || inst->opcode->form & (FORM_IDXEN | FORM_ADDR64))
        return false;
    return descriptor->phys.unit == UNIT_PRIVATE_RSRC || phys_equal(descriptor->phys, l->function->scratch_rsrc) ||
           phys_equal(descriptor->phys, l->layout->other_scratch_descriptor);
}

static Buffer buffer_of(Lower *l, const Inst *inst)
{
    const u32 form = inst->opcode->form;
    const Operand *address = inst_operand(inst, ROLE_VADDR);
    const Val vaddr = role_value(l, ROLE_VADDR), after_index = form & FORM_IDXEN ? high(vaddr) : low(vaddr);
    const Val offset = form & FORM_OFFEN ? after_index : NOTHING;
    Buffer buffer = {.index = form & FORM_IDXEN ? low(vaddr) : NOTHING,
                     .offset = OP2(add, offset, constant(inst_field(inst, ROLE_OFFSET0))),
                     .address64 = form & FORM_ADDR64 ? vaddr : NOTHING,
                     .is_indexed = form & FORM_IDXEN,
                     .is_unchecked = form & FORM_ADDR64,
                     .is_private = addresses_scratch(l, inst),
                     .is_swizzled = inst_field(inst, ROLE_SWIZZLED),
                     .align = declared_align(inst)};

    /* A frame index is a whole address: frame lowering overwrites the scalar offset. */
    if (!address || address->kind != OPERAND_FRAME)
        buffer.scalar_offset = low(role_value(l, ROLE_SOFFSET));
    if (!buffer.is_private) {
        buffer.descriptor = read_bits(l, operand_for(l, ROLE_RSRC));
        return buffer;
    }
    check_scratch_descriptor(l, inst_operand(inst, ROLE_RSRC));
    if (!target_has(l->target, HAS_GFX9))
        check_scratch_address(l, NOTHING, offset, inst_field(inst, ROLE_OFFSET0));
    return buffer;
}

static void lower_formatted(Lower *l, const Inst *inst)
{
    const Operation *row = inst->opcode->row;
    const u32 bits = row->access & D16 ? 16 : 32, components = row->bytes * 8U / bits;
    const u32 format = inst->opcode->segment == SEGMENT_TBUFFER ? inst_field(inst, ROLE_FORMAT) : FORMAT_OF_DESCRIPTOR;
    const Conversion conversion = {format, components, bits, inst->opcode->form & FORM_UNPACKED ? 32 : bits};

    /* Only gfx6 and gfx7 have this form, and what llc makes of it takes their descriptors. */
    if (inst->opcode->form & FORM_ADDR64)
        lower_unsupported(l, inst);
    else if (inst->opcode->form & FORM_TO_LDS)
        write_loaded(l, inst, formatted_load(l, buffer_of(l, inst), conversion));
    else if (row->access & LOADS)
        write_result(l, inst, formatted_load(l, buffer_of(l, inst), conversion));
    else
        formatted_store(l, buffer_of(l, inst), conversion, stored_data(l, ROLE_DATA0));
}

static void check_flat_offset(Lower *l, Address address)
{
    const Val aperture = high(address.address);

    if (address.offset && target_has(l->target, HAS_GFX10_1_ONLY))
        fault_if(l,
                 OP2(and, COMPARE(u32, aperture, LESS | GREATER, constant(APERTURE_SHARED)),
                     COMPARE(u32, aperture, LESS | GREATER, constant(APERTURE_PRIVATE))),
                 FAULT_flat_offset);
}

static Address flat_address(Lower *l, const Inst *inst)
{
    static const MemorySpace spaces[] = {
        [SEGMENT_GLOBAL] = MEMORY_GLOBAL, [SEGMENT_FLAT] = MEMORY_FLAT, [SEGMENT_SCRATCH] = MEMORY_PRIVATE};
    Address address = {spaces[inst->opcode->segment], role_value(l, ROLE_SADDR), role_value(l, ROLE_VADDR),
                       inst_vmem_offset(inst, l->target), declared_align(inst)};

    /* These have no form with a vector address that a divergent base could move to. */
    if (inst->opcode->row->access & BY_LANE) {
        address.base = uniform(l, address.base);
        address.address = OP2(shl, lane_ids(l), constant(2));
    }
    if (address.space == MEMORY_FLAT)
        check_flat_offset(l, address);
    if (address.space == MEMORY_PRIVATE) {
        check_scratch_address(l, low(address.base), low(address.address), address.offset);
        check_scratch_offset(l, inst_operand(inst, ROLE_SADDR), inst_operand(inst, ROLE_VADDR), address.offset);
    }
    return address;
}

/* A word that M0 leaves out stays as it is, in memory or in its register. */
static void move_block(Lower *l, const Inst *inst, Address address)
{
    const Operand *block = operand_for(l, inst->results ? ROLE_DST : ROLE_DATA0);
    const u32 bits = inst->opcode->row->bytes * 8U;
    const Wide before = inst->results && block->kind == OPERAND_VIRTUAL ? wide_undef(l, bits) : read_bits(l, block);
    const Wide after = wide_zero(l, bits);

    for (u32 i = 0; i < words_for(bits); i++) {
        const Val is_picked = bit_field(l, read_unit(l, UNIT_M0), i, 1, false);
        address.mask = mask_slot(l, mask_of_lanes(l, is_picked));
        if (inst->results)
            after.words[i] = low(choose(l, is_picked, word_of(load_from(l, address, 4), 0), word_of(before, i)));
        else
            store_to(l, address, wide(l, word_of(before, i), 32), 4);
        address.offset += 4;
    }
    if (inst->results)
        write_bits(l, block, after);
}

void lower_vmem(Lower *l, const Inst *inst)
{
    const Opcode *opcode = inst->opcode;
    const u32 bytes = opcode->row->bytes;
    const bool is_buffer = opcode_is_buffer(opcode);

    operand_for(l, ROLE_OFFSET0);
    if (opcode->row->access & FORMATTED) {
        lower_formatted(l, inst);
        return;
    }
    const Buffer buffer = is_buffer ? buffer_of(l, inst) : (Buffer){0};
    const Address address = is_buffer ? (Address){0} : flat_address(l, inst);
    if (opcode->row->access & PICKS_WORDS) {
        move_block(l, inst, address);
        return;
    }
    if (opcode->row->access & TRANSPOSES) {
        write_loaded(l, inst, transposing_load(l, address, opcode->id));
        return;
    }
    if (!(opcode->row->access & STORES)) {
        write_loaded(l, inst, is_buffer ? buffer_load(l, buffer, bytes) : load_from(l, address, bytes));
        return;
    }
    const Wide data = stored_data(l, ROLE_DATA0);
    if (opcode->row->access & LOADS) {
        const Val first = narrow(wide_slice(l, data, 0, bytes * 8)),
                  second = narrow(wide_slice(l, data, bytes * 8, bytes * 8));
        const LaneId lane = atomic_lane(opcode->id);
        write_loaded(l, inst,
                     wide(l,
                          is_buffer ? buffer_atomic(l, buffer, lane, bytes, first, second)
                                    : atomic_at(l, address, lane, bytes, first, second),
                          bytes * 8));
    } else if (is_buffer) {
        buffer_store(l, buffer, data, bytes);
    } else {
        store_to(l, address, data, bytes);
    }
}

static void check_lds_limit(Lower *l, Address address)
{
    if (target_has(l->target, HAS_GFX9) || address.space != MEMORY_LDS)
        return;
    const Val limit = read_unit(l, UNIT_M0), at = OP2(add, address.address, constant((u32)address.offset));
    fault_if(l, OP2(and, COMPARE(u32, at, EQUAL | GREATER, limit), COMPARE(u32, limit, LESS, constant(UINT32_MAX))),
             FAULT_lds_limit);
}

void lower_ds(Lower *l, const Inst *inst)
{
    const Operation *row = inst->opcode->row;
    const u32 count = row->access & TWO_ADDRESSES ? 2 : 1, bits = row->bytes * 8U;
    const Wide loaded = wide_zero(l, bits * count);
    Address address = {inst_field(inst, ROLE_GDS) ? MEMORY_GDS : MEMORY_LDS, .address = low(role_value(l, ROLE_VADDR)),
                       .align = declared_align(inst)};

    operand_for(l, ROLE_GDS);
    if (row->access & BY_LANE) {
        address.base = OP1(zext16, read_unit(l, UNIT_M0));
        address.address = OP2(shl, lane_ids(l), constant(2));
    }
    for (u32 i = 0; i < count; i++) {
        address.offset = inst_ds_offset(inst, i);
        check_lds_limit(l, address);
        if (row->access & TRANSPOSES) {
            wide_place(l, loaded, transposing_load(l, address, inst->opcode->id), 0);
        } else if (!(row->access & STORES)) {
            wide_place(l, loaded, load_from(l, address, row->bytes), i * bits);
        } else if (row->access & LOADS) {
            const bool swapped = row->access & COMPARE_FIRST;
            const Val data = role_value(l, ROLE_DATA0 + i + swapped),
                      second = row->access & TWO_VALUES ? role_value(l, ROLE_DATA1 - swapped) : NOTHING;
            wide_place(l, loaded,
                       wide(l, atomic_at(l, address, atomic_lane(inst->opcode->id), row->bytes, data, second), bits),
                       i * bits);
        } else {
            store_to(l, address, stored_data(l, ROLE_DATA0 + i), row->bytes);
        }
    }
    write_loaded(l, inst, loaded);
}

void lower_append(Lower *l, const Inst *inst)
{
    if (immediate_at(l, 2))
        unsupported(l, "%s in GDS", inst->opcode->name);
    write_value(l, inst->operands,
                append_counter(l, OP2(add, read_unit(l, UNIT_M0), constant((u16)immediate_at(l, 1))),
                               inst_is(inst, OP_DS_CONSUME)));
}

void lower_smem(Lower *l, const Inst *inst)
{
    const Operation *row = inst->opcode->row;
    const u32 unit = scalar_unit(row->bytes);
    const i64 offset = inst_smem_offset(inst, l->target) & -(i64)unit;
    const Val scalar_offset = whole_units(l, uniform(l, low(role_value(l, ROLE_SOFFSET))), unit);

    if (row->access & THROUGH_DESCRIPTOR) {
        if (row->access & STORES)
            unsupported(l, "%s", inst->opcode->name);
        write_loaded(l, inst,
                     scalar_buffer_load(l, read_bits(l, operand_for(l, ROLE_RSRC)),
                                        OP2(add, scalar_offset, constant((u32)offset)), row->bytes));
        return;
    }
    const Val base = role_value(l, ROLE_SADDR);
    const Address address = {MEMORY_GLOBAL,
                             .base = OP2(add_u64, pair(whole_units(l, base, unit), high(base)), scalar_offset),
                             .offset = offset, .align = declared_align(inst), .is_scalar = true};
    if (offset < 0)
        fault_if(l, COMPARE(u32, scalar_offset, LESS, constant((u32)-offset)), FAULT_negative_scalar_offset);
    if (row->access & STORES)
        store_to(l, address, stored_data(l, ROLE_DATA0), row->bytes);
    else
        write_loaded(l, inst, load_from(l, address, row->bytes));
}
