/* Removes instructions whose results nothing reads. */
#include "opt/dce.h"

#include "isa/mir/edit.h"
#include "isa/mir/query.h"
#include "opt/pass.h"

typedef struct {
    Function *function;
    PassContext *context; /* NULL where only some may go */
    const bool *may_go;
    Liveness liveness;
    u32 *uses;
    u64 live_units[UNIT_COUNT / 64];
} Sweep;

static bool is_debug(const Inst *inst) { return inst->opcode->traits & DEBUG_INFO; }

/* `dead` flags are not trusted: liveness decides about physical registers. One that is an explicit result stays,
 * since a function that runs off its end has no other. */
static bool is_needed(const Sweep *sweep, const Operand *result)
{
    if (result->kind == OPERAND_VIRTUAL)
        return sweep->uses[result->index] || sweep->function->vregs.at[result->index].is_argument ||
               (sweep->may_go && !sweep->may_go[result->index]);
    if (operand_covers(result, UNIT_NULL))
        return false;
    for (u32 i = 0; i < operand_units(result); i++)
        if (bit_test(sweep->live_units, result->phys.unit + i))
            return true;
    return !(result->flags & IS_IMPLICIT);
}

static bool only_computes(const Inst *inst)
{
    const Opcode *opcode = inst->opcode;

    return inst->results && !(opcode->traits & (EFFECTS | TERMINATOR | WRITES_EXEC | CALLS)) &&
           !opcode_is_memory(opcode) && !inst_is_bundled(inst) && !inst_writes_exec(inst);
}

static bool is_dead(const Sweep *sweep, const Inst *inst)
{
    if (!inst->results || (sweep->may_go && inst->operands[0].kind != OPERAND_VIRTUAL))
        return false;
    EACH_OPERAND(operand, inst)
        if (operand_defines(operand) && is_needed(sweep, operand))
            return false;
    return only_computes(inst);
}

/* Whether the instruction's one effect is to write this register, so that the two are dead together. */
static bool only_updates(const Inst *inst, u32 vreg)
{
    EACH_OPERAND(operand, inst) {
        const bool is_own = operand->kind == OPERAND_VIRTUAL && operand->index == vreg;
        if (operand_defines(operand) && !is_own && !operand_covers(operand, UNIT_NULL))
            return false;
    }
    return only_computes(inst);
}

/* A write of a part needs an earlier one that starts the register, unless it can go too. */
static bool keeps_alive(const Inst *inst, const Operand *operand)
{
    if (operand->flags & IS_DEF)
        return operand->sub.bits && !(operand->flags & IS_UNDEF) && !only_computes(inst);
    return !is_debug(inst) && !only_updates(inst, operand->index);
}

static void count_uses(Sweep *sweep, const Inst *inst, i32 step)
{
    EACH_OPERAND(operand, inst)
        if (operand->kind == OPERAND_VIRTUAL && keeps_alive(inst, operand))
            sweep->uses[operand->index] += (u32)step;
}

static void step_back(Sweep *sweep, const Inst *inst)
{
    if (inst_is(inst, OP_BUNDLE))
        return;
    EACH_OPERAND(operand, inst) {
        if (operand->kind != OPERAND_PHYSICAL)
            continue;
        const WordRange killed = words_killed(&sweep->liveness, operand);
        for (u32 i = 0; i < killed.count; i++)
            bit_clear(sweep->live_units, killed.first + i);
    }
    EACH_OPERAND(operand, inst) {
        if (operand->kind != OPERAND_PHYSICAL)
            continue;
        const WordRange read = words_read(&sweep->liveness, inst, operand);
        for (u32 i = 0; i < read.count; i++)
            bit_set(sweep->live_units, read.first + i);
    }
}

/* Walks backwards, so that a dead chain goes in one sweep. Returns whether another sweep may find more. */
static bool sweep_block(Sweep *sweep, const Block *block)
{
    bool may_leave_more = false;

    if (sweep->context) {
        memset(sweep->live_units, 0, sizeof sweep->live_units);
        EACH(word, sweep->liveness.live_out[block->index])
            if (*word < UNIT_COUNT)
                bit_set(sweep->live_units, *word);
    }
    for (Inst *inst = block->last, *previous; inst; inst = previous) {
        previous = inst->prev;
        if (!is_dead(sweep, inst)) {
            if (sweep->context)
                step_back(sweep, inst);
            continue;
        }
        if (sweep->context)
            pass_remark(sweep->context, sweep->function, inst, "its result is never read");
        count_uses(sweep, inst, -1);
        inst_erase(inst);
        may_leave_more |= sweep->function->blocks.count > 1 || inst->operands[0].sub.bits;
    }
    return may_leave_more;
}

static void forget_in_debug_info(Arena *arena, const Function *function)
{
    bool *is_defined = NEW(arena, bool, function->vregs.count);

    EACH_INST(inst, function)
        EACH_OPERAND(operand, inst)
            if (operand->kind == OPERAND_VIRTUAL && operand->flags & IS_DEF)
                is_defined[operand->index] = true;
    EACH_INST(inst, function)
        EACH_OPERAND(operand, inst)
            if (operand->kind == OPERAND_VIRTUAL && !is_defined[operand->index] && is_debug(inst))
                *operand = (Operand){.kind = OPERAND_NO_REGISTER};
}

static void sweep_function(Sweep *sweep)
{
    const Function *function = sweep->function;
    Arena arena = {0};
    bool has_debug_info = false, goes_on;

    sweep->uses = NEW(&arena, u32, function->vregs.count);
    EACH_INST(inst, function) {
        count_uses(sweep, inst, 1);
        has_debug_info |= is_debug(inst);
    }
    do {
        goes_on = false;
        for (u32 block = function->blocks.count; block--;)
            goes_on |= sweep_block(sweep, function->blocks.at[block]);
    } while (goes_on);
    if (has_debug_info)
        forget_in_debug_info(&arena, function);
    arena_free(&arena);
}

void remove_unused(Function *function, const bool *may_go) { sweep_function(&(Sweep){function, .may_go = may_go}); }

static void remove_dead_code(Function *function, PassContext *context)
{
    sweep_function(&(Sweep){function, context, .liveness = liveness_compute(&context->scratch, function)});
}

const Pass pass_dce = {"dce", "removes instructions whose results are never read", has_virtual_registers,
                       remove_dead_code};
