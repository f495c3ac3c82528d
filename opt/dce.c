/* Removes instructions whose results nothing reads. */
#include "isa/mir/edit.h"
#include "isa/mir/query.h"
#include "opt/pass.h"

typedef struct {
    Function *function;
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
        return sweep->uses[result->index] || sweep->function->vregs.at[result->index].is_argument;
    for (u32 i = 0; i < operand_units(result); i++)
        if (bit_test(sweep->live_units, result->phys.unit + i))
            return true;
    return !(result->flags & IS_IMPLICIT);
}

static bool is_dead(const Sweep *sweep, const Inst *inst)
{
    const Opcode *opcode = inst->opcode;

    if (!inst->results || opcode->traits & (EFFECTS | TERMINATOR | WRITES_EXEC | CALLS) || opcode_is_memory(opcode) ||
        inst_is_bundled(inst) || inst_writes_exec(inst))
        return false;
    EACH_OPERAND(operand, inst)
        if (operand_defines(operand) && is_needed(sweep, operand))
            return false;
    return true;
}

static void count_uses(Sweep *sweep, const Inst *inst, i32 step)
{
    EACH_OPERAND(operand, inst)
        if (operand->kind == OPERAND_VIRTUAL && !(operand->flags & IS_DEF) && !is_debug(inst))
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

/* Walks backwards, so that a dead chain goes in one sweep. */
static void sweep_block(Sweep *sweep, const Block *block, PassContext *context)
{
    memset(sweep->live_units, 0, sizeof sweep->live_units);
    EACH(word, sweep->liveness.live_out[block->index])
        if (*word < UNIT_COUNT)
            bit_set(sweep->live_units, *word);
    for (Inst *inst = block->last, *previous; inst; inst = previous) {
        previous = inst->prev;
        if (!is_dead(sweep, inst)) {
            step_back(sweep, inst);
            continue;
        }
        pass_remark(context, sweep->function, inst, "its result is never read");
        count_uses(sweep, inst, -1);
        inst_erase(inst);
    }
}

static void remove_dead_code(Function *function, PassContext *context)
{
    Sweep sweep = {function, liveness_compute(&context->scratch, function),
                   NEW(&context->scratch, u32, function->vregs.count)};
    bool *is_defined = NEW(&context->scratch, bool, function->vregs.count);

    EACH_INST(inst, function)
        count_uses(&sweep, inst, 1);
    u32 changes_before;
    do {
        changes_before = context->changes;
        for (u32 block = function->blocks.count; block--;)
            sweep_block(&sweep, function->blocks.at[block], context);
    } while (context->changes != changes_before && function->blocks.count > 1);
    EACH_INST(inst, function)
        EACH_OPERAND(operand, inst)
            if (operand->kind == OPERAND_VIRTUAL && operand->flags & IS_DEF)
                is_defined[operand->index] = true;
    EACH_INST(inst, function)
        EACH_OPERAND(operand, inst)
            if (operand->kind == OPERAND_VIRTUAL && !is_defined[operand->index] && is_debug(inst))
                *operand = (Operand){.kind = OPERAND_NO_REGISTER};
}

const Pass pass_dce = {"dce", "removes instructions whose results are never read", has_virtual_registers,
                       remove_dead_code};
