/* Memory steps, and the machine instructions that address memory directly: global, flat, scratch, LDS and scalar. */
#include "isa/mir/query.h"
#include "sim/lower/lower.h"

LaneId atomic_lane(OperationId id)
{
    static const u16 lanes[OP_UNKNOWN] = {
#define VMEM(name, bytes, feature, access, lane) [OP_##name] = LANE_##lane,
#define DS VMEM
#define SMEM VMEM
#include "isa/memory.def"
#undef VMEM
#undef DS
#undef SMEM
    };
    return lanes[id];
}

static u32 power_above(u32 bytes) { return bytes > 1 ? 1U << (32 - __builtin_clz(bytes - 1)) : 1; }

/* A generic access needs none, since selection may split it. */
static u32 needed_align(const Lower *l, Address address, u32 bytes)
{
    const Operation *row = l->inst->opcode->row;
    const bool is_gfx9 = target_has(l->target, HAS_GFX9);
    const bool allows_any = (l->layout->allows_misalignment && (address.space <= MEMORY_FLAT || is_gfx9)) ||
                            (address.space == MEMORY_PRIVATE && is_gfx9);

    if ((row->family != FAMILY_VMEM && row->family != FAMILY_DS) || address.is_bounded)
        return 0;
    if ((row->access & ATOMIC) == ATOMIC)
        return bytes;
    if (allows_any)
        return 0;
    return row->family == FAMILY_DS ? power_above(bytes) : MIN(bytes, 4U);
}

static bool loads_for_nothing(const Lower *l)
{
    const Operand *result = l->inst->results ? l->inst->operands : NULL;
    const Register *reg = result ? register_of(l, result) : NULL;

    return !result || result->flags & IS_DEAD || (reg && !reg->is_read);
}

/* The prologue of a PAL or Mesa shader loads its scratch descriptor from the runtime's table. */
static bool sets_up_scratch(const Lower *l, const MemoryOperand *memory)
{
    return l->function->is_entry && l->routine->frame_is_lowered && memory->is_invariant && !l->block->index &&
           l->inst->opcode->row->family == FAMILY_SMEM;
}

static void describe_access(Lower *l, Access *access, const MemoryOperand *memory)
{
    access->alias_tag = memory->alias_tag;
    access->is_invariant = memory->is_invariant || memory->space == SPACE_CONSTANT || memory->space == SPACE_CONSTANT32;
    access->is_synchronised = memory->order;
    access->is_volatile = memory->is_volatile;
    access->order = memory->is_for_one_thread ? memory->order & ORDER_ATOMIC : memory->order;
    access->is_dereferenceable = memory->is_dereferenceable;
    access->reads_runtime_table = memory->is_dereferenceable && sets_up_scratch(l, memory);
    l->program->has_ordered_accesses |= memory->order || memory->is_volatile;
    l->program->has_dereferenceable_loads |= memory->is_dereferenceable;
}

static Access *new_access(Lower *l, Address address, u32 bytes, u32 done)
{
    const MemoryOperand *memory = l->inst->memory;
    u32 (*const slot_of)(Lower *, Val) = address.is_scalar ? scalar_slot : row_slot;
    const bool is_held_to_alignment = !done;
    const bool is_null = is_constant(address.address) && !constant_value(address.address);
    Access *access = NEW(l->arena, Access, 1);

    /* Whichever of the two is the same in all lanes serves as the base. */
    if (is_row(address.base) || (!is_row(address.address) && is_constant(address.base))) {
        const Val sum = address.space <= MEMORY_FLAT ? OP2(add_u64, address.address, address.base)
                                                     : OP2(add, address.base, address.address);
        address.base = is_row(sum) ? NOTHING : sum;
        address.address = is_row(sum) ? sum : NOTHING;
    }
    *access = (Access){
        .base = {scalar_slot(l, low(address.base)), scalar_slot(l, high(address.base))},
        .address = {slot_of(l, low(address.address)), slot_of(l, high(address.address))},
        .offset = address.offset + done,
        .bytes = bytes,
        .align = is_held_to_alignment ? MAX(address.align, 1U) : 1,
        .needed_align = needed_align(l, address, bytes),
        .space = (u8)address.space,
        .is_bounded = address.is_bounded,
        .is_unused = loads_for_nothing(l),
    };
    if (memory)
        describe_access(l, access, memory);
    if (memory && is_held_to_alignment && !address.is_bounded && memory->bits == bytes * 8)
        access->promised_align = memory->align;
    if (inst_is_generic(l->inst) && address.space == MEMORY_FLAT && is_null)
        access->alias_tag = ALIAS_TAG_OF_NULL;
    return access;
}

