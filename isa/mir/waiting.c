#include "isa/mir/waiting.h"

Queues inst_queues(const Inst *inst, Target target)
{
    AddressSpace space = SPACE_FLAT;

    if (inst_field(inst, ROLE_GDS))
        space = SPACE_REGION;
    else if (inst->opcode->segment == SEGMENT_FLAT && inst->memory)
        space = inst->memory->space;
    return queues_of(inst->opcode, space, target);
}

bool inst_is_ordered_access(const Inst *inst)
{
    if (inst->memory && (inst->memory->order || inst->memory->is_volatile))
        return true;
    return (inst->opcode->row->access & ATOMIC) == ATOMIC;
}

Wait inst_wait(const Inst *inst, Target target)
{
    const u32 immediate = inst->explicit_count ? (u32)inst->operands[inst->explicit_count - 1].value : 0;

    return wait_of(inst->opcode->id, immediate, target);
}
