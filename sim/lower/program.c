/* Walks a function and those that it calls, block by block, and has each instruction lowered. */
#include "sim/lower/program.h"

#include "isa/mir/convention.h"
#include "isa/mir/query.h"
#include "sim/lower/analysis.h"
#include "sim/lower/build/emit.h"
#include "sim/lower/build/masks.h"
#include "sim/lower/build/recycling.h"
#include "sim/lower/build/registers.h"
#include "sim/lower/control/calls.h"
#include "sim/lower/control/events.h"
#include "sim/lower/control/exits.h"
#include "sim/lower/control/frame.h"
#include "sim/lower/control/phis.h"
#include "sim/lower/control/schedule.h"
#include "sim/lower/control/structured.h"
#include "sim/lower/float/fast_math.h"
#include "sim/lower/lowerings.h"

enum { SPARE_ROWS = 8 };

static void retire(Lower *l, const Inst *inst)
{
    Event *event = new_event(l, EVENT_RESULTS);

    for (u32 i = 0; i < inst->count; i++) {
        Operand result = inst->operands[i];
        if (!operand_defines(&result) || inst->opcode->traits & CALLS ||
            (result.kind == OPERAND_PHYSICAL && unit_is_unmodelled(result.phys.unit)))
            continue;
        const u32 first = event->words.count;
        result.flags &= IS_IMPLICIT;
        observe_operand(l, event, &result, i);
        for (u32 word = first; word < event->words.count; word++)
            event->words.at[word].operand = &inst->operands[i];
    }
    emit_step(l, STEP_RETIRE)->event = event;
}

static bool writes_exec_since(const Lower *l, u32 first_step)
{
    for (u32 i = first_step; i < l->program->steps.latest.count; i++)
        if (l->program->steps.latest.at[i].dst[0] == SLOT_EXEC ||
            l->program->steps.latest.at[i].dst[0] == SLOT_EXEC + 1)
            return true;
    return false;
}

static void append_instruction(Lower *l, const Inst *inst)
{
    arena_reuse(&l->values);
    page_steps(l->arena, &l->program->steps);

    const u32 first_step = l->program->steps.latest.count;
    /* These may not come back, so they retire before they run. */
    const bool leaves =
        inst->opcode->traits & (TERMINATOR | CALLS) && (inst->opcode->row->cost == COST_BRANCH || !inst->results);

    PUSH(l->arena, l->program->sources, {l->function, inst});
    begin_steps(l, inst);
    if (leaves)
        emit_step(l, STEP_RETIRE)->event = new_event(l, EVENT_RESULTS);
    lower_instruction(l, inst);
    end_steps(l, first_step);
    if (!leaves)
        retire(l, inst);
    if (!leaves && writes_exec_since(l, first_step))
        emit_step(l, STEP_NEW_EXEC);
    release_registers(l, inst);
}

static void before_terminators(Lower *l)
{
    const u32 first_step = l->program->steps.latest.count;

    begin_steps(l, l->block->last);
    feed_phis(l, false);
    if (l->defers_exec)
        write_exec(l, l->routine->next_exec);
    l->defers_exec = false;
    end_steps(l, first_step);
}

static void append_block(Lower *l, const Block *block)
{
    bool fed = false;

    l->block = block;
    place_label(l, block_label(l->routine, block->index));
    l->in_prefix &= !block->index;
    l->earliest_turn = l->routine->diverges ? l->routine->block_turn[block->index] : 0;
    take_phis(l, block);
    begin_steps(l, block->first);
    restore_exec_early(l, block);
    for (const Inst *inst = block->first; inst; inst = inst->next) {
        if (!fed)
            recycle_rows(l);
        if (inst->opcode->traits & TERMINATOR && !fed) {
            before_terminators(l);
            fed = true;
        }
        if (!(inst->opcode->traits & META))
            append_instruction(l, inst);
        else if (inst_is(inst, OP_LIFETIME_END))
            end_lifetime(l, inst);
    }
    if (!fed)
        before_terminators(l);
    const u32 first_step = l->program->steps.latest.count;
    begin_steps(l, block->last);
    leave_block(l, block);
    end_steps(l, first_step);
}

