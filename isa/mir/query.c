/* Small questions about operands, instructions, blocks and functions. */
#include "isa/mir/query.h"

#include <stdlib.h>

bool operand_same(const Operand *a, const Operand *b)
{
    if (a->kind != b->kind)
        return false;
    switch (a->kind) {
    case OPERAND_PHYSICAL:
        return phys_equal(a->phys, b->phys);
    case OPERAND_VIRTUAL:
    case OPERAND_FRAME:
    case OPERAND_BLOCK:
    case OPERAND_SUBREG_INDEX:
        return a->index == b->index && a->sub.offset == b->sub.offset && a->sub.bits == b->sub.bits;
    case OPERAND_IMMEDIATE:
    case OPERAND_NO_REGISTER:
        return a->value == b->value;
    default:
        return equals(a->text, b->text);
    }
}

bool operand_is_literal(const OperandSpec *spec, const Operand *operand)
{
    if (operand_is_register_or_none(operand) || operand->kind == OPERAND_FRAME)
        return false;
    return spec->takes == TAKES_KIMM || operand->kind != OPERAND_IMMEDIATE ||
           !is_inline_constant(operand->value, spec->type);
}

bool operand_subreg_index(const Operand *operand, SubReg *sub)
{
    *sub = operand->sub;
    return operand->kind == OPERAND_SUBREG_INDEX ||
           (operand->kind == OPERAND_IMMEDIATE && subreg_from_number(operand->value, sub));
}

bool inst_writes_exec(const Inst *inst)
{
    EACH_OPERAND(operand, inst)
        if (operand->flags & IS_DEF && (operand_covers(operand, UNIT_EXEC) || operand_covers(operand, UNIT_EXEC + 1)))
            return true;
    return inst_traits(inst) & WRITES_EXEC;
}

bool inst_clobbers_early(const Inst *inst)
{
    EACH_OPERAND(operand, inst)
        if (operand->flags & IS_EARLY_CLOBBER)
            return true;
    return false;
}

bool inst_is_exit(const Inst *inst) { return inst->opcode->traits & EXITS; }

bool block_falls_through(const Function *function, const Block *block)
{
    bool is_listed = !block->lists_successors;

    for (const Inst *inst = block->last; inst && inst->opcode->traits & (TERMINATOR | META); inst = inst->prev)
        if (inst_is(inst, OP_S_BRANCH) || inst_is(inst, OP_G_BR) || inst_is_exit(inst))
            return false;
    EACH(successor, block->listed_successors)
        is_listed |= *successor == block->index + 1;
    return is_listed && block->index + 1 < function->blocks.count;
}

Indexes block_successors(Arena *arena, const Function *function, const Block *block)
{
    Indexes successors = {0};

    EACH(successor, block->listed_successors)
        PUSH(arena, successors, *successor);
    for (const Inst *inst = block->first; inst; inst = inst->next) {
        if (inst_is_phi(inst))
            continue;
        for (u32 i = 0; i < inst->explicit_count; i++)
            if (inst->operands[i].kind == OPERAND_BLOCK)
                PUSH(arena, successors, inst->operands[i].index);
    }
    if (block_falls_through(function, block))
        PUSH(arena, successors, block->index + 1);
    return successors;
}

u32 function_instruction_count(const Function *function)
{
    u32 count = 0;

    EACH_INST(inst, function)
        count += !(inst->opcode->traits & META);
    return count;
}

bool function_names_virtual_registers(const Function *function)
{
    EACH_INST(inst, function)
        EACH_OPERAND(operand, inst)
            if (operand->kind == OPERAND_VIRTUAL && !(inst->opcode->traits & DEBUG_INFO))
                return true;
    return false;
}

bool function_is_kernel(const Function *function)
{
    const Convention convention = ir_convention(function->ir);
    return convention == CONVENTION_KERNEL || (convention == CONVENTION_C && function->is_entry);
}

bool function_frame_is_lowered(const Function *function)
{
    if (!function->stack_size && !function->has_call_frame_size)
        return false;
    EACH_INST(inst, function)
        EACH_OPERAND(operand, inst)
            if ((operand->kind == OPERAND_FRAME && !(inst->opcode->traits & META)) || inst_is(inst, OP_ADJCALLSTACKUP))
                return false;
    return true;
}

void function_block_sizes(const Function *function, u32 *least, u32 *most)
{
    char *end;
    const IrSymbol *ir = function->ir;
    const char *sizes = ir_attribute(ir, "amdgpu-flat-work-group-size");
    u64 low = 1, high = convention_row(ir_convention(ir))->is_one_wave ? function->target.lanes : LARGEST_WORKGROUP;

    if (ir && ir->required_block[0]) {
        low = high = (u64)ir->required_block[0] * ir->required_block[1] * ir->required_block[2];
    } else if (sizes) {
        low = strtoull(sizes, &end, 10);
        high = *end ? strtoull(end + 1, NULL, 10) : low;
    }
    *most = (u32)MIN(MAX(high, 1U), LARGEST_WORKGROUP);
    *least = (u32)MIN(MAX(low, 1U), *most);
}

bool function_saves_registers(const Function *function)
{
    return function_frame_is_lowered(function) &&
           !(function->ir && function->ir->is_local && ir_attribute(function->ir, "norecurse"));
}