static void emit_access(Lower *l, Address address, const Access *access)
{
    Step *step = emit_step(l, STEP_MEMORY);

    step->access = access;
    step->mask = address.mask ? address.mask : l->exec;
    step->is_scalar = address.is_scalar;
    l->program->has_stores |= access->stores;
    l->program->has_global_atomics |= access->atomic && access->space <= MEMORY_FLAT;
}

Wide load_from(Lower *l, Address address, u32 bytes)
{
    const Wide value = wide_zero(l, bytes * 8);

    address.is_scalar &= !is_row(address.base) && !is_row(address.address);
    for (u32 done = 0; done < bytes; done += MAX_ACCESS_WORDS * 4) {
        Access *access = new_access(l, address, MIN(bytes - done, MAX_ACCESS_WORDS * 4U), done);
        access->loads = true;
        for (u32 i = 0; i * 4 < access->bytes; i++)
            access->result[i] = (value.words[done / 4 + i] = new_temp(l, address.is_scalar ? SCALAR : ROW)).at[0];
        emit_access(l, address, access);
    }
    return with_promised_range(l, value);
}

void store_to(Lower *l, Address address, Wide data, u32 bytes)
{
    for (u32 done = 0; done < bytes; done += MAX_ACCESS_WORDS * 4) {
        Access *access = new_access(l, address, MIN(bytes - done, MAX_ACCESS_WORDS * 4U), done);
        access->stores = true;
        for (u32 i = 0; i * 4 < access->bytes; i++)
            access->data[i] = (address.is_scalar ? scalar_slot : row_slot)(l, word_of(data, done / 4 + i));
        emit_access(l, address, access);
    }
}

/* An f32 sum in LDS follows MODE, and one in memory flushes before gfx940. No other does (SIISelLowering.cpp,
 * shouldExpandAtomicRMWInIR). */
static void set_machine_flushing(Lower *l, Access *access)
{
    if (access->atomic != LANE_add_f32)
        return;
    const bool is_in_lds = access->space == MEMORY_LDS || access->space == MEMORY_GDS;
    access->flushes = is_in_lds || !target_has(l->target, HAS_ATOMIC_F32_DENORMALS);
    if (is_in_lds)
        access->denormal_mode = scalar_slot(l, bit_field(l, mode_bits(l), MODE_DENORM_F32, 2, false));
}

/* LLVM picks a flushing instruction only where the IR allows it, and has done so by the time that code is legal. */
static bool generic_atomic_may_flush(const Lower *l, const Access *access)
{
    const LaneType type = lane_of(access->atomic)->result;
    const IrSymbol *ir = l->function->ir;
    const u32 field = lane_type_bits(type) == 32 ? MODE_DENORM_F32 : MODE_DENORM_F64;

    if (!lane_type_is_float(type))
        return false;
    if (l->routine->writes_mode || (l->function->mode >> field & KEEPS_BOTH) != KEEPS_BOTH)
        return true;
    if (access->atomic != LANE_add_f32 || access->space == MEMORY_LDS ||
        target_has(l->target, HAS_ATOMIC_F32_DENORMALS))
        return false;
    return l->function->legalized || access->is_bounded ||
           (ir && (ir->has_flushing_atomics || ir_attribute_is_true(ir, "amdgpu-unsafe-fp-atomics")));
}

