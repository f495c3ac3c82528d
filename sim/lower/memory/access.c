#include "sim/lower/memory/access.h"

#include "isa/mir/addressing.h"
#include "sim/lower/build/emit.h"
#include "sim/lower/build/freedoms.h"
#include "sim/lower/build/masks.h"
#include "sim/lower/build/registers.h"
#include "sim/lower/build/wide.h"
#include "sim/lower/float/mode.h"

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
    /* AMDGPU.td, FeatureLdsMisalignedBug. */
    if (row->family == FAMILY_DS && bytes > 4 && target_has(l->target, HAS_GFX10_1_ONLY) && !l->target.cu_mode)
        return round_up_to_power(bytes);
    if (allows_any)
        return 0;
    return row->family == FAMILY_DS ? round_up_to_power(bytes) : MIN(bytes, 4U);
}

static bool loads_for_nothing(const Lower *l)
{
    const Operand *result = l->inst->results ? l->inst->operands : NULL;
    const Register *reg = result ? register_of(l, result) : NULL;

    if (!result)
        return !inst_loads_into_lds(l->inst);
    return result->flags & IS_DEAD || (reg && !reg->is_read);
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
    access->other_tag = memory->other_tag;
    access->is_invariant = memory->is_invariant || memory->space == SPACE_CONSTANT || memory->space == SPACE_CONSTANT32;
    access->is_synchronised = memory->order;
    access->is_volatile = memory->is_volatile;
    access->order = memory->is_for_one_thread ? memory->order & ORDER_ATOMIC : memory->order;
    access->is_dereferenceable = memory->is_dereferenceable;
    access->reads_runtime_table = memory->is_dereferenceable && sets_up_scratch(l, memory);
    l->program->has_ordered_accesses |= memory->order || memory->is_volatile;
    l->program->has_dereferenceable_loads |= memory->is_dereferenceable;
}

/* llc makes both operands of a load into LDS from one, so what they say of size and place may be about either access.
 */
static const MemoryOperand *memory_operand_of(Lower *l)
{
    const MemoryOperand *memory = l->inst->memory;

    if (!memory || !inst_loads_into_lds(l->inst))
        return memory;
    const MemoryOperand shared = {
        .align = 1, .alias_tag = memory->alias_tag, .other_tag = memory->other_tag, .is_volatile = memory->is_volatile};
    return arena_copy(l->arena, &shared, sizeof shared);
}

static u32 slot_for(Lower *l, Address address, Val word)
{
    return address.is_scalar ? scalar_slot(l, word) : row_slot(l, word);
}

static Access *new_access(Lower *l, Address address, u32 bytes, u32 done)
{
    const MemoryOperand *memory = memory_operand_of(l);
    const bool is_first_part = done == 0;
    const bool is_null = is_constant(address.address) && !constant_value(address.address);
    Access *access = NEW(&l->program->steps.arena, Access, 1);

    /* Whichever of the two is the same in all lanes serves as the base. */
    if (is_row(address.base) || (!is_row(address.address) && is_constant(address.base))) {
        const Val sum = address.space <= MEMORY_FLAT ? OP2(add_u64, address.address, address.base)
                                                     : OP2(add, address.base, address.address);
        address.base = is_row(sum) ? NOTHING : sum;
        address.address = is_row(sum) ? sum : NOTHING;
    }
    *access = (Access){
        .base = {scalar_slot(l, low(address.base)), scalar_slot(l, high(address.base))},
        .address = {slot_for(l, address, low(address.address)), slot_for(l, address, high(address.address))},
        .offset = address.offset + done,
        .bytes = bytes,
        .align = is_first_part ? MAX(address.align, 1U) : 1,
        .needed_align = needed_align(l, address, bytes),
        .space = (u8)address.space,
        .is_bounded = address.is_bounded,
        .is_unused = loads_for_nothing(l),
    };
    if (memory)
        describe_access(l, access, memory);
    if (memory && is_first_part && !address.is_bounded && memory->bits == bytes * 8)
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

Val whole_units(Lower *l, Val word, u32 unit)
{
    return unit == 4 ? OP1(whole_words, word) : OP2(and, low(word), constant(~(unit - 1)));
}

Wide load_from(Lower *l, Address address, u32 bytes)
{
    const Wide value = wide_zero(l, bytes * 8);

    address.is_scalar &= !is_row(address.base) && !is_row(address.address);
    for (u32 done = 0; done < bytes; done += MAX_ACCESS_WORDS * 4) {
        Access *access = new_access(l, address, MIN(bytes - done, MAX_ACCESS_WORDS * 4U), done);
        access->loads = true;
        for (u32 i = 0; i * 4 < access->bytes; i++) {
            const Val word = new_temp(l, address.is_scalar ? SCALAR : ROW);
            value.words[done / 4 + i] = word;
            access->result[i] = word.at[0];
        }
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
            access->data[i] = slot_for(l, address, word_of(data, done / 4 + i));
        emit_access(l, address, access);
    }
}

void store_lanes_to_lds(Lower *l, Val start, i64 offset, Wide data, Extension extension)
{
    const u32 bytes = words_for(data.bits) * 4;
    const Address address = {MEMORY_LDS, OP2(and, start, constant(low_bits(lds_address_bits(l->target)))),
                             OP2(shl, lane_ids(l), constant((u32)__builtin_ctz(lds_lane_stride(bytes)))), offset,
                             .align = 4};

    store_to(l, address, wide_resize(l, data, bytes * 8, extension), bytes);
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
    if (l->routine->writes_mode || (l->function->mode >> field & DENORM_KEEPS_BOTH) != DENORM_KEEPS_BOTH)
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
        old[i] = new_temp(l, ROW);
        access->result[i] = old[i].at[0];
    }
    emit_access(l, address, access);
    return pair(old[0], old[1]);
}

/* One lane moves the counter by the number of active lanes, and all see its old value. */
Val append_counter(Lower *l, Val address, bool consumes)
{
    const Val exec = exec_mask(l), lowest = OP2(and_b64, exec, OP2(sub_u64, NOTHING, exec));
    const Address at = {MEMORY_LDS, .base = address, .mask = mask_slot(l, lowest)};

    return first_lane(l, low(atomic_at(l, at, consumes ? LANE_sub : LANE_add, 4, OP1(count_ones_b64, exec), NOTHING)));
}
