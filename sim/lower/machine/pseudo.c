/* Copies, register tuples, spills, indexed registers and the compiler's other pseudos. */
#include "isa/mir/query.h"
#include "sim/lower/operations.h"

void lower_nothing(Lower *l, const Inst *inst) { (void)l, (void)inst; }

/* SelectionDAG keeps a truth value as a lane mask, even on its way to SCC and back. */
static bool is_dag_truth_value(const Lower *l, const Operand *operand)
{
    const VirtualReg *vreg = operand->kind == OPERAND_VIRTUAL ? &l->function->vregs.at[operand->index] : NULL;
    return vreg && vreg->class.files == FILE_SGPR && !vreg->type.bits && !l->function->legalized &&
           !l->function->selected && operand_bits(l->function, operand) == l->target.lanes;
}

static bool is_untyped_scalar(const Lower *l, const Operand *operand)
{
    return operand_files(l->function, operand) == FILE_SGPR && !operand_covers(operand, UNIT_SCC) &&
           (operand->kind == OPERAND_PHYSICAL || !l->function->vregs.at[operand->index].type.bits);
}

static void copy_to_scc(Lower *l, const Operand *from)
{
    const Register *reg = register_of(l, from);

    if (reg && (reg->is_mask || (is_dag_truth_value(l, from) && !reg->is_row)))
        write_unit(l, UNIT_SCC, any_set(l, mask_op(l, LANE_and, read_mask(l, from), exec_mask(l))));
    else
        write_unit(l, UNIT_SCC, any_set(l, narrow(read_generic(l, from))));
}

/* The lanes need not agree on an undefined value: that of any one is as good as another's. */
static void copy_undefined_to_scalar(Lower *l, const Operand *to, const Operand *from)
{
    const Wide value = read_generic(l, from), first = wide_zero(l, value.bits);

    for (u32 i = 0; i < words_for(value.bits); i++)
        first.words[i] = first_lane(l, value.words[i]);
    write_bits(l, to, first);
}

void copy_register(Lower *l, const Operand *to, const Operand *from)
{
    const Register *target = register_of(l, to), *source = register_of(l, from);
    const bool to_truth = target && (target->is_mask || target->is_lane_bool),
               from_truth = source && (source->is_mask || source->is_lane_bool);

    if (source && source->is_mask && target && !to_truth && l->function->vregs.at[to->index].type.bits == 1 &&
        operand_files(l->function, to))
        stop_wave(l, STEP_UNSELECTABLE)->text = "a copy of a lane mask to an s1 of another bank";
    if (operand_covers(to, UNIT_SCC))
        copy_to_scc(l, from);
    else if (operand_covers(from, UNIT_SCC) && is_dag_truth_value(l, to))
        write_value(l, to, choose(l, read_unit(l, UNIT_SCC), constant(~0ULL), NOTHING));
    else if ((to_truth && (is_untyped_scalar(l, from) || (source && source->is_mask))) ||
             (from_truth && is_untyped_scalar(l, to)))
        write_mask(l, to, read_mask(l, from));
    else if (to_truth && target->is_lane_bool)
        write_value(l, to, OP1(nonzero, narrow(read_generic(l, from))));
    else if (source && source->def_count == 1 && inst_is(source->def, OP_G_IMPLICIT_DEF) &&
             to->kind == OPERAND_PHYSICAL && to->phys.unit < SGPR_COUNT)
        copy_undefined_to_scalar(l, to, from);
    else if (operand_covers(from, UNIT_SCC))
        write_generic(l, to, read_generic(l, from));
    else
        write_generic(l, to, wide_resize(l, read_generic(l, from), llt_bits(type_of(l, to)), EXTEND_ANY));
}

void lower_copy(Lower *l, const Inst *inst)
{
    (void)inst;
    copy_register(l, operand_at(l, 0), operand_at(l, 1));
}

void lower_move(Lower *l, const Inst *inst)
{
    const Wide value = read_bits(l, operand_at(l, 1));

    if (inst_is_generic(inst))
        write_generic(l, operand_at(l, 0), value);
    else
        write_bits(l, operand_at(l, 0), value);
}

static SubReg subreg_at(Lower *l, u32 index)
{
    SubReg sub = {0};

    if (!operand_subreg_index(operand_at(l, index), &sub))
        unsupported(l, "%s with an unknown sub-register index", l->inst->opcode->name);
    return sub;
}

