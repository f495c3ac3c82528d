#include "sim/lower/control/exits.h"

#include "isa/mir/liveness.h"
#include "isa/mir/query.h"
#include "sim/lower/build/emit.h"
#include "sim/lower/build/freedoms.h"
#include "sim/lower/build/masks.h"
#include "sim/lower/build/registers.h"
#include "sim/lower/control/branches.h"
#include "sim/lower/control/events.h"
#include "sim/lower/control/phis.h"
#include "sim/lower/lowerings.h"

void lower_unreachable(Lower *l, const Inst *inst)
{
    (void)inst;
    stop_wave(l, STEP_UNDEFINED)->excuse = excuse_of(EXCUSE_unreachable);
}

void lower_unreachable_lanes(Lower *l, const Inst *inst)
{
    (void)inst;
    undefined_if(l, constant(1), EXCUSE_unreachable);
}

void trap_lanes(Lower *l) { emit_test(l, STEP_TRAP, constant(1)); }

void lower_trap(Lower *l, const Inst *inst)
{
    enum { DEBUG_TRAP = 3 };

    if (inst_is_generic(inst) || inst_is(inst, OP_ENDPGM_TRAP) || inst_is(inst, OP_SIMULATED_TRAP))
        trap_lanes(l);
    else if (immediate_at(l, 0) != DEBUG_TRAP)
        stop_wave(l, STEP_TRAP);
}

void emit_exit(Lower *l, Event *event, ExitKind exit)
{
    event->exit = (u8)exit;
    event->only_outermost = exit != EXIT_END;
    emit_event(l, event);
    leave_routine(l, exit == EXIT_END ? STEP_END : STEP_RETURN);
}

void lower_end(Lower *l, const Inst *inst)
{
    (void)inst;
    emit_exit(l, observe_uses(l, EVENT_EXIT, 0), EXIT_END);
}

void lower_return(Lower *l, const Inst *inst)
{
    Event *event = observe_uses(l, EVENT_EXIT, inst->opcode->count);
    const Operand *address = inst->opcode->count && inst->explicit_count ? inst->operands : NULL;

    if (!l->function->is_entry)
        observe_mode(l, event);
    if (address && address->kind == OPERAND_PHYSICAL && address->phys.unit < SGPR_COUNT) {
        for (u32 i = 0; i < 2; i++) {
            event->return_address[i] = place_of(l, read_unit(l, address->phys.unit + i));
            read_unit(l, UNIT_RETURN_ADDRESS + i);
        }
    }
    emit_exit(l, event, EXIT_RETURN);
}

void lower_set_pc(Lower *l, const Inst *inst)
{
    if (inst->block->listed_successors.count == 1)
        go_to_block(l, inst->block->listed_successors.at[0]);
    else
        lower_return(l, inst);
}

static void run_off_the_end(Lower *l)
{
    const Function *original = l->layout->exit_as;
    u64 units[UNIT_COUNT / 64] = {0};
    bool is_expected = function_runs_off_end(original) && !(original->ir && original->ir->never_returns);
    Event *event = new_event(l, EVENT_EXIT);

    if (is_expected)
        function_leftover_units(original, units);
    EACH_INST(inst, original) {
        is_expected |= inst_is(inst, OP_SI_RETURN_TO_EPILOG);
        for (u32 i = 0; inst_is(inst, OP_SI_RETURN_TO_EPILOG) && i < inst->count; i++)
            for (u32 word = 0;
                 inst->operands[i].kind == OPERAND_PHYSICAL && word < words_for(inst->operands[i].phys.bits); word++)
                bit_set(units, inst->operands[i].phys.unit + word);
    }
    for (u32 unit = 0; unit < UNIT_COUNT; unit++)
        if (bit_test(units, unit) && (unit < UNIT_XNACK_MASK || unit == UNIT_SCC || unit >= UNIT_VGPR) &&
            l->function == l->program->function)
            observe_unit(l, event, unit);
    if (l->function != l->program->function)
        is_expected = !(l->function->ir && l->function->ir->never_returns);
    if (is_expected)
        emit_exit(l, event, EXIT_OFF_THE_END);
    else
        lower_unreachable(l, NULL);
}

void leave_block(Lower *l, const Block *block)
{
    const StepKind last = LAST(l->program->steps).kind;

    if (last == STEP_JUMP || last == STEP_RETURN || last == STEP_END)
        return;
    if (block_falls_through(l->function, block)) {
        feed_phis(l, true);
        if (l->routine->diverges)
            go_to_block(l, block->index + 1);
    } else if (block->index + 1 == l->function->blocks.count) {
        run_off_the_end(l);
    } else {
        lower_unreachable(l, NULL);
    }
}
