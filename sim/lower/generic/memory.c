/* Generic loads, stores, atomics and block moves. */
#include "sim/lower/generic/memory.h"

#include "isa/relatives.h"
#include "sim/lower/build/emit.h"
#include "sim/lower/build/freedoms.h"
#include "sim/lower/build/masks.h"
#include "sim/lower/build/registers.h"
#include "sim/lower/build/wide.h"
#include "sim/lower/float/mode.h"
#include "sim/lower/generic/pointers.h"
#include "sim/lower/lowerings.h"
#include "sim/lower/memory/access.h"
#include "sim/lower/memory/transpose.h"

static const MemoryOperand *memory_operand(Lower *l)
{
    static const MemoryOperand unknown = {.align = 1};
    return l->inst->memory ? l->inst->memory : &unknown;
}

Address address_at(Lower *l, u32 index)
{
    static const MemorySpace spaces[] = {
        [SPACE_FLAT] = MEMORY_FLAT, [SPACE_GLOBAL] = MEMORY_GLOBAL,   [SPACE_REGION] = MEMORY_GDS,
        [SPACE_LDS] = MEMORY_LDS,   [SPACE_CONSTANT] = MEMORY_GLOBAL, [SPACE_PRIVATE] = MEMORY_PRIVATE,
    };
    const Llt type = type_of(l, operand_at(l, index));
    const Val pointer = narrow(source_at(l, index));

    if (type.bits > 64 || type.count)
        unsupported(l, "%s through a buffer pointer", l->inst->opcode->name);
    return (Address){type.space < COUNT(spaces) ? spaces[type.space] : MEMORY_GLOBAL,
                     .address = type.space == SPACE_CONSTANT32 ? pair(pointer, constant(l->function->high_address_bits))
                                                               : pointer,
                     .align = memory_operand(l)->align};
}

/* Between a vector in memory and one in registers whose elements differ in size. */
static Wide resized_elements(Lower *l, Wide value, u32 count, u32 bits, Extension extension)
{
    const u32 from = value.bits / count, to = bits / count;

    if (from == to)
        return value;
    const Wide result = wide_zero(l, bits);
    for (u32 i = 0; i < count; i++)
        wide_place(l, result, wide_resize(l, wide_slice(l, value, i * from, from), to, extension), i * to);
    return result;
}

static u32 memory_bits(Lower *l, Llt type)
{
    return memory_operand(l)->bits ? memory_operand(l)->bits : llt_bits(type);
}

static u32 elements_in_memory(Lower *l, Llt type)
{
    return memory_bits(l, type) % llt_elements(type) ? 1 : llt_elements(type);
}

void lower_generic_load(Lower *l, const Inst *inst)
{
    const Llt type = type_of(l, operand_at(l, 0));
    const u32 bits = memory_bits(l, type);
    const Extension extension = l->argument;
    Address address = address_at(l, 1);

    address.is_scalar = address.space == MEMORY_GLOBAL && !memory_operand(l)->order &&
                        !memory_operand(l)->is_volatile && !l->routine->has_calls;
    const Wide bytes = load_from(l, address, (bits + 7) / 8);
    Wide value = wide_slice(l, bytes, 0, bits);
    if (bits < llt_bits(type))
        value = resized_elements(l, value, elements_in_memory(l, type), llt_bits(type), extension);
    /* Only a store of the same odd size may have written it, and that clears the padding. */
    if (bits % 8)
        value =
            wide_poison_if(l, value, word_of(wide_slice(l, bytes, bits, bytes.bits - bits), 0), EXCUSE_load_padding);
    write_generic(l, inst->operands, value);
}

/* The sources are the pointer, and the word whose other half stays. */
void lower_load_into_half(Lower *l, const Inst *inst)
{
    const Operation *row = operation(l->argument);
    const Wide loaded = load_from(l, address_at(l, 1), row->bytes);
    const Val half = word_of(wide_resize(l, loaded, 16, row->access & SIGNED ? EXTEND_SIGN : EXTEND_ZERO), 0);

    (void)inst;
    set_result(l, 0, with_field(l, word_of(source_at(l, 2), 0), half, row->access & D16_HI ? 16 : 0, 16));
}