static void place_piece(Lower *l, Wide whole, u32 operand)
{
    const SubReg sub = subreg_at(l, operand + 1);
    wide_place(l, whole, wide_resize(l, read_bits(l, operand_at(l, operand)), sub.bits, EXTEND_ANY), sub.offset);
}

void lower_reg_sequence(Lower *l, const Inst *inst)
{
    const Wide whole = wide_undef(l, operand_bits(l->function, operand_at(l, 0)));

    for (u32 i = 1; i < inst->explicit_count; i += 2)
        place_piece(l, whole, i);
    write_bits(l, operand_at(l, 0), whole);
}

void lower_insert_subreg(Lower *l, const Inst *inst)
{
    const u32 bits = operand_bits(l->function, operand_at(l, 0));
    const Wide whole =
        inst_is(inst, OP_SUBREG_TO_REG) ? wide_undef(l, bits) : wide_slice(l, read_bits(l, operand_at(l, 1)), 0, bits);

    place_piece(l, whole, 2);
    write_bits(l, operand_at(l, 0), whole);
}

void lower_extract_subreg(Lower *l, const Inst *inst)
{
    const SubReg sub = subreg_at(l, 2);
    write_bits(l, inst->operands, wide_slice(l, read_bits(l, operand_at(l, 1)), sub.offset, sub.bits));
}

/* Empty assembly leaves each output as the input tied to it, or undefined. */
void lower_inline_assembly(Lower *l, const Inst *inst)
{
    const Operand *text = operand_at(l, 0);

    if (text->kind != OPERAND_SYMBOL || text->symbol[strspn(text->symbol, " \t\n")]) {
        unsupported(l, "inline assembly");
        return;
    }
    EACH_OPERAND(operand, inst)
        if (operand->kind == OPERAND_VIRTUAL && operand->flags & IS_DEF)
            write_bits(l, operand, wide_undef(l, operand_bits(l->function, operand)));
    commit_writes(l);
    EACH_OPERAND(operand, inst)
        if (operand->tied_to && operand->tied_to <= inst->count && operand_is_register(operand))
            write_bits(l, &inst->operands[operand->tied_to - 1], read_bits(l, operand));
}

void lower_send_message(Lower *l, const Inst *inst)
{
    enum { RELEASE_VGPRS = 3 };

    if (immediate_at(l, 0) != RELEASE_VGPRS || !target_has(l->target, HAS_GFX11))
        unsupported(l, "%s", inst->opcode->name);
}

static Val value_of(Lower *l, u32 index) { return narrow(read_bits(l, operand_at(l, index))); }

void lower_init_m0(Lower *l, const Inst *inst)
{
    (void)inst;
    write_unit(l, UNIT_M0, low(value_of(l, 0)));
}

void lower_init_exec(Lower *l, const Inst *inst) { write_exec(l, value_of(l, inst->explicit_count - 1)); }

void lower_add64(Lower *l, const Inst *inst)
{
    const Val a = value_of(l, 1), b = value_of(l, 2);
    write_value(l, inst->operands, strstr(inst->opcode->name, "SUB") ? OP2(sub_u64, a, b) : OP2(add_u64, a, b));
}

void lower_scalar_carry(Lower *l, const Inst *inst)
{
    const bool subtracts = strstr(inst->opcode->name, "SUB");
    const Val a = value_of(l, 2), b = value_of(l, 3),
              incoming = inst->explicit_count > 4 ? read_lane_bits(l, operand_at(l, 4)) : NOTHING;
    const Val carry = emit(l, subtracts ? LANE_sub_borrow : LANE_add_carry, a, b, incoming, 0);

    write_value(l, operand_at(l, 0), emit(l, subtracts ? LANE_sub3 : LANE_add3, a, b, incoming, 0));
    write_mask(l, operand_at(l, 1), mask_of_lanes(l, carry));
}

void lower_select64(Lower *l, const Inst *inst)
{
    const Val condition = read_lane_bits(l, operand_at(l, 3));
    write_value(l, inst->operands, choose(l, condition, value_of(l, 2), value_of(l, 1)));
}

void lower_swap(Lower *l, const Inst *inst)
{
    const Wide first = read_bits(l, operand_at(l, 2)), second = read_bits(l, operand_at(l, 3));

    write_bits(l, inst->operands, first);
    write_bits(l, operand_at(l, 1), second);
}

