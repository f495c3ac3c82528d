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

static bool never_returns(const Function *function) { return function->ir && function->ir->never_returns; }

/* Whether the function is meant to run off its end, and the units that then hold its results. */
static bool find_results_at_end(const Function *function, u64 *units)
{
    bool is_meant = function_runs_off_end(function) && !never_returns(function);

    if (is_meant)
        function_leftover_units(function, units);
    EACH_INST(inst, function) {
        if (!inst_is(inst, OP_SI_RETURN_TO_EPILOG))
            continue;
        is_meant = true;
        EACH_OPERAND(operand, inst)
            for (u32 word = 0; word < operand_units(operand); word++)
                bit_set(units, operand->phys.unit + word);
    }
    return is_meant;
}

static void run_off_the_end(Lower *l)
{
    const bool is_outermost = l->function == l->program->function;
    u64 units[UNIT_COUNT / 64] = {0};
    const bool is_meant = is_outermost ? find_results_at_end(l->layout->exit_as, units) : !never_returns(l->function);
    Event *event = new_event(l, EVENT_EXIT);

    if (!is_meant) {
        lower_unreachable(l, NULL);
        return;
    }
    for (u32 unit = 0; unit < UNIT_COUNT; unit++)
        if (bit_test(units, unit) && (unit < UNIT_XNACK_MASK || unit == UNIT_SCC || unit >= UNIT_VGPR))
            observe_unit(l, event, unit);
    emit_exit(l, event, EXIT_OFF_THE_END);
}

void leave_block(Lower *l, const Block *block)
{
    const StepKind last = LAST(l->program->steps.latest).kind;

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