Val atomic_at(Lower *l, Address address, LaneId lane, u32 bytes, Val data, Val second)
{
    const u32 words = words_for(bytes * 8);
    Access *access = new_access(l, address, bytes, 0);
    Val old[2] = {NOTHING, NOTHING};

    access->loads = access->stores = true;
    access->is_synchronised = !address.is_unordered;
    access->atomic = (u16)lane;
    access->combines_floats =
        address.combines_floats || lane_of(lane)->result == LANE_PAIR || lane_type_is_float(lane_of(lane)->result);
    l->program->has_ordered_accesses = true;
    if (inst_is_generic(l->inst))
        access->may_flush = generic_atomic_may_flush(l, access);
    else
        set_machine_flushing(l, access);
    for (u32 i = 0; i < words; i++) {
        access->data[i] = row_slot(l, i ? high(data) : low(data));
        access->data[words + i] = row_slot(l, i ? high(second) : low(second));
        access->result[i] = (old[i] = new_temp(l, ROW)).at[0];
    }
    emit_access(l, address, access);
    return pair(old[0], old[1]);
}

/* The hardware does not care, so only the alignment that merging accesses can rely on is demanded of a trial. */
static u32 declared_align(const Inst *inst)
{
    return inst->memory ? MIN(MIN(inst->memory->align, 4U), inst->opcode->row->bytes) : 1;
}

static Val role_value(Lower *l, Role role)
{
    const Operand *operand = inst_operand(l->inst, role);
    return operand
               ? (operand->kind == OPERAND_IMMEDIATE ? constant((u32)operand->value) : narrow(read_bits(l, operand)))
               : NOTHING;
}

static Wide stored_data(Lower *l, Role role)
{
    const Wide data = read_bits(l, operand_for(l, role));
    return l->inst->opcode->row->access & D16_HI ? wide_slice(l, data, 16, 16) : data;
}

static void write_loaded(Lower *l, const Inst *inst, Wide value)
{
    const u16 access = inst->opcode->row->access;
    const Extension extension = access & SIGNED ? EXTEND_SIGN : EXTEND_ZERO;

    if (inst_operand(inst, ROLE_DST_IN)) {
        const Val half = word_of(wide_resize(l, value, 16, extension), 0);
        /* With ECC the whole register is written (CDNA4 ISA, 9.1.6). */
        const Val kept = l->target.sram_ecc ? NOTHING : role_value(l, ROLE_DST_IN);
        write_value(l, inst->operands, with_field(l, kept, half, access & D16_HI ? 16 : 0, 16));
    } else if (inst->opcode->results) {
        write_bits(l, operand_at(l, 0), wide_resize(l, value, round_up(value.bits, 32), extension));
    }
}

static bool addresses_scratch(const Lower *l, const Inst *inst)
{
    const Operand *descriptor = inst_operand(inst, ROLE_RSRC), *address = inst_operand(inst, ROLE_VADDR);

    if ((address && address->kind == OPERAND_FRAME) || (inst->memory && inst->memory->space == SPACE_PRIVATE))
        return true;
    if (!descriptor || descriptor->kind != OPERAND_PHYSICAL || inst->opcode->form & (FORM_IDXEN | FORM_ADDR64) ||
        inst->opcode->segment == SEGMENT_TBUFFER)
        return false;
    return descriptor->phys.unit == UNIT_PRIVATE_RSRC || phys_equal(descriptor->phys, l->function->scratch_rsrc) ||
           phys_equal(descriptor->phys, l->layout->other_scratch_descriptor);
}

static Buffer buffer_of(Lower *l, const Inst *inst)
{
    const u32 form = inst->opcode->form;
    const Operand *address = inst_operand(inst, ROLE_VADDR);
    const Val vaddr = role_value(l, ROLE_VADDR),
              offset = form & FORM_OFFEN ? (form & FORM_IDXEN ? high(vaddr) : low(vaddr)) : NOTHING;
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

    if (row->access & LOADS)
        write_bits(l, operand_at(l, 0), formatted_load(l, buffer_of(l, inst), format, components, bits));
    else
        formatted_store(l, buffer_of(l, inst), format, stored_data(l, ROLE_DATA0), components, bits);
}