void lower_rounded_truncation(Lower *l, const Inst *inst)
{
    const bool has_modifiers = inst->opcode->form & FORM_E64, is_half = inst_is(inst, OP_FPTRUNC_ROUND_F16_F32_PSEUDO);
    const Val value = with_sign_modifiers(l, value_of(l, 1U + has_modifiers), is_half ? 32 : 64,
                                          has_modifiers ? immediate_at(l, 1) : 0);

    set_rounding(l, constant(immediate_at(l, inst->explicit_count - 1)), 0);
    const Val result = is_half ? OP1(f16_from_f32, value) : OP1(f32_from_f64, value);
    set_rounding(l, NOTHING, 0);
    write_bits(l, operand_at(l, 0), wide(l, result, is_half ? 16 : 32));
}

void lower_get_pc(Lower *l, const Inst *inst)
{
    (void)inst;
    write_value(l, operand_at(l, 0), constant((u64)REGION_CODE << 32));
}

void lower_static_lds_size(Lower *l, const Inst *inst)
{
    (void)inst;
    write_value(l, operand_at(l, 0), constant(l->layout->static_lds_size));
}

void lower_scalar_spill(Lower *l, const Inst *inst)
{
    const Operand *reg = operand_at(l, 0), *slot = operand_at(l, 1);
    const Wide value = inst->results ? wide_zero(l, operand_bits(l->function, reg)) : read_bits(l, reg);

    if (slot->kind != OPERAND_FRAME || value.bits > 1024) {
        unsupported(l, "%s with no stack object", inst->opcode->name);
        return;
    }
    u32 **slots = &l->routine->spill_slots[slot->index];
    *slots = *slots ? *slots : NEW(&l->scratch, u32, 32);
    for (u32 i = 0; i < words_for(value.bits); i++) {
        if (!(*slots)[i]) {
            (*slots)[i] = new_slots(l, SCALAR, 1);
            PUSH(l->arena, l->program->undefined_places, {(*slots)[i], false});
            PUSH(&l->scratch, l->routine->places, {(*slots)[i], false});
        }
        if (inst->results)
            value.words[i] = scalar_at((*slots)[i]);
        else
            queue_write(l, scalar_at((*slots)[i]), value.words[i]);
    }
    if (inst->results)
        write_bits(l, reg, value);
}

void lower_vector_spill(Lower *l, const Inst *inst)
{
    const Operand *reg = operand_at(l, 0);
    const u32 bytes = operand_bits(l->function, reg) / 8;
    const Address address = {MEMORY_PRIVATE, .base = low(value_of(l, 1)), .offset = (i32)immediate_at(l, 3),
                             .align = 1};

    l->exec = inst->opcode->traits & CROSS_LANE ? SLOT_ALL : l->exec;
    if (inst->results)
        write_bits(l, reg, load_from(l, address, bytes));
    else
        store_to(l, address, read_bits(l, reg), bytes);
}

Wide indexed_element(Lower *l, Wide vector, u32 bits, Val index)
{
    const u32 count = bits ? vector.bits / bits : 0;
    Wide result = wide_undef(l, bits);

    if (is_constant(index))
        return constant_value(index) < count ? wide_slice(l, vector, index.at[0] * bits, bits) : result;
    for (u32 i = 0; i < count; i++) {
        const Val is_chosen = COMPARE(u32, index, EQUAL, constant(i));
        result = wide_select(l, is_chosen, wide_slice(l, vector, i * bits, bits), result);
    }
    return result;
}

Wide with_indexed_element(Lower *l, Wide vector, Wide element, Val index)
{
    const u32 count = element.bits ? vector.bits / element.bits : 0;
    const Wide result = wide_slice(l, vector, 0, vector.bits);

    for (u32 i = 0; i < count; i++) {
        const Val is_chosen = COMPARE(u32, index, EQUAL, constant(i));
        if (!is_constant(is_chosen) || is_chosen.at[0])
            wide_place(l, result,
                       wide_select(l, is_chosen, element, wide_slice(l, vector, i * element.bits, element.bits)),
                       i * element.bits);
    }
    return result;
}

/* Whether an access of `bits` at this word leaves the tuple, or splits one of its pairs. */
static Val strays(Lower *l, Val word, Wide tuple, u32 bits)
{
    const u32 last = words_for(tuple.bits) - MIN(words_for(bits), words_for(tuple.bits));
    return OP2(or, COMPARE(u32, word, GREATER, constant(last)), OP2(and, word, constant(bits / 64)));
}

