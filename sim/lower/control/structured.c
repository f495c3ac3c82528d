#include "sim/lower/control/structured.h"

#include "sim/lower/analysis.h"
#include "sim/lower/build/emit.h"
#include "sim/lower/build/masks.h"
#include "sim/lower/build/registers.h"
#include "sim/lower/control/branches.h"
#include "sim/lower/control/phis.h"
#include "sim/lower/lowerings.h"

/* LLVM brings lanes back at the top of the block, wherever the pseudo stands, unless the mask is made in between. */
static bool restores_early(const Lower *l, const Inst *inst)
{
    const Operand *mask = restored_mask(inst);

    for (const Inst *earlier = inst->prev; earlier; earlier = earlier->prev)
        EACH_OPERAND(operand, earlier)
            if (!inst_is_phi(earlier) && operand_defines(operand) && operand->kind == mask->kind &&
                (mask->kind == OPERAND_VIRTUAL ? operand->index == mask->index
                                               : phys_overlap(operand->phys, mask->phys)))
                return false;
    return !l->unsupported;
}

static void restore_exec(Lower *l, const Inst *inst)
{
    if (inst->results)
        assign(l, l->routine->else_lanes, exec_mask(l));
    write_exec(l, mask_op(l, LANE_or, exec_mask(l), read_mask(l, restored_mask(inst))));
    commit_writes(l);
}

void restore_exec_early(Lower *l, const Block *block)
{
    if (!l->routine->lanes_vary)
        return;
    for (const Inst *inst = block->first; inst; inst = inst->next) {
        l->inst = inst;
        l->exec = SLOT_EXEC;
        if (restored_mask(inst) && restores_early(l, inst))
            restore_exec(l, inst);
    }
}

void lower_end_cf(Lower *l, const Inst *inst)
{
    if (!restored_mask(inst))
        missing_operand(l);
    else if (!restores_early(l, inst))
        restore_exec(l, inst);
}

/* Runs only `taken`, keeps the other active lanes in the result, and skips ahead if none is taken. */
static void split_lanes(Lower *l, Val taken)
{
    write_mask(l, operand_at(l, 0), mask_op(l, LANE_andn2, exec_mask(l), taken));
    write_exec(l, taken);
    feed_phis(l, true);
    jump(l, STEP_JUMP_IF_ZERO, exec_mask(l), block_label(l->routine, block_at(l, 2)));
}

static Val active_in(Lower *l, u32 operand)
{
    return mask_op(l, LANE_and, exec_mask(l), read_mask(l, operand_at(l, operand)));
}

static Val active_outside(Lower *l, Val mask) { return mask_op(l, LANE_andn2, exec_mask(l), mask); }

void lower_if(Lower *l, const Inst *inst)
{
    (void)inst;
    split_lanes(l, active_in(l, 1));
}

void lower_else(Lower *l, const Inst *inst)
{
    lower_end_cf(l, inst);
    split_lanes(l, active_outside(l, l->routine->else_lanes));
}

void lower_if_break(Lower *l, const Inst *inst)
{
    const u32 first = inst_first_source(inst);
    write_mask(l, operand_at(l, 0), mask_op(l, LANE_or, active_in(l, first), read_mask(l, operand_at(l, first + 1))));
}

void lower_loop(Lower *l, const Inst *inst)
{
    (void)inst;
    write_exec(l, active_outside(l, read_mask(l, operand_at(l, 0))));
    feed_phis(l, true);
    jump(l, STEP_JUMP_UNLESS_ZERO, exec_mask(l), block_label(l->routine, block_at(l, 1)));
}

static void write_truth(Lower *l, const Operand *result, Val truth)
{
    if (register_of(l, result) && register_of(l, result)->is_mask)
        write_mask(l, result, choose(l, truth, constant(~0ULL), NOTHING));
    else
        write_value(l, result, truth);
}

/* The intrinsics are not terminators, so the EXEC that they choose waits for the end of the block. */
static void defer_exec(Lower *l, Val taken)
{
    assign(l, l->routine->next_exec, taken);
    l->defers_exec = true;
}

/* The results say whether any lane is taken, and which are not. */
static void split_lanes_later(Lower *l, Val taken)
{
    write_truth(l, operand_at(l, 0), any_set(l, taken));
    write_mask(l, operand_at(l, 1), active_outside(l, taken));
    defer_exec(l, taken);
}

void lower_generic_if(Lower *l, const Inst *inst)
{
    (void)inst;
    split_lanes_later(l, active_in(l, 3));
}

void lower_generic_else(Lower *l, const Inst *inst)
{
    lower_end_cf(l, inst);
    split_lanes_later(l, active_outside(l, l->routine->else_lanes));
}

void lower_generic_loop(Lower *l, const Inst *inst)
{
    const Val staying = active_outside(l, read_mask(l, operand_at(l, 2)));

    (void)inst;
    write_truth(l, operand_at(l, 0), OP2(xor, any_set(l, staying), constant(1)));
    defer_exec(l, staying);
}
