#include "sim/lower/control/branches.h"

#include "sim/lower/build/emit.h"
#include "sim/lower/build/masks.h"
#include "sim/lower/build/registers.h"
#include "sim/lower/build/wide.h"
#include "sim/lower/control/frame.h"
#include "sim/lower/control/phis.h"
#include "sim/lower/lowerings.h"

void jump(Lower *l, StepKind kind, Val condition, Label target)
{
    const u32 slots[] = {scalar_slot(l, low(condition)), scalar_slot(l, high(condition))};

    Step *step = emit_step(l, kind);
    memcpy(step->src[0], slots, sizeof slots);
    step->label = target;
    l->in_prefix = false;
}

/* Sets lanes aside for a block of a function that diverges. */
static void send_lanes(Lower *l, Val lanes, u32 block)
{
    const Routine *routine = l->routine;
    const bool goes_back = routine->block_turn[block] <= routine->block_turn[l->block->index];
    const u32 turn = goes_back ? routine->latch_turn[block] : routine->block_turn[block];
    const Val waiting = mask_at(l, routine->schedule.at[turn].mask);

    l->earliest_turn = MIN(l->earliest_turn, turn);
    assign(l, waiting, mask_op(l, LANE_or, waiting, lanes));
}

void leave_routine(Lower *l, StepKind kind)
{
    commit_writes(l);
    if (l->routine->diverges) {
        Step *step = emit_step(l, STEP_RECONVERGE);
        step->schedule = &l->routine->schedule;
        step->first_turn = l->earliest_turn;
        write_exec(l, l->routine->entry_exec);
    }
    release_frame(l);
    emit_step(l, kind);
}

void go_to_block(Lower *l, u32 block)
{
    if (!l->routine->diverges) {
        jump(l, STEP_JUMP, NOTHING, block_label(l->routine, block));
        return;
    }
    send_lanes(l, exec_mask(l), block);
    leave_routine(l, STEP_RETURN);
}

u32 block_at(Lower *l, u32 index)
{
    const Operand *operand = operand_at(l, index);

    if (operand->kind != OPERAND_BLOCK)
        unsupported(l, "%s with no block to go to", l->inst->opcode->name);
    return operand->kind == OPERAND_BLOCK ? operand->index : 0;
}

static void branch_lanes(Lower *l, Val condition, u32 block)
{
    const Val taken = mask_of_lanes(l, condition);

    send_lanes(l, taken, block);
    write_exec(l, mask_op(l, LANE_andn2, exec_mask(l), taken));
}

static void branch(Lower *l, StepKind kind, Val condition, u32 block)
{
    if (l->routine->diverges)
        branch_lanes(l, OP2(xor, any_set(l, condition), constant(kind == STEP_JUMP_IF_ZERO)), block);
    else
        jump(l, kind, condition, block_label(l->routine, block));
}

static Val tested_by(Lower *l, const Inst *branch)
{
    if (!(branch->opcode->traits & (READS_SCC | READS_VCC)))
        return exec_mask(l);
    Operand tested = branch->opcode->traits & READS_SCC ? physical(phys_reg(UNIT_SCC, 32), 0) : vcc_operand(l);
    EACH_OPERAND(operand, branch)
        if (operand_covers(operand, tested.phys.unit))
            tested.flags |= operand->flags & IS_UNDEF;
    return branch->opcode->traits & READS_SCC ? narrow(read_bits(l, &tested)) : read_mask(l, &tested);
}

void lower_jump(Lower *l, const Inst *inst)
{
    (void)inst;
    feed_phis(l, true);
    go_to_block(l, block_at(l, 0));
}

void lower_branch(Lower *l, const Inst *inst)
{
    feed_phis(l, true);
    const Val condition = tested_by(l, inst);
    branch(l, l->argument, condition, block_at(l, 0));
}

void lower_generic_branch(Lower *l, const Inst *inst)
{
    const Val condition = word_of(source_at(l, 0), 0);

    (void)inst;
    if (l->routine->diverges)
        branch_lanes(l, condition, block_at(l, 1));
    else
        branch(l, STEP_JUMP_UNLESS_ZERO, condition, block_at(l, 1));
}
