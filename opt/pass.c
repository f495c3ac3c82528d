/* What the passes share. */
#include "opt/pass.h"

void pass_run(const Pass *pass, Function *function, PassContext *context)
{
    *context = (PassContext){context->limits};
    if (!function->failed_isel)
        pass->run(function, context);
    arena_free(&context->scratch);
}

void pass_remark(PassContext *context, Function *function, const Inst *inst, const char *text)
{
    context->changes++;
    if (context->remarks.count < MOST_REMARKS)
        PUSH(&function->arena, context->remarks,
             {inst->line, arena_printf(&function->arena, "%s: %s", inst->opcode->name, text)});
}

bool has_virtual_registers(const Function *function)
{
    EACH_INST(inst, function)
        EACH_OPERAND(operand, inst)
            if (operand->kind == OPERAND_VIRTUAL)
                return true;
    return false;
}

bool has_register_classes(const Function *function)
{
    EACH_INST(inst, function)
        EACH_OPERAND(operand, inst)
            if (operand->kind == OPERAND_VIRTUAL && !function->vregs.at[operand->index].class.files)
                return false;
    return has_virtual_registers(function);
}

bool is_in_ssa_form(const Function *function)
{
    Arena arena = {0};
    bool *is_written = NEW(&arena, bool, function->vregs.count), is_ssa = true;

    EACH_INST(inst, function) {
        EACH_OPERAND(operand, inst) {
            if (operand->kind != OPERAND_VIRTUAL || !operand_defines(operand))
                continue;
            is_ssa &= !is_written[operand->index] && !operand->sub.bits;
            is_written[operand->index] = true;
        }
    }
    arena_free(&arena);
    return is_ssa;
}

Mentions *find_mentions(Arena *arena, const Function *function)
{
    Mentions *all = NEW(arena, Mentions, function->vregs.count);

    EACH_INST(inst, function) {
        EACH_OPERAND(operand, inst) {
            if (operand->kind != OPERAND_VIRTUAL)
                continue;
            Mentions *own = &all[operand->index];
            PUSH(arena, own->mentions, {inst, operand});
            if (inst->opcode->traits & DEBUG_INFO)
                continue;
            if (operand->flags & IS_DEF) {
                own->defs++;
                own->def = own->defs == 1 && !operand->sub.bits ? inst : NULL;
            } else {
                own->uses++;
            }
        }
    }
    return all;
}

void clear_kills(const Mentions *mentions)
{
    EACH(mention, mentions->mentions)
        mention->operand->flags &= (u16)~IS_KILLED;
}

const RegClass *plain_class(const Function *function, const Operand *operand)
{
    if (operand->kind != OPERAND_VIRTUAL)
        return NULL;
    const VirtualReg *vreg = &function->vregs.at[operand->index];
    if (!vreg->class.files || vreg->class.limits & CLASS_LANE_BOOL || vreg->type.bits)
        return NULL;
    return &vreg->class;
}

bool can_insert_before(const Inst *inst)
{
    return !inst_is_phi(inst) && !inst->in_bundle && !(inst->prev && inst->prev->opcode->traits & TERMINATOR);
}