static Wide read_tuple(Lower *l, Wide tuple, u32 first, Val index, u32 bits)
{
    const Val word = OP2(add, index, constant(first));
    const Wide element = indexed_element(l, tuple, bits, OP2(lshr, word, constant(bits / 64)));

    return wide_undefined_if(l, element, strays(l, word, tuple, bits), EXCUSE_read_outside_tuple);
}

static Wide written_tuple(Lower *l, Wide tuple, u32 first, Val index, Wide element)
{
    const Val word = OP2(add, index, constant(first));

    undefined_if(l, strays(l, word, tuple, element.bits), EXCUSE_write_outside_tuple);
    return with_indexed_element(l, tuple, element, OP2(lshr, word, constant(element.bits / 64)));
}

static Val relative_index(Lower *l, const Inst *inst)
{
    const Val m0 = read_unit(l, UNIT_M0);
    return strstr(inst->opcode->name, "indirect") ? bit_field(l, m0, 0, 8, false) : m0;
}

/* The implicit operand that holds the whole tuple, and the word of it that `part` names. */
static const Operand *enclosing_tuple(Lower *l, const Inst *inst, const Operand *part, u32 *first)
{
    for (const Operand *operand = inst->operands + inst->explicit_count; operand < inst->operands + inst->count;
         operand++) {
        const bool is_virtual = part->kind == OPERAND_VIRTUAL;
        if (operand->kind != part->kind || operand->flags & IS_DEF ||
            !(is_virtual ? operand->index == part->index : phys_covers(operand->phys, part->phys.unit)))
            continue;
        *first = is_virtual ? (u32)(part->sub.offset - operand->sub.offset) / 32
                            : (u32)(part->phys.unit - operand->phys.unit);
        return operand;
    }
    unsupported(l, "%s with no tuple to index", inst->opcode->name);
    return part;
}

void lower_relative_read(Lower *l, const Inst *inst)
{
    const u32 bits = inst->opcode->operands[0].class.bits;
    u32 first = 0;
    const Wide tuple = read_bits(l, enclosing_tuple(l, inst, operand_at(l, 1), &first));

    write_bits(l, operand_at(l, 0), read_tuple(l, tuple, first, relative_index(l, inst), bits));
}

void lower_relative_write(Lower *l, const Inst *inst)
{
    const u32 bits = inst->opcode->operands[0].class.bits;
    u32 first = 0;
    const Operand *whole = enclosing_tuple(l, inst, operand_at(l, 0), &first);
    const Wide tuple = read_bits(l, whole);

    write_bits(l, whole, written_tuple(l, tuple, first, relative_index(l, inst), wide(l, value_of(l, 1), bits)));
}

void lower_index_mode(Lower *l, const Inst *inst)
{
    l->index_mode = inst_is(inst, OP_S_SET_GPR_IDX_ON);
    if (l->index_mode)
        write_unit(l, UNIT_M0,
                   with_field(l, with_field(l, read_unit(l, UNIT_M0), value_of(l, 0), 0, 8),
                              constant(immediate_at(l, 1)), 12, 4));
}

void lower_indexed_read(Lower *l, const Inst *inst)
{
    const Wide tuple = read_bits(l, operand_at(l, 1));
    const u32 first = inst_is(inst, OP_SI_INDIRECT_SRC) ? immediate_at(l, 3) : subreg_at(l, 3).offset / 32U;

    write_bits(l, operand_at(l, 0), read_tuple(l, tuple, first, value_of(l, 2), 32));
}

void lower_indexed_write(Lower *l, const Inst *inst)
{
    const bool is_unexpanded = inst_is(inst, OP_SI_INDIRECT_DST),
               names_index = inst_is(inst, OP_V_INDIRECT_REG_WRITE_GPR_IDX_B32);
    const u32 bits = inst_is(inst, OP_S_INDIRECT_REG_WRITE_MOVREL_B64) ? 64 : 32;
    const u32 first = is_unexpanded ? immediate_at(l, 3) : subreg_at(l, 3U + names_index).offset / 32U;
    const Val index = is_unexpanded ? value_of(l, 2) : names_index ? value_of(l, 3) : read_unit(l, UNIT_M0);
    const Wide tuple = read_bits(l, operand_at(l, 1)), element = wide(l, value_of(l, is_unexpanded ? 4 : 2), bits);

    write_bits(l, operand_at(l, 0), written_tuple(l, tuple, first, index, element));
}
