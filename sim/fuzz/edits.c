#include "sim/fuzz/edits.h"

#include "isa/mir/edit.h"
#include "isa/mir/query.h"

static bool is_input(const Inst *inst)
{
    return inst_is(inst, OP_S_NOP) && inst->count == 2 && operand_defines(&inst->operands[1]);
}

static u32 *count_mentions(Arena *arena, const Function *function, bool defs)
{
    u32 *counts = NEW(arena, u32, function->vregs.count);

    EACH_INST(inst, function)
        EACH_OPERAND(operand, inst)
            if (operand->kind == OPERAND_VIRTUAL && operand_defines(operand) == defs)
                counts[operand->index]++;
    return counts;
}

/* Removes the instruction. What it defined for others becomes an input, which the implicit-def of an S_NOP is. */
static bool cut(Function *function, Inst *inst, u32 *uses)
{
    Inst *place = inst;
    bool is_needed = false;

    while (place && inst_is_phi(place))
        place = place->next;
    EACH_OPERAND(operand, inst)
        is_needed |= operand->kind == OPERAND_VIRTUAL && operand_defines(operand) && uses[operand->index];
    if (inst_is_bundled(inst) || (is_needed && (is_input(inst) || !place)))
        return false;
    EACH_OPERAND(operand, inst) {
        if (operand->kind != OPERAND_VIRTUAL)
            continue;
        Operand input = *operand;
        input.flags = IS_DEF | IS_IMPLICIT | (operand->flags & IS_UNDEF);
        input.tied_to = 0;
        if (!operand_defines(operand))
            uses[operand->index]--;
        else if (uses[operand->index])
            inst_build(function, place, OP_S_NOP, OPERANDS(immediate(0), input));
    }
    inst_erase(inst);
    return true;
}

bool cut_run(Function *function, Inst *first, u32 length)
{
    u32 *uses = count_mentions(&function->arena, function, false);
    VEC(Inst *) run = {0};
    bool has_changed = false;

    for (Inst *inst = first; inst; inst = inst->next) {
        if (run.count == length || inst->opcode->traits & TERMINATOR)
            break;
        PUSH(&function->arena, run, inst);
    }
    while (run.count)
        has_changed |= cut(function, run.at[--run.count], uses);
    return has_changed;
}

static bool are_alike(const VirtualReg *a, const VirtualReg *b)
{
    return a->class_name && b->class_name && equals(a->class_name, b->class_name) && a->type.bits == b->type.bits &&
           a->type.count == b->type.count && a->type.is_pointer == b->type.is_pointer;
}

bool bypass(Function *function, Inst *inst, u32 index)
{
    if (inst->results != 1 || index >= inst->explicit_count || inst_is_phi(inst) || inst_is_bundled(inst))
        return false;
    const Operand result = inst->operands[0], source = inst->operands[index];
    if (result.kind != OPERAND_VIRTUAL || source.kind != OPERAND_VIRTUAL || result.sub.bits || source.sub.bits ||
        result.index == source.index)
        return false;
    if (!are_alike(&function->vregs.at[result.index], &function->vregs.at[source.index]) ||
        count_mentions(&function->arena, function, true)[result.index] != 1)
        return false;
    inst_erase(inst);
    EACH_INST(user, function) {
        EACH_OPERAND(operand, user) {
            if (operand->kind == OPERAND_VIRTUAL &&
                (operand->index == result.index || operand->index == source.index)) {
                operand->index = source.index;
                operand->flags &= (u16)~IS_KILLED;
            }
        }
    }
    return true;
}

bool stop_observing(Function *function, Inst *inst, u32 index)
{
    (void)function;
    if (index < inst->explicit_count || index >= inst->count || !(inst_is_exit(inst) || inst_is(inst, OP_S_NOP)) ||
        !operand_reads(&inst->operands[index]))
        return false;
    inst->count--;
    memmove(inst->operands + index, inst->operands + index + 1, (inst->count - index) * sizeof(Operand));
    return true;
}

static bool defines_before_use(Function *function)
{
    bool *is_defined = NEW(&function->arena, bool, function->vregs.count);

    EACH_INST(inst, function) {
        EACH_OPERAND(operand, inst)
            if (operand->kind == OPERAND_VIRTUAL && operand_reads(operand) && !is_defined[operand->index])
                return false;
        EACH_OPERAND(operand, inst)
            if (operand->kind == OPERAND_VIRTUAL && operand_defines(operand))
                is_defined[operand->index] = true;
    }
    return true;
}

bool straighten(Function *function, Inst *first, u32 phi_choice)
{
    Block *entry = function->blocks.at[0];
    Strings prologue = {0};

    if (function->blocks.count == 1 || first != entry->first)
        return false;
    for (u32 i = 1; i < function->blocks.count; i++) {
        while (function->blocks.at[i]->first) {
            Inst *inst = function->blocks.at[i]->first;
            inst_erase(inst);
            inst_insert(entry, NULL, inst);
        }
    }
    function->blocks.count = 1;
    EACH(line, entry->prologue)
        if (!starts_with(*line, "successors"))
            PUSH(&function->arena, prologue, *line);
    entry->prologue = prologue;
    entry->lists_successors = false;
    entry->listed_successors.count = 0;
    EACH_INST(inst, function)
        if (inst_is_phi(inst) && inst->count >= 3)
            inst_set(function, inst, function_opcode(function, "COPY"),
                     OPERANDS(inst->operands[0], inst->operands[phi_choice == PHI_TAKES_LAST ? inst->count - 2 : 1]));
    u32 *uses = count_mentions(&function->arena, function, false);
    for (Inst *inst = entry->last, *earlier; inst; inst = earlier) {
        earlier = inst->prev;
        const bool is_control_flow = inst->opcode->traits & TERMINATOR || inst_is(inst, OP_SI_END_CF);
        const bool is_last_exit = !inst->next && inst_is_exit(inst);
        if (is_control_flow && !is_last_exit && !cut(function, inst, uses))
            return false;
    }
    return defines_before_use(function);
}

bool stop_after(Function *function, Inst *inst, u32 unused)
{
    Block *entry = function->blocks.at[0];
    Operand operands[1 + MAX_EXPLICIT] = {immediate(0)};
    u32 count = 1;

    (void)unused;
    if (!inst->results || inst->opcode->traits & TERMINATOR || inst_is_bundled(inst) || is_input(inst) ||
        (function->blocks.count == 1 && (!inst->next || !inst->next->next)))
        return false;
    if (function->blocks.count > 1 && !straighten(function, entry->first, PHI_TAKES_FIRST))
        return false;
    for (u32 i = 0; i < MIN(inst->results, (u32)MAX_EXPLICIT); i++) {
        operands[count] = inst->operands[i];
        operands[count++].flags = IS_IMPLICIT;
        inst->operands[i].flags &= (u16)~IS_DEAD;
    }
    Inst *end = inst_build(function, inst, OP_S_ENDPGM, operands, count);
    inst_erase(end);
    while (inst->next)
        inst_erase(inst->next);
    inst_insert(entry, NULL, end);
    return true;
}