void lower_transposing_load(Lower *l, const Inst *inst)
{
    const Wide value = transposing_load(l, address_at(l, inst_first_source(inst)), l->argument);

    if (value.bits == llt_bits(type_of(l, operand_at(l, 0))))
        write_generic(l, inst->operands, value);
    else
        unsupported(l, "%s of this type", inst_name(inst));
}

void lower_generic_store(Lower *l, const Inst *inst)
{
    const Llt type = type_of(l, operand_at(l, 0));
    const u32 bits = memory_bits(l, type);

    (void)inst;
    store_to(l, address_at(l, 1), resized_elements(l, source_at(l, 0), elements_in_memory(l, type), bits, EXTEND_ANY),
             (bits + 7) / 8);
}

LaneId atomic_for_type(Lower *l, OperationId row, Llt type)
{
    const u32 bits = llt_bits(type);

    if (bits > 64 ||
        (type.count && row != OP_ATOMIC_SWAP && row != OP_ATOMIC_CMPSWAP && (row != OP_ATOMIC_ADD_F32 || bits != 32)))
        unsupported(l, "%s of this type", l->inst->opcode->name);
    if (row == OP_ATOMIC_ADD_F32 || row == OP_ATOMIC_FMIN || row == OP_ATOMIC_FMAX)
        return type.count ? LANE_pk_add_f16 : lane_for_size(float_family(atomic_lane(row)), MIN(bits, 64U));
    if (row == OP_ATOMIC_SMIN && bits < 32)
        return bits == 16 ? LANE_min_i16 : LANE_min_i8;
    if (row == OP_ATOMIC_SMAX && bits < 32)
        return bits == 16 ? LANE_max_i16 : LANE_max_i8;
    const OperationId wider = operation_widened(row);
    return atomic_lane(bits > 32 && wider != OP_UNKNOWN ? wider : row);
}

/* As in the loop that a float atomic is expanded to. */
static bool is_float_sum(const Lower *l, const Operand *operand)
{
    const Register *reg = register_of(l, operand);

    if (reg && reg->def && reg->def->count > 1 && (inst_is(reg->def, OP_G_BITCAST) || inst_is(reg->def, OP_COPY)))
        reg = register_of(l, &reg->def->operands[1]);
    return reg && reg->def && (inst_is(reg->def, OP_G_FADD) || inst_is(reg->def, OP_G_FSUB));
}

/* Some have no instruction, and their rows name the nearest one. */
static LaneId generic_atomic_lane(Lower *l, const Inst *inst, Llt type)
{
    const LaneId nearest = atomic_for_type(l, l->argument, type);

    if (inst_is(inst, OP_G_ATOMICRMW_FMINIMUM))
        return lane_for_size(float_family(LANE_minimum_f32), type.bits);
    if (inst_is(inst, OP_G_ATOMICRMW_FMAXIMUM))
        return lane_for_size(float_family(LANE_maximum_f32), type.bits);
    return inst_is(inst, OP_G_ATOMICRMW_NAND) ? LANE_nand_b64 : nearest;
}

void lower_generic_atomic(Lower *l, const Inst *inst)
{
    const Llt type = type_of(l, operand_at(l, 0));
    const u32 bits = MIN(llt_bits(type), 64U), first = inst_first_source(inst) + 1;
    const LaneId lane = generic_atomic_lane(l, inst, type);
    const Wide operand = source_at(l, first);
    Address address = address_at(l, first - 1);
    Val data = narrow(wide_slice(l, operand, 0, bits)), expected = narrow(wide_slice(l, operand, bits, bits));

    if (l->argument == OP_ATOMIC_CMPSWAP && !inst_is(inst, OP_G_AMDGPU_ATOMIC_CMPXCHG)) {
        expected = data;
        data = narrow(source_at(l, first + 1));
        address.combines_floats = is_float_sum(l, operand_at(l, first + 1));
    } else if (inst_is(inst, OP_G_ATOMICRMW_FSUB)) {
        data = OP2(xor_b64, data, constant(type.count ? PAIR_SIGNS : 1ULL << (bits - 1)));
    }
    /* It may become a test for scratch, which has no such atomics (SIISelLowering.cpp, flatInstrMayAccessPrivate). */
    if (address.space == MEMORY_FLAT)
        provide_apertures(l);
    const Val old = atomic_at(l, address, lane, (bits + 7) / 8, data, expected);
    set_result(l, 0, old);
    if (inst->results > 1)
        set_result(l, 1, COMPARE(u64, old, EQUAL, expected));
}

