#include "sim/lower/build/registers.h"

#include "isa/mir/print.h"
#include "isa/mir/query.h"
#include "sim/lower/build/emit.h"
#include "sim/lower/build/freedoms.h"
#include "sim/lower/build/masks.h"
#include "sim/lower/build/recycling.h"
#include "sim/lower/build/symbols.h"
#include "sim/lower/build/wide.h"

const Operand *missing_operand(Lower *l)
{
    static const Operand none = {.kind = OPERAND_NO_REGISTER};
    unsupported(l, "%s with these operands", l->inst->opcode->name);
    return &none;
}

const Operand *operand_at(Lower *l, u32 index)
{
    return index < l->inst->explicit_count ? &l->inst->operands[index] : missing_operand(l);
}

const Operand *operand_for(Lower *l, Role role)
{
    const Operand *operand = inst_operand(l->inst, role);
    return operand ? operand : missing_operand(l);
}

u32 immediate_at(Lower *l, u32 index)
{
    const Operand *operand = operand_at(l, index);
    const Val value = operand->kind == OPERAND_VIRTUAL ? narrow(read_bits(l, operand)) : constant((u64)operand->value);

    if (!is_constant(value) || operand->kind == OPERAND_PHYSICAL || operand->kind == OPERAND_OTHER)
        missing_operand(l);
    return value.at[0];
}

Register *register_of(const Lower *l, const Operand *operand)
{
    return operand->kind == OPERAND_VIRTUAL ? &l->routine->registers[operand->index] : NULL;
}

static u32 real_unit(const Lower *l, u32 unit)
{
    if (unit == UNIT_SP)
        return l->program->stack_unit;
    return unit == UNIT_SRC_SCC ? UNIT_SCC : unit;
}

/* Two scalar registers that can hold a lane mask get two slots in a row, which compiled steps need. */
static u32 new_scalar_unit(Lower *l, u32 unit)
{
    const u32 partner = l->program->units[unit ^ 1].slot;

    return (partner ? partner - (unit ^ 1) % 2 : new_slots(l, SCALAR, 2)) + unit % 2;
}

Place unit_place(Lower *l, u32 unit)
{
    Place *place = &l->program->units[real_unit(l, unit)];
    const bool is_row = unit >= UNIT_VGPR;

    if (!place->slot)
        *place = (Place){is_row ? new_slots(l, ROW, 1) : new_scalar_unit(l, real_unit(l, unit)), is_row};
    return *place;
}

/* The first mention of a unit decides whether anything can see its value at entry. */
static Val mention_unit(Lower *l, u32 unit, bool overwrites)
{
    const Routine *routine = l->routine;
    const Place place = unit_place(l, unit);
    const bool must_restore = routine->frame_is_lowered && !routine->function->is_entry;

    unit = real_unit(l, unit);
    if (!bit_test(l->seen_units, unit) &&
        !(overwrites && l->in_prefix && !must_restore && (!place.is_row || !routine->lanes_vary)))
        PUSH(l->arena, l->program->inputs, {place, unit});
    bit_set(l->seen_units, unit);
    return value_at(place);
}

Val read_unit(Lower *l, u32 unit)
{
    /* Each aperture is a 64-bit base and a limit. */
    static const u32 apertures[] = {0, APERTURE_SHARED,  ~0U, APERTURE_SHARED,
                                    0, APERTURE_PRIVATE, ~0U, APERTURE_PRIVATE};

    if (phys_covers(phys_reg(UNIT_NULL, 64), unit))
        return NOTHING;
    if (unit - UNIT_SHARED_BASE < COUNT(apertures)) {
        l->program->uses_apertures = true;
        return constant(apertures[unit - UNIT_SHARED_BASE]);
    }
    if (unit == UNIT_VCCZ || unit == UNIT_EXECZ) {
        const Operand vcc = vcc_operand(l);
        return OP2(xor, any_set(l, unit == UNIT_VCCZ ? read_mask(l, &vcc) : exec_mask(l)), constant(1));
    }
    if (unit_is_unmodelled(unit))
        unsupported(l, "%s reading %s", l->inst->opcode->name, phys_text(l->arena, phys_reg(unit, 32)));
    if (phys_covers(phys_reg(UNIT_EXEC, 64), unit))
        return scalar_at(l->exec + unit - UNIT_EXEC);
    return real_unit(l, unit) == UNIT_SCC && l->scc_is_row ? (Val){{l->scc_row}, {ROW}} : mention_unit(l, unit, false);
}

