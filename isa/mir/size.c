/* How many bytes an instruction takes. */
#include "isa/mir/mir.h"
#include "isa/mir/query.h"

enum { WORD = 4 };

static bool has_literal(const Inst *inst)
{
    bool found = false;

    for (u32 i = 0; i < MIN(inst->opcode->count, inst->explicit_count); i++)
        found |= inst->opcode->operands[i].takes != TAKES_IMMEDIATE &&
                 operand_is_literal(&inst->opcode->operands[i], &inst->operands[i]);
    return found;
}

static bool special_bytes(const Inst *inst, u32 *bytes)
{
    const Opcode *opcode = inst->opcode;

    if (opcode->row->cost == COST_FREE) {
        /* A copy is free only until it is expanded. */
        *bytes = 0;
        return !opcode->results || opcode->traits & META || inst_is(inst, OP_IMPLICIT_DEF);
    }
    *bytes = opcode->form & (FORM_E64 | FORM_SDWA) ? 2 * WORD : WORD;
    return opcode->row->cost == COST_WAIT || inst_is(inst, OP_V_NOP) || inst_is(inst, OP_S_GETPC_B64) ||
           inst_is(inst, OP_S_SETPRIO) || inst_is(inst, OP_V_READFIRSTLANE_B32);
}

bool inst_bytes(const Inst *inst, u32 *bytes)
{
    const Opcode *opcode = inst->opcode;
    u32 words = 2;

    switch (opcode->row->family) {
    case FAMILY_UNKNOWN:
    case FAMILY_GENERIC:
        return false;
    case FAMILY_SPECIAL:
        return !inst_is(inst, OP_INLINEASM) && special_bytes(inst, bytes);
    case FAMILY_SALU:
        words = 1;
        break;
    case FAMILY_VALU:
        words = (opcode_is_vop3(opcode) ? 2U : 1U) + (opcode->form & (FORM_SDWA | FORM_DPP | FORM_DPP8) ? 1U : 0U);
        break;
    default:
        break;
    }
    *bytes = (words + has_literal(inst)) * WORD;
    return true;
}
