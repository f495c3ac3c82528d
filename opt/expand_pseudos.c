/* Lowers AV_MOV_B32_IMM_PSEUDO once its result has been given a register file. */
#include "isa/mir/edit.h"
#include "isa/mir/query.h"
#include "opt/pass.h"

static void expand_pseudos(Function *function, PassContext *context)
{
    EACH_INST(inst, function) {
        if (!inst_is(inst, OP_AV_MOV_B32_IMM_PSEUDO) || !inst->results || inst->operands[0].kind != OPERAND_PHYSICAL)
            continue;
        Inst expanded = *inst;
        if (operand_files(function, inst->operands) == FILE_AGPR)
            expanded.opcode = function_opcode_of(function, OP_V_ACCVGPR_WRITE_B32_e64, 0);
        else
            expanded.opcode = function_opcode_of(function, OP_V_MOV_B32, FORM_E32);
        if (legality_of(function, &expanded).rule)
            continue;
        pass_remark(context, function, inst, arena_printf(&context->scratch, "became %s", expanded.opcode->name));
        inst->opcode = expanded.opcode;
    }
}

static bool is_allocated(const Function *function) { return !has_virtual_registers(function); }

const Pass pass_expand_pseudos = {"expand-pseudos", "lowers AV_MOV_B32_IMM_PSEUDO after allocation", is_allocated,
                                  expand_pseudos};