static void append_routine(Lower *l, Routine *routine)
{
    const Function *function = routine->function;

    l->routine = routine;
    l->function = function;
    l->scc_is_row = l->index_mode = false;
    l->free_slots[SCALAR].count = l->free_slots[ROW].count = 0;
    routine->fed_by = NEW(&l->scratch, u32, function->blocks.count);
    analyse_routine(l, routine);
    link_fast_math(l, routine);
    lay_out_frame(l, routine);
    if (routine->diverges)
        schedule_blocks(l, routine);
    PUSH(l->arena, l->program->functions, {function, routine->callee.entry, routine->first_block});
    place_label(l, routine->callee.entry);
    routine->first_serial = l->program->sources.count;
    begin_steps(l, NULL);
    enter_routine(l);
    EACH(block, function->blocks)
        append_block(l, *block);
    if (!function->blocks.count)
        emit_step(l, STEP_RETURN);
    l->in_prefix = false;
}

static void save_across_call(Lower *l, Callee *callee, Place place)
{
    if (place.is_row)
        PUSH(l->arena, callee->saved_rows, place.slot);
    else
        PUSH(l->arena, callee->saved_scalars, place.slot);
}

static void list_saved_slots(Lower *l, Routine *routine)
{
    const Program *program = l->program;

    /* A function whose frame is not lowered has no code to keep its caller's registers, so the call does it. */
    if (!function_saves_registers(routine->function))
        for (u32 unit = 0; unit < UNIT_COUNT; unit++)
            if (bit_test(program->written_units, unit) && unit_is_numbered(unit) &&
                function_preserves(routine->function, unit))
                save_across_call(l, &routine->callee, program->units[unit]);
    /* It may be running already, further up the stack. */
    if (routine->has_internal_calls)
        EACH(place, routine->places)
            save_across_call(l, &routine->callee, *place);
}

static bool may_loop(Lower *l)
{
    bool *is_behind = NEW(&l->scratch, bool, l->program->label_count);

    EACH_STEP(step, l->program->steps) {
        if (step->kind == STEP_LABEL)
            is_behind[step->label] = true;
        if ((step_has(step, STEP_JUMPS) && is_behind[step->label]) || step->kind == STEP_RECONVERGE ||
            step->kind == STEP_CALL || step->kind == STEP_BLOCK_MOVE)
            return true;
    }
    return false;
}

/* Room that is never used costs nothing, and growing costs a copy. */
static u32 likely_steps(const Function *function)
{
    enum { FOR_ANY = 128, FOR_AN_INSTRUCTION = 8 };
    u32 steps = FOR_ANY;

    EACH_INST(inst, function)
        steps += FOR_AN_INSTRUCTION;
    return MIN(steps, MOST_PLAIN_STEPS + STEPS_OF_PART);
}

Program *lower_function(const Function *function, const Layout *layout)
{
    Arena arena = {0};
    Program *program = NEW(&arena, Program, 1);

    program->arena = arena;
    program->function = function;
    program->lanes = function->target.lanes;
    program->stack_unit = layout->stack_unit;
    program->lds_size = function->lds_size;
    program->units[UNIT_EXEC] = (Place){SLOT_EXEC, false};
    program->units[UNIT_EXEC + 1] = (Place){SLOT_EXEC + 1, false};

    Lower lower = {program, layout, &program->arena, .target = function->target, .in_prefix = true}, *l = &lower;
    reserve_common_slots(l);
    bit_set(l->seen_units, UNIT_EXEC);
    bit_set(l->seen_units, UNIT_EXEC + 1);
    RESERVE(&program->steps.arena, program->steps.latest, likely_steps(function));
    PUSH(l->arena, program->sources, {function, NULL});
    routine_for(l, function);
    for (u32 i = 0; i < l->routines.count; i++) {
        append_routine(l, l->routines.at[i]);
        if (i == 0)
            program->own_sources = program->sources.count;
    }
    program->spare_rows = new_slots(l, ROW, SPARE_ROWS);
    if (program->has_outside_calls) {
        program->callee_row = new_slots(l, ROW, 1);
        program->callee_mask = new_slots(l, SCALAR, 2);
    }
    program->has_loops = may_loop(l);
    if (l->routines.at[0]->has_internal_calls)
        EACH(routine, l->routines)
            list_saved_slots(l, *routine);
    arena_free(&l->values);
    arena_free(&l->scratch);
    return program;
}

Program *lower_alone(const Function *function)
{
    Arena arena = {0};
    const Layout layout = layout_alone(&arena, function);
    Program *program = lower_function(function, &layout);

    arena_free(&arena);
    return program;
}
