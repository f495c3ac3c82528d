#include "isa/object/frame.h"

#include "isa/mir/query.h"

bool is_launched(const Entry *entry)
{
    if (entry->descriptor || entry->peer)
        return entry->descriptor || entry->peer->is_entry;
    EACH(line, entry->code)
        if (line->inst && inst_is_exit(line->inst) && !inst_is(line->inst, OP_S_ENDPGM))
            return false;
    return true;
}

/* What the instruction puts in the stack pointer or adds to it, in bytes of one lane; else 0. */
static u32 stack_step(const Inst *inst, Target target)
{
    const bool sets = inst_is(inst, OP_S_MOV_B32) || inst_is(inst, OP_S_MOVK_I32);
    const bool adds = inst_is(inst, OP_S_ADD_I32) || inst_is(inst, OP_S_ADD_U32) || inst_is(inst, OP_S_ADDK_I32);

    if ((!sets && !adds) || !operand_covers(inst->operands, UNIT_STACK_POINTER) ||
        (adds && !operand_covers(&inst->operands[1], UNIT_STACK_POINTER)))
        return 0;
    const Operand *amount = &inst->operands[inst->explicit_count - 1];
    return amount->kind == OPERAND_IMMEDIATE && amount->value > 0 ? (u32)amount->value >> stack_shift(target) : 0;
}

/* Where it stores at a constant distance from the stack pointer, the end of what it stores; else 0. */
static u32 stack_reach(const Inst *inst)
{
    const Opcode *opcode = inst->opcode;
    const Operand *base = inst_operand(inst, opcode->segment == SEGMENT_SCRATCH ? ROLE_SADDR : ROLE_SOFFSET);

    if (!(opcode->row->access & STORES) || opcode->row->family != FAMILY_VMEM || !base ||
        !operand_covers(base, UNIT_STACK_POINTER) || inst_operand(inst, ROLE_VADDR))
        return 0;
    return (u32)MAX((i32)inst_field(inst, ROLE_OFFSET0) + (i32)opcode->row->bytes, 0);
}

/* A descriptor counts the frames of a kernel's callees too, which start where the kernel sets the stack pointer. */
u32 evident_frame_size(const Entry *entry)
{
    u32 step = 0, reach = 0;

    for (const CodeLine *line = entry->code.at; line->inst; line++) {
        if (line->inst->opcode->traits & CALLS && !(line->inst->opcode->traits & TERMINATOR))
            return step;
        step = step ?: stack_step(line->inst, entry->stretch.target);
        reach = MAX(reach, step ? 0 : stack_reach(line->inst));
    }
    return entry->descriptor ? entry->descriptor->allotment.scratch_bytes : MAX(step, reach);
}

/* A kernel that has scratch and no flat instructions for it copies the descriptor that it was given, or keeps it. */
PhysReg scratch_descriptor(const Entry *entry)
{
    const PhysReg usual = phys_reg(UNIT_SGPR, SCRATCH_DESCRIPTOR_SGPRS * 32),
                  none = phys_reg(UNIT_PRIVATE_RSRC, usual.bits);
    const ArgumentPlace *arguments = entry->descriptor ? entry->descriptor->arguments : NULL;

    if (entry->stretch.target.flat_scratch || !is_launched(entry))
        return entry->stretch.target.flat_scratch ? none : usual;
    if (!arguments || !arguments[ARG_PRIVATE_BUFFER].reg.bits || !arguments[ARG_WAVE_OFFSET].reg.bits)
        return none;
    EACH(line, entry->code) {
        const Operand *offset =
            line->inst && inst_is(line->inst, OP_S_ADD_U32) ? inst_operand(line->inst, ROLE_SRC1) : NULL;
        if (offset && operand_covers(offset, arguments[ARG_WAVE_OFFSET].reg.unit) &&
            line->inst->operands[0].phys.unit < SGPR_COUNT - SCRATCH_DESCRIPTOR_SGPRS &&
            line->inst->operands[0].phys.unit % SCRATCH_DESCRIPTOR_SGPRS == 0)
            return phys_reg(line->inst->operands[0].phys.unit, usual.bits);
    }
    return usual;
}