/* A copy's second memory operand describes its source. */
static MemoryOperand source_operand(const Inst *inst)
{
    const char *second = strstr(inst->trailer, "), (");
    return second ? read_memory_operand(second + 2) : (MemoryOperand){.align = 1};
}

static Val wraps(Lower *l, Address block, Val length)
{
    const Val end = OP2(add_u64, block.address, length);

    if (block.space > MEMORY_FLAT)
        return OP1(nonzero, high(end));
    if (block.space != MEMORY_FLAT)
        return COMPARE(u64, end, LESS, length);
    /* The space behind an aperture ends where that does. */
    const Val top = high(block.address);
    const Val is_in_aperture = OP2(or, COMPARE(u64, top, EQUAL, constant(APERTURE_SHARED)),
                                   COMPARE(u64, top, EQUAL, constant(APERTURE_PRIVATE)));
    return OP2(or, COMPARE(u64, end, LESS, length), OP2(and, is_in_aperture, COMPARE(u64, top, LESS, high(end))));
}

static BlockMove in_all_sizes(Access from, Access to, bool is_fill)
{
    static const u32 bytes[MOVE_SIZES] = {1, sizeof(u64), MAX_ACCESS_WORDS * sizeof(u32)};
    BlockMove move = {.is_fill = is_fill};

    from.align = to.align = 1;
    for (u32 size = 0; size < MOVE_SIZES; size++) {
        from.bytes = to.bytes = bytes[size];
        move.from[size] = from;
        move.to[size] = to;
    }
    return move;
}

void lower_block_move(Lower *l, const Inst *inst)
{
    const bool is_fill = inst_is(inst, OP_G_MEMSET);
    const Address to = address_at(l, 0),
                  from = is_fill ? (Address){.address = narrow(source_at(l, 1))} : address_at(l, 1);
    const Val operands[] = {to.address, from.address, narrow(source_at(l, 2))};
    const MemoryOperand source = source_operand(inst);
    const BlockMove move = in_all_sizes(
        (Access){.space = (u8)from.space,
                 .alias_tag = source.alias_tag,
                 .loads = true,
                 .is_invariant = source.space == SPACE_CONSTANT || source.space == SPACE_CONSTANT32},
        (Access){.space = (u8)to.space, .alias_tag = memory_operand(l)->alias_tag, .stores = true}, is_fill);
    u32 slots[3][2];

    const Val gap = OP2(sub_u64, to.address, from.address), apart = OP2(min_u64, gap, OP2(sub_u64, NOTHING, gap));
    undefined_if(l, OP2(and, to.address, constant(to.align - 1)), EXCUSE_misaligned_access);
    undefined_if(l, OP2(and, from.address, constant(is_fill ? 0 : MAX(source.align, 1U) - 1)),
                 EXCUSE_misaligned_access);
    /* The translator cuts a length down to the narrower pointer. */
    const Register *length = register_of(l, operand_at(l, 2));
    if (length && length->def_count == 1 && inst_is(length->def, OP_G_TRUNC) && length->def->count > 1)
        undefined_if(l, word_of(read_generic(l, &length->def->operands[1]), 1), EXCUSE_wrapping_access);
    undefined_if(l, OP2(or, wraps(l, to, operands[2]), is_fill ? NOTHING : wraps(l, from, operands[2])),
                 EXCUSE_wrapping_access);
    if (!is_fill && !inst_is(inst, OP_G_MEMMOVE) && MAX(to.space, MEMORY_FLAT) == MAX(from.space, MEMORY_FLAT))
        undefined_if(l, OP2(and, COMPARE(u64, apart, LESS, operands[2]), any_set(l, apart)), EXCUSE_overlapping_copy);
    for (u32 i = 0; i < 3; i++) {
        slots[i][0] = row_slot(l, low(operands[i]));
        slots[i][1] = row_slot(l, high(operands[i]));
    }
    Step *step = emit_step(l, STEP_BLOCK_MOVE);
    memcpy(step->src, slots, sizeof slots);
    step->mask = l->exec;
    step->move = arena_copy(&l->program->steps.arena, &move, sizeof move);
    l->program->has_stores = l->program->has_block_moves = true;
}
