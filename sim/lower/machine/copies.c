#include "sim/lower/machine/copies.h"

#include "isa/mir/query.h"
#include "sim/lower/build/emit.h"
#include "sim/lower/build/masks.h"
#include "sim/lower/build/registers.h"
#include "sim/lower/build/wide.h"
#include "sim/lower/lowerings.h"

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

SubReg subreg_at(Lower *l, u32 index)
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