void write_unit(Lower *l, u32 unit, Val word)
{
    if (phys_covers(phys_reg(UNIT_NULL, 64), unit))
        return;
    if (unit == UNIT_SCC)
        l->scc_is_row = word.shape[0] == ROW;
    if (unit == UNIT_SCC && l->scc_is_row) {
        if (!l->scc_row)
            l->scc_row = new_slots(l, ROW, 1);
        queue_write(l, (Val){{l->scc_row}, {ROW}}, word);
        word = first_lane(l, word);
    }
    bit_set(l->program->written_units, real_unit(l, unit));
    queue_write(l, mention_unit(l, unit, true), word);
}

static u32 local_slot(Lower *l, Shape shape)
{
    Indexes *unused = &l->free_slots[shape];
    return unused->count ? unused->at[--unused->count] : new_slots(l, shape, 1);
}

static Val register_word(Lower *l, Register *reg, u32 index)
{
    const Shape shape = reg->is_row ? ROW : SCALAR;

    if (!reg->slots) {
        reg->first_block = reg->incoming ? reg->first_block : l->block->index;
        reg->slots = NEW(&l->scratch, u32, reg->words);
        for (u32 word = 0; word < reg->words; word++) {
            reg->slots[word] = reg->is_local ? local_slot(l, shape) : new_lasting_slot(l, shape);
            if (!reg->is_local)
                PUSH(&l->scratch, l->routine->places, {reg->slots[word], reg->is_row});
        }
    }
    return (Val){{reg->slots[index]}, {shape}};
}

/* It keeps their numbers, since the PHIs of a loop's header are fed at its end. */
static void release_lasting(Lower *l, Register *reg)
{
    if (!reg->is_row || reg->is_spent || reg->is_read_late)
        return;
    reg->is_spent = true;
    give_up_rows(l, reg->slots, reg->words, reg->first_block);
    if (reg->incoming)
        give_up_rows(l, reg->incoming, reg->is_lane_bool ? 1 : reg->words, reg->first_block);
}

void release_registers(Lower *l, const Inst *inst)
{
    EACH_OPERAND(operand, inst) {
        Register *reg = register_of(l, operand);
        if (!reg || !reg->slots || reg->last_use != l->program->sources.count - l->routine->first_serial)
            continue;
        if (!reg->is_local) {
            release_lasting(l, reg);
            continue;
        }
        for (u32 word = reg->words; word--;)
            PUSH(&l->scratch, l->free_slots[reg->is_row ? ROW : SCALAR], reg->slots[word]);
        reg->slots = NULL;
    }
}

static Wide typed_constant(Lower *l, const Operand *operand, u32 bits)
{
    const Wide value = wide(l, constant((u64)operand->value), bits);
    const char *digits = bits > 64 && operand->text ? strchr(operand->text, ' ') : NULL;
    u32 *words = digits ? NEW(&l->scratch, u32, words_for(bits)) : NULL;

    if (!digits || !ir_read_integer(&digits, words, words_for(bits)))
        return value;
    for (u32 i = 0; i < words_for(bits); i++)
        value.words[i] = constant(words[i] & low_bits(bits - i * 32));
    return value;
}

static bool is_generic_constant(const Register *reg)
{
    return reg->def_count == 1 && !reg->is_mask && reg->def->count > 1 &&
           (inst_is(reg->def, OP_G_CONSTANT) || inst_is(reg->def, OP_G_FCONSTANT));
}

static u32 stored_bits(const Lower *l, u32 index)
{
    const VirtualReg *vreg = &l->function->vregs.at[index];
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a routine has its registers */
    return l->routine->registers[index].is_mask ? l->target.lanes : vreg_bits(l->function, vreg);
}

