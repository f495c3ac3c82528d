/* IMPLICIT_DEF, S_NOP and KILL, which tests use to make inputs and to show results. */
#include "isa/mir/query.h"
#include "sim/lower/build/emit.h"
#include "sim/lower/build/registers.h"
#include "sim/lower/build/wide.h"
#include "sim/lower/control/events.h"
#include "sim/lower/lowerings.h"
#include "sim/lower/machine/copies.h"

enum { KEYS_PER_VALUE = 64 };

static void write_inputs(Lower *l, const Operand *result, StepKind kind, u32 key)
{
    const Register *reg = register_of(l, result);
    const bool is_vector = reg ? reg->is_row || reg->is_mask : result->phys.unit >= UNIT_VGPR;
    const u32 bits = reg && (reg->is_mask || reg->is_lane_bool) ? 1 : llt_bits(type_of(l, result));
    const Wide value = wide_zero(l, round_up(bits, 32));

    for (u32 i = 0; i < words_for(bits); i++) {
        value.words[i] = new_temp(l, is_vector ? ROW : SCALAR);
        Step *step = emit_step(l, kind);
        step->dst[0] = value.words[i].at[0];
        step->key = (kind == STEP_INPUT ? FIRST_INPUT_KEY : FIRST_PLACEHOLDER_KEY) + key * KEYS_PER_VALUE + i;
        step->is_scalar = !is_vector;
        /* A test may define every register to leave none free, but the frame is still found through this one. */
        if (!reg && result->phys.unit + i == l->program->stack_unit && l->function->stack.count)
            value.words[i] = read_unit(l, UNIT_SP);
    }
    write_generic(l, result, wide_slice(l, value, 0, operand_covers(result, UNIT_SCC) ? 1 : bits));
}

void lower_implicit_def(Lower *l, const Inst *inst)
{
    const u32 *keys = l->function == l->program->function ? l->layout->placeholder_keys : NULL;
    u32 key = 0;

    if (inst_is_placeholder(inst)) {
        const u32 number = l->routine->next_placeholder++;
        key = keys ? keys[number] : number;
    }
    if (!inst_writes_exec(inst))
        write_inputs(l, operand_at(l, 0), STEP_PLACEHOLDER, key);
}

void lower_nop(Lower *l, const Inst *inst)
{
    const Event *event = observe_uses(l, EVENT_NOP, 0);

    if (event->words.count)
        emit_event(l, event);
    for (u32 i = inst->explicit_count; i < inst->count; i++)
        if (operand_defines(&inst->operands[i]) && !operand_covers(&inst->operands[i], UNIT_EXEC) &&
            !operand_covers(&inst->operands[i], UNIT_MODE))
            write_inputs(l, &inst->operands[i], STEP_INPUT, l->routine->next_nop_input++);
}

void lower_kill(Lower *l, const Inst *inst)
{
    if (!inst->results)
        emit_event(l, observe_uses(l, EVENT_KILL, 0));
    else if (inst->operands[0].kind == OPERAND_VIRTUAL && inst->explicit_count > 1)
        copy_register(l, &inst->operands[0], &inst->operands[1]);
}
