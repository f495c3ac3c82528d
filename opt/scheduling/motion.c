#include "opt/scheduling/motion.h"

#include "isa/mir/query.h"

/* The kinds of instruction that may cross a SCHED_BARRIER (AMDGPUUsage, llvm.amdgcn.sched.barrier). */
enum { CROSSES_ALU = 0x1, CROSSES_VALU = 0x2, CROSSES_SALU = 0x4, CROSSES_MATRIX = 0x8, CROSSES_TRANS = 0x400 };
enum { CROSSES_EACH_ALU = CROSSES_VALU | CROSSES_SALU | CROSSES_MATRIX | CROSSES_TRANS };

static bool lets_arithmetic_cross(const Inst *inst)
{
    switch (inst->opcode->id) {
    case OP_SCHED_BARRIER: {
        const i64 mask = inst->count ? inst->operands[0].value : 0;
        return mask & CROSSES_ALU || (mask & CROSSES_EACH_ALU) == CROSSES_EACH_ALU;
    }
    case OP_ATOMIC_FENCE:
    case OP_MEMBARRIER:
    case OP_WAVE_BARRIER:
    case OP_S_WAITCNT:
        return true;
    default:
        return inst->opcode->traits & BARRIER;
    }
}

/* Whether only those who name the unit depend on it. */
static bool is_plain_unit(u32 unit)
{
    if (unit_is_numbered(unit))
        return unit != UNIT_STACK_POINTER;
    return unit == UNIT_SCC || unit == UNIT_VCC || unit == UNIT_M0 || unit == UNIT_NULL;
}

static bool names(const Inst *inst, u32 unit, u16 as)
{
    EACH_OPERAND(operand, inst)
        if (operand_covers(operand, unit) && (operand->flags & IS_DEF) == as)
            return true;
    return false;
}

static bool has_unnamed_dependence(const Inst *inst)
{
    const Opcode *opcode = inst->opcode;

    EACH_OPERAND(operand, inst) {
        if (operand->kind != OPERAND_PHYSICAL)
            continue;
        const u32 unit = operand->phys.unit;
        const bool is_alias = unit == UNIT_VCCZ || unit == UNIT_SRC_SCC || unit_is_unmodelled(unit);
        if (is_alias || (operand->flags & IS_DEF && !is_plain_unit(unit)))
            return true;
    }
    return (opcode->traits & READS_SCC && !names(inst, UNIT_SCC, 0)) ||
           (opcode->traits & WRITES_SCC && !names(inst, UNIT_SCC, IS_DEF)) ||
           (opcode_reads_vcc(opcode) && !names(inst, UNIT_VCC, 0)) ||
           (opcode_writes_vcc(opcode) && !names(inst, UNIT_VCC, IS_DEF));
}

static Motion motion_of_access(const Inst *inst)
{
    const MemoryOperand *memory = inst->memory;
    const u16 access = inst->opcode->row->access;

    if (!memory || memory->is_volatile || memory->order || (access & ATOMIC) == ATOMIC)
        return MOVES_AS_FENCE;
    if (access & STORES)
        return MOVES_AS_STORE;
    /* A load with no result puts its data in LDS. */
    if (!inst->results)
        return MOVES_AS_FENCE;
    return memory->is_invariant ? MOVES_BETWEEN_FENCES : MOVES_AS_LOAD;
}

Motion motion_of(const Inst *inst)
{
    const Opcode *opcode = inst->opcode;

    if (opcode->id == OP_UNKNOWN || opcode->traits & (TERMINATOR | CALLS | WRITES_MODE | META) || inst_is_phi(inst) ||
        inst_is_generic(inst) || inst_is_bundled(inst) || inst_writes_exec(inst) || has_unnamed_dependence(inst))
        return MOVES_NOWHERE;
    if (lets_arithmetic_cross(inst))
        return MOVES_AS_FENCE;
    /* It only asks the allocator to keep a load's address until its clause ends, and may give way. */
    if (inst_is(inst, OP_KILL) && !inst->results)
        return MOVES_FREELY;
    if (opcode->traits & EFFECTS)
        return MOVES_NOWHERE;
    if (opcode_is_memory(opcode))
        return motion_of_access(inst);
    return opcode->row->cost == COST_LDS ? MOVES_BETWEEN_FENCES : MOVES_FREELY;
}

bool may_access(const Inst *inst, Storage storage)
{
    const bool is_lds = inst->opcode->row->family == FAMILY_DS;
    return inst->opcode->segment == SEGMENT_FLAT || is_lds == (storage == IN_LDS);
}

bool block_keeps_its_order(const Block *block)
{
    for (const Inst *inst = block->first; inst; inst = inst->next)
        if (inst_is(inst, OP_SCHED_GROUP_BARRIER) || inst_is(inst, OP_IGLP_OPT) || inst_is(inst, OP_S_SET_GPR_IDX_ON))
            return true;
    return false;
}
