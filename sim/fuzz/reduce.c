#include "sim/fuzz/reduce.h"

#include "isa/mir/edit.h"
#include "isa/mir/legality.h"
#include "isa/mir/query.h"

/* Edits the instructions from `first` on, and returns whether that changed anything. */
typedef bool Edit(Function *function, Inst *first, u32 amount);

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

    for (bool is_phi = inst_is_phi(inst); is_phi; is_phi = place && inst_is_phi(place))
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

static bool cut_run(Function *function, Inst *first, u32 amount)
{
    u32 *uses = count_mentions(&function->arena, function, false);
    VEC(Inst *) run = {0};
    bool has_changed = false;

    for (Inst *inst = first; inst && run.count < amount && !(inst->opcode->traits & TERMINATOR); inst = inst->next)
        PUSH(&function->arena, run, inst);
    while (run.count)
        has_changed |= cut(function, run.at[--run.count], uses);
    return has_changed;
}

/* Lets the users of the result read operand number `amount` instead. */
static bool bypass(Function *function, Inst *inst, u32 amount)
{
    if (inst->results != 1 || amount >= inst->explicit_count || inst_is_phi(inst) || inst_is_bundled(inst))
        return false;
    const Operand result = inst->operands[0], source = inst->operands[amount];
    if (result.kind != OPERAND_VIRTUAL || source.kind != OPERAND_VIRTUAL || result.sub.bits || source.sub.bits ||
        result.index == source.index)
        return false;
    const VirtualReg *from = &function->vregs.at[result.index], *to = &function->vregs.at[source.index];
    if (!from->class_name || !to->class_name || !equals(from->class_name, to->class_name) ||
        from->type.bits != to->type.bits || from->type.count != to->type.count ||
        from->type.is_pointer != to->type.is_pointer ||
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

/* Stops observing operand number `amount`. */
static bool look_away(Function *function, Inst *inst, u32 amount)
{
    (void)function;
    if (amount < inst->explicit_count || amount >= inst->count || !(inst_is_exit(inst) || inst_is(inst, OP_S_NOP)) ||
        !operand_reads(&inst->operands[amount]))
        return false;
    memmove(inst->operands + amount, inst->operands + amount + 1, (--inst->count - amount) * sizeof(Operand));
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

/* Makes one block of all, in which each PHI copies its first value, or with an `amount` of 1 its last. */
static bool straighten(Function *function, Inst *first, u32 amount)
{
    Block *entry = function->blocks.at[0];
    Strings prologue = {0};

    if (function->blocks.count == 1 || first != entry->first)
        return false;
    for (u32 i = 1; i < function->blocks.count; i++) {
        for (Inst *inst; (inst = function->blocks.at[i]->first);) {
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
                     OPERANDS(inst->operands[0], inst->operands[amount ? inst->count - 2 : 1]));
    u32 *uses = count_mentions(&function->arena, function, false);
    for (Inst *inst = entry->last, *earlier; inst; inst = earlier) {
        earlier = inst->prev;
        if ((inst->opcode->traits & TERMINATOR || inst_is(inst, OP_SI_END_CF)) && (inst->next || !inst_is_exit(inst)) &&
            !cut(function, inst, uses))
            return false;
    }
    return defines_before_use(function);
}

/* Ends the function after the instruction, and observes its results there. */
static bool stop_after(Function *function, Inst *inst, u32 amount)
{
    Block *entry = function->blocks.at[0];
    Operand operands[1 + MAX_EXPLICIT] = {immediate(0)};
    u32 count = 1;

    (void)amount;
    if (!inst->results || inst->opcode->traits & TERMINATOR || inst_is_bundled(inst) || is_input(inst) ||
        (function->blocks.count == 1 && (!inst->next || !inst->next->next)))
        return false;
    if (function->blocks.count > 1 && !straighten(function, entry->first, 0))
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

typedef struct {
    Function *best;
    StillFails *still_fails;
    void *context;
    u32 successes;
} Reduction;

static Inst *nth_instruction(const Function *function, u32 place)
{
    EACH_INST(inst, function)
        if (!place--)
            return inst;
    return NULL;
}

static bool attempt(Reduction *reduction, Edit *edit, u32 place, u32 amount)
{
    Function *candidate = function_clone(reduction->best);
    Inst *inst = nth_instruction(candidate, place);
    const bool works = inst && edit(candidate, inst, amount) && !legality_regression(reduction->best, candidate).rule &&
                       reduction->still_fails(reduction->context, candidate);

    if (!works) {
        function_free(candidate);
        return false;
    }
    /* A clone shares text with its source, which must therefore stay. */
    arena_absorb(&candidate->arena, reduction->best->arena);
    reduction->best = candidate;
    reduction->successes++;
    return true;
}

static u32 instruction_total(const Function *function)
{
    u32 total = 0;

    EACH_INST(inst, function)
        total++;
    return total;
}

static void sweep_operands(Reduction *reduction, Edit *edit)
{
    for (u32 place = instruction_total(reduction->best); place--;)
        for (u32 operand = nth_instruction(reduction->best, place)->count; operand--;)
            if (attempt(reduction, edit, place, operand) && edit == bypass)
                break;
}

Function *reduce_function(const Function *function, StillFails *still_fails, void *context)
{
    Reduction reduction = {function_clone(function), still_fails, context, 1};

    while (reduction.successes) {
        reduction.successes = 0;
        for (u32 choice = 0; choice < 2; choice++)
            attempt(&reduction, straighten, 0, choice);
        sweep_operands(&reduction, look_away);
        for (u32 amount = MAX(instruction_total(reduction.best) / 2, 1U); amount; amount /= 2)
            for (u32 end = instruction_total(reduction.best); end; end -= MIN(end, amount))
                attempt(&reduction, cut_run, end - MIN(end, amount), MIN(end, amount));
        for (u32 place = 0; place < instruction_total(reduction.best); place++)
            attempt(&reduction, stop_after, place, 0);
        sweep_operands(&reduction, bypass);
    }
    return reduction.best;
}