void lower_vmem(Lower *l, const Inst *inst)
{
    static const MemorySpace spaces[] = {
        [SEGMENT_GLOBAL] = MEMORY_GLOBAL, [SEGMENT_FLAT] = MEMORY_FLAT, [SEGMENT_SCRATCH] = MEMORY_PRIVATE};
    const Opcode *opcode = inst->opcode;
    const u32 bytes = opcode->row->bytes;
    const bool is_buffer = opcode->segment >= SEGMENT_BUFFER;
    const u32 offset_bits = target_has(l->target, HAS_GFX10) && !target_has(l->target, HAS_GFX11) ? 12 : 13;
    Address address = {.align = declared_align(inst),
                       .offset = sign_extend(inst_field(inst, ROLE_OFFSET0), offset_bits)};

    operand_for(l, ROLE_OFFSET0);
    if (opcode->row->access & FORMATTED) {
        lower_formatted(l, inst);
        return;
    }
    const Buffer buffer = is_buffer ? buffer_of(l, inst) : (Buffer){0};
    if (!is_buffer) {
        address.space = spaces[opcode->segment];
        address.base = role_value(l, ROLE_SADDR);
        address.address = role_value(l, ROLE_VADDR);
    }
    if (opcode->segment == SEGMENT_SCRATCH)
        check_scratch_address(l, low(address.base), low(address.address), address.offset);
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
    const u32 scale = count == 1 ? 1 : row->access & STRIDE64 ? row->bytes * 64U : row->bytes;
    const Wide loaded = wide_zero(l, bits * count);
    Address address = {inst_field(inst, ROLE_GDS) ? MEMORY_GDS : MEMORY_LDS, .address = low(role_value(l, ROLE_VADDR)),
                       .align = declared_align(inst)};

    operand_for(l, ROLE_GDS);
    if (row->access & BY_LANE) {
        address.base = OP1(zext16, read_unit(l, UNIT_M0));
        address.address = OP2(shl, lane_ids(l), constant(2));
    }
    for (u32 i = 0; i < count; i++) {
        address.offset = (i64)(inst_field(inst, ROLE_OFFSET0 + i) & (count == 1 ? 0xffff : 0xff)) * scale;
        check_lds_limit(l, address);
        if (!(row->access & STORES)) {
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

/* One lane moves the counter by the number of active lanes, and all see its old value. */
Val append_counter(Lower *l, Val address, bool consumes)
{
    const Val exec = exec_mask(l), lowest = OP2(and_b64, exec, OP2(sub_u64, NOTHING, exec));
    const Address at = {MEMORY_LDS, .base = address, .mask = mask_slot(l, lowest)};

    return first_lane(l, low(atomic_at(l, at, consumes ? LANE_sub : LANE_add, 4, OP1(count_ones_b64, exec), NOTHING)));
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
    /* Each part of the address loses its last two bits (RDNA4 ISA, 8.1.1). */
    const i64 offset = (i32)(inst_field(inst, ROLE_OFFSET0) & ~3U);
    const Val scalar_offset = OP1(whole_words, uniform(l, low(role_value(l, ROLE_SOFFSET))));

    if (row->access & THROUGH_DESCRIPTOR) {
        if (row->access & STORES)
            unsupported(l, "%s", inst->opcode->name);
        write_bits(l, operand_at(l, 0),
                   scalar_buffer_load(l, read_bits(l, operand_for(l, ROLE_RSRC)),
                                      OP2(add, scalar_offset, constant((u32)offset)), row->bytes));
        return;
    }
    const Val base = role_value(l, ROLE_SADDR);
    const Address address = {MEMORY_GLOBAL,
                             .base = OP2(add_u64, pair(OP1(whole_words, base), high(base)), scalar_offset),
                             .offset = offset, .align = declared_align(inst), .is_scalar = true};
    if (offset < 0)
        fault_if(l, COMPARE(u32, scalar_offset, LESS, constant((u32)-offset)), FAULT_negative_scalar_offset);
    if (row->access & STORES)
        store_to(l, address, stored_data(l, ROLE_DATA0), row->bytes);
    else
        write_bits(l, operand_at(l, 0), load_from(l, address, row->bytes));
}