static Wide read_virtual(Lower *l, const Operand *operand)
{
    Register *reg = register_of(l, operand);
    const u32 bits = stored_bits(l, operand->index);
    Wide whole = wide_zero(l, bits);

    if (is_generic_constant(reg))
        whole = typed_constant(l, &reg->def->operands[1], bits);
    else
        for (u32 i = 0; i < reg->words; i++)
            whole.words[i] = register_word(l, reg, i);
    return operand->sub.bits ? wide_slice(l, whole, operand->sub.offset, operand->sub.bits) : whole;
}

static Wide read_physical(Lower *l, PhysReg reg)
{
    const Wide whole = wide_zero(l, round_up(reg.bits, 32));

    for (u32 i = 0; i < words_for(reg.bits); i++)
        whole.words[i] = read_unit(l, reg.unit + i);
    return reg.bits == 16 ? wide_slice(l, whole, reg.offset, 16) : whole;
}

static Val frame_address(Lower *l, u32 object)
{
    const Routine *routine = l->routine;
    const Val base = l->function->stack.at[object].is_fixed ? routine->entry_stack : routine->frame;

    /* The step is there even for a constant, so that trace_origins can see where the address came from. */
    return emit(l, LANE_frame_address, base, constant((u32)routine->object_offsets[object]), NOTHING, object);
}

Wide read_bits(Lower *l, const Operand *operand)
{
    switch (operand->kind) {
    case OPERAND_VIRTUAL:
        if (operand->flags & IS_UNDEF && !(operand->flags & IS_DEF))
            return wide_undef(l, operand->sub.bits ? operand->sub.bits : stored_bits(l, operand->index));
        return read_virtual(l, operand);
    case OPERAND_PHYSICAL:
        /* Allocation is free to put any value in such a register. */
        if ((operand->flags & (IS_UNDEF | IS_DEF)) == IS_UNDEF && l->function->vregs.count)
            return wide_undefined_if(l, read_physical(l, operand->phys), constant(1), EXCUSE_undef_operand);
        return read_physical(l, operand->phys);
    case OPERAND_FRAME:
        return wide(l, frame_address(l, operand->index), 32);
    case OPERAND_SYMBOL:
        return wide(l, symbol_value(l, operand), 64);
    case OPERAND_OTHER:
        /* The offset of a long branch means nothing here: its successor says where it goes. */
        if (!strstr(operand->text, "<mcsymbol"))
            unsupported(l, "%s with the operand %s", l->inst->opcode->name, operand->text);
        return wide_zero(l, 64);
    default:
        return wide(l, constant((u64)operand->value), 64);
    }
}

Wide read_old(Lower *l, const Operand *result)
{
    const Register *reg = register_of(l, result);

    /* The first value of a virtual register owes nothing to what was there. */
    if (reg && (reg->def_count == 1 || result->flags & IS_UNDEF))
        return wide_undef(l, operand_bits(l->function, result));
    return read_bits(l, result);
}

void write_bits(Lower *l, const Operand *operand, Wide value)
{
    Register *reg = register_of(l, operand);
    const u32 offset = reg ? operand->sub.offset : operand->phys.offset;
    const u32 bits = reg && !operand->sub.bits ? stored_bits(l, operand->index) : operand_bits(l->function, operand);

    if (!operand_is_register(operand) || (reg && is_generic_constant(reg)))
        return;
    value = wide_resize(l, value, bits, EXTEND_ANY);
    for (u32 at = offset, count; at < offset + bits; at += count) {
        if (reg && at / 32 >= reg->words)
            return;
        count = MIN(offset + bits - at, 32 - at % 32);
        Val word = word_of(wide_slice(l, value, at - offset, count), 0);
        if (count < 32 && (!reg || operand->sub.bits)) {
            const Val old = reg ? register_word(l, reg, at / 32) : read_unit(l, operand->phys.unit);
            word = with_field(l, pending_value(l, old), word, at % 32, count);
        }
        if (reg)
            queue_write(l, register_word(l, reg, at / 32), word);
        else
            write_unit(l, operand->phys.unit + at / 32, word);
    }
}

Val read_as(Lower *l, const Operand *operand, ValueType type)
{
    if (operand->kind != OPERAND_IMMEDIATE)
        return narrow(read_bits(l, operand));
    const bool extends = type == T_V2F32 && operand->value < 0 && operand->value >= LEAST_INLINE_INTEGER;
    return constant(extends ? (u64)operand->value : constant_as_encoded(operand->value, type));
}

void write_value(Lower *l, const Operand *operand, Val value) { write_bits(l, operand, wide(l, value, 64)); }

static bool holds_truth_values(const Lower *l, const Operand *operand)
{
    const Register *reg = register_of(l, operand);
    return reg && !reg->is_mask && (reg->is_lane_bool || llt_bits(l->function->vregs.at[operand->index].type) == 1);
}

Val read_mask(Lower *l, const Operand *operand)
{
    const Val value = narrow(read_bits(l, operand));
    return holds_truth_values(l, operand) ? mask_of_lanes(l, low(value))
                                          : uniform(l, l->target.lanes == 64 ? value : low(value));
}

Val read_lane_bits(Lower *l, const Operand *operand)
{
    const Val value = narrow(read_bits(l, operand));
    return holds_truth_values(l, operand) ? OP2(and, value, constant(1)) : lanes_of_mask_value(l, value);
}

void write_mask(Lower *l, const Operand *operand, Val mask)
{
    Operand sized = *operand;

    if (operand->kind == OPERAND_PHYSICAL)
        sized.phys.bits = MIN(operand->phys.bits, l->target.lanes);
    write_value(l, &sized, holds_truth_values(l, operand) ? lanes_of_mask_value(l, mask) : mask);
}

Operand vcc_operand(const Lower *l) { return physical(phys_reg(UNIT_VCC, l->target.lanes), 0); }

Llt type_of(const Lower *l, const Operand *operand)
{
    const Llt type =
        operand->kind == OPERAND_VIRTUAL && !operand->sub.bits ? l->function->vregs.at[operand->index].type : (Llt){0};
    return type.bits ? type : (Llt){.bits = operand_is_register(operand) ? operand_bits(l->function, operand) : 64};
}

Wide read_generic(Lower *l, const Operand *operand)
{
    const Register *reg = register_of(l, operand);

    if (reg && reg->is_mask)
        return (Wide){arena_copy(&l->values, (const Val[]){read_lane_bits(l, operand)}, sizeof(Val)), 1};
    return wide_resize(l, read_bits(l, operand), llt_bits(type_of(l, operand)), EXTEND_ZERO);
}

void write_generic(Lower *l, const Operand *operand, Wide value)
{
    const Register *reg = register_of(l, operand);

    value = wide_resize(l, value, llt_bits(type_of(l, operand)), EXTEND_ZERO);
    if (!reg || !reg->is_mask) {
        write_bits(l, operand, value);
        return;
    }
    /* Lanes that have left a loop keep the bit that they left with. */
    const Val kept = mask_op(l, LANE_andn2, narrow(read_bits(l, operand)), exec_mask(l));
    write_value(l, operand, mask_op(l, LANE_or, kept, mask_of_lanes(l, word_of(value, 0))));
}

Val launch_value(Lower *l, Argument argument)
{
    LaunchValue *value = &l->program->launch_values[argument];
    const bool is_row = argument_is_item_id(argument);
    const bool is_pair = argument == ARG_KERNARG_PTR || launch_argument(argument)->reg.bits == 64;

    if (!value->is_used) {
        value->is_used = true;
        value->place[0] = (Place){new_slots(l, is_row ? ROW : SCALAR, 1), is_row};
        if (is_pair)
            value->place[1] = (Place){new_slots(l, SCALAR, 1), false};
    }
    return pair(value_at(value->place[0]), is_pair ? value_at(value->place[1]) : NOTHING);
}
