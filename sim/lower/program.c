/* Walks a function and those that it calls, block by block, and has each instruction lowered. */
#include "sim/lower/program.h"
#include "isa/mir/convention.h"
#include "isa/mir/query.h"
#include "sim/lower/lower.h"

enum { SPARE_ROWS = 8, MOST_STEPS = 1 << 25, USUAL_STEPS = 6 /* for an instruction */ };

static void lower_unknown(Lower *l, const Inst *inst) { unsupported(l, "%s", inst->opcode->name); }

typedef struct {
    Lowering *lower;
    u32 argument;
} Row;

static const Row lowerings[] = {
#define VALU(...) {lower_valu},
#define SALU(...) {lower_salu},
#define VMEM(...) {lower_vmem},
#define DS(...) {lower_ds},
#define SMEM(...) {lower_smem},
#define MATRIX(...) {lower_matrix},
#define SPECIAL(name, operands, feature, cost, traits, lowering, ...) {lower_##lowering, __VA_ARGS__},
#define GENERIC(name, traits, lowering, argument) {lower_##lowering, argument},
#include "isa/operations.def"
    {lower_unknown},
};

static const Row intrinsic_lowerings[] = {
#define ALU(...) {lower_alu_intrinsic},
#define BUFFER(...) {lower_buffer_intrinsic},
#define INTRINSIC(id, name, traits, lowering, ...) {lower_##lowering, __VA_ARGS__},
#include "isa/intrinsics.def"
    {lower_unsupported},
};

LaneId float_lane(OperationId id) { return lowerings[id].argument; }

LaneId arithmetic_lane(const Inst *inst)
{
    const OperationId id = inst->opcode->id;

    if (lowerings[id].lower == lower_valu)
        return valu_lane(id);
    return lowerings[id].lower == lower_float ? float_lane(id) : LANE_none;
}

static void lower_by(Lower *l, const Inst *inst, Row row)
{
    l->inst = inst;
    l->argument = row.argument;
    row.lower(l, inst);
}

void lower_instruction(Lower *l, const Inst *inst)
{
    lower_by(l, inst, inst->opcode->dual[0] ? (Row){lower_dual} : lowerings[inst->opcode->id]);
}

void lower_intrinsic(Lower *l, const Inst *inst)
{
    const Intrinsic *intrinsic = inst_intrinsic(inst);
    lower_by(l, inst, intrinsic_lowerings[intrinsic ? intrinsic->id : INTRINSIC_UNKNOWN]);
}

void lower_unsupported(Lower *l, const Inst *inst) { unsupported(l, "%s", inst_name(inst)); }

Label new_label(Lower *l) { return l->program->label_count++; }

/* Within an instruction, a label counts as the start of the next. */
void place_label(Lower *l, Label label)
{
    commit_writes(l);
    Step *step = emit_step(l, STEP_LABEL);
    step->label = label;
    step->serial++;
}

Routine *routine_for(Lower *l, const Function *function)
{
    Routine *routine = names_get(&l->routine_by_name, function->name);

    if (routine)
        return routine;
    routine = NEW(l->arena, Routine, 1);
    routine->function = function;
    routine->callee.entry = new_label(l);
    routine->first_block = l->program->label_count;
    l->program->label_count += function->blocks.count;
    PUSH(&l->scratch, l->routines, routine);
    names_add(&l->scratch, &l->routine_by_name, function->name, strlen(function->name), routine);
    return routine;
}

static void begin_steps(Lower *l, const Inst *inst)
{
    const Register *result = inst && inst->results ? register_of(l, inst->operands) : NULL;

    l->inst = inst;
    l->exec = result && result->is_whole_wave ? SLOT_ALL : SLOT_EXEC;
    memset(l->temps_used, 0, sizeof l->temps_used);
}

static void end_steps(Lower *l, u32 first_step)
{
    if (l->program->steps.count > MOST_STEPS)
        unsupported(l, "a function of more than %d steps", MOST_STEPS);
    if (l->unsupported) {
        l->program->steps.count = first_step;
        l->writes.count = 0;
        stop_wave(l, STEP_UNSUPPORTED)->text = l->unsupported;
        l->unsupported = NULL;
    }
    commit_writes(l);
}

/* Of truth values, a generic PHI carries each lane's own, whatever the bank. */
static bool carries_lane_bits(const Lower *l, const Inst *phi)
{
    return register_of(l, phi->operands)->is_lane_bool ||
           (inst_is_generic(phi) && register_of(l, phi->operands)->is_mask);
}

/* As after PHI elimination, each predecessor leaves the value in a register of the PHI's own. */
static Wide incoming_register(Lower *l, const Inst *phi)
{
    Register *reg = register_of(l, phi->operands);
    const bool is_bit = carries_lane_bits(l, phi), is_row = reg->is_row || is_bit;
    const Wide value = wide_zero(l, is_bit ? 32 : reg->words * 32);

    if (!reg->incoming) {
        reg->incoming = NEW(&l->scratch, u32, reg->words);
        for (u32 i = 0; i < words_for(value.bits); i++) {
            reg->incoming[i] = new_slots(l, is_row ? ROW : SCALAR, 1);
            PUSH(l->arena, l->program->undefined_places, {reg->incoming[i], is_row});
        }
    }
    for (u32 i = 0; i < words_for(value.bits); i++)
        value.words[i] = value_at((Place){reg->incoming[i], is_row});
    return value;
}

static bool defined_by_terminator(const Lower *l, const Operand *operand)
{
    const Register *reg = register_of(l, operand);
    return reg && reg->def && reg->def->block == l->block && reg->def->opcode->traits & TERMINATOR;
}

#define EACH_PHI(phi, block) \
    for (const Inst *phi = (block)->first; phi && (inst_is_phi(phi) || phi->opcode->traits & META); phi = phi->next) \
        if (inst_is_phi(phi) && phi->count && phi->operands[0].kind == OPERAND_VIRTUAL)

void feed_phis(Lower *l, bool from_terminators)
{
    const Indexes successors = block_successors(&l->scratch, l->function, l->block);
    const Inst *inst = l->inst;

    commit_writes(l);
    EACH(successor, successors) {
        const u32 visit = l->block->index * 2 + from_terminators + 1;
        if (l->routine->fed_by[*successor] == visit)
            continue;
        l->routine->fed_by[*successor] = visit;
        EACH_PHI(phi, l->function->blocks.at[*successor]) {
            for (const Operand *source = phi->operands + 1; source + 1 < phi->operands + phi->count; source += 2) {
                if (source[1].index != l->block->index || defined_by_terminator(l, source) != from_terminators)
                    continue;
                const Register *reg = register_of(l, phi->operands);
                const Wide to = incoming_register(l, phi);
                l->inst = phi;
                l->exec = reg->is_whole_wave ? SLOT_ALL : SLOT_EXEC;
                const Wide from = carries_lane_bits(l, phi) ? wide(l, read_lane_bits(l, source), 32)
                                  : reg->is_mask            ? wide(l, read_mask(l, source), 64)
                                  : inst_is_generic(phi)    ? read_generic(l, source)
                                                            : read_bits(l, source);
                for (u32 i = 0; i < words_for(to.bits); i++)
                    queue_write(l, to.words[i], word_of(from, i));
                commit_writes(l);
            }
        }
    }
    l->inst = inst;
    l->exec = SLOT_EXEC;
}

static bool restores_exec(const Block *block)
{
    for (const Inst *inst = block->first; inst; inst = inst->next) {
        if (restored_mask(inst))
            return true;
        if (inst_writes_exec(inst))
            return starts_with(inst->opcode->name, "S_OR_") && !(inst->opcode->traits & TERMINATOR);
    }
    return false;
}

static void take_phis(Lower *l, const Block *block)
{
    /* Where lanes rejoin, those that are still off have their values waiting too. */
    const bool rejoins = block->first && inst_is_phi(block->first) && restores_exec(block);

    EACH_PHI(phi, block) {
        begin_steps(l, phi);
        l->exec = rejoins ? SLOT_ALL : l->exec;
        const Wide value = incoming_register(l, phi);
        if (register_of(l, phi->operands)->is_mask && carries_lane_bits(l, phi))
            write_generic(l, phi->operands, value);
        else
            write_bits(
                l, phi->operands,
                (Wide){value.words, MIN(value.bits, MAX(operand_bits(l->function, phi->operands),
                                                        l->target.lanes * register_of(l, phi->operands)->is_mask))});
        commit_writes(l);
    }
}

static void retire(Lower *l, const Inst *inst)
{
    Event *event = new_event(l, EVENT_KINDS);

    for (u32 i = 0; i < inst->count; i++) {
        Operand result = inst->operands[i];
        if (!operand_defines(&result) || inst->opcode->traits & CALLS ||
            (result.kind == OPERAND_PHYSICAL && result.phys.unit >= UNIT_UNMODELLED && result.phys.unit < UNIT_VGPR))
            continue;
        const u32 first = event->words.count;
        result.flags &= IS_IMPLICIT;
        observe_operand(l, event, &result, i);
        for (u32 word = first; word < event->words.count; word++)
            event->words.at[word].operand = &inst->operands[i];
    }
    emit_step(l, STEP_RETIRE)->event = event;
}

static void append_instruction(Lower *l, const Inst *inst)
{
    const u32 first_step = l->program->steps.count;
    /* These may not come back, so they retire before they run. */
    const bool leaves =
        inst->opcode->traits & (TERMINATOR | CALLS) && (inst->opcode->row->cost == COST_BRANCH || !inst->results);

    PUSH(l->arena, l->program->sources, {l->function, inst});
    begin_steps(l, inst);
    if (leaves)
        emit_step(l, STEP_RETIRE)->event = new_event(l, EVENT_KINDS);
    lower_instruction(l, inst);
    end_steps(l, first_step);
    if (!leaves)
        retire(l, inst);
    release_registers(l, inst);
}

static void before_terminators(Lower *l)
{
    const u32 first_step = l->program->steps.count;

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
    const u32 first_step = l->program->steps.count;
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

/* A function whose frame is not lowered has no code to keep its caller's registers, so the call does it. */
static void list_saved_slots(Lower *l, Routine *routine)
{
    const Program *program = l->program;
    Callee *callee = &routine->callee;

    const bool saves_its_own = function_saves_registers(routine->function);
    for (u32 unit = 0; !saves_its_own && unit < UNIT_COUNT; unit++)
        if (bit_test(program->written_units, unit) && function_preserves(routine->function, unit) &&
            (unit < SGPR_COUNT || unit >= UNIT_VGPR))
            PUSH(l->arena, *(unit >= UNIT_VGPR ? &callee->saved_rows : &callee->saved_scalars),
                 program->units[unit].slot);
    /* It may be running already, further up the stack. */
    for (u32 i = 0; routine->has_internal_calls && i < routine->places.count; i++)
        PUSH(l->arena, *(routine->places.at[i].is_row ? &callee->saved_rows : &callee->saved_scalars),
             routine->places.at[i].slot);
}

static bool may_loop(Lower *l)
{
    bool *is_behind = NEW(&l->scratch, bool, l->program->label_count);

    EACH(step, l->program->steps) {
        if (step->kind == STEP_LABEL)
            is_behind[step->label] = true;
        if ((step_has(step, STEP_JUMPS) && is_behind[step->label]) || step->kind == STEP_RECONVERGE ||
            step->kind == STEP_CALL || step->kind == STEP_BLOCK_MOVE)
            return true;
    }
    return false;
}

Program *lower_function(const Function *function, const Layout *layout)
{
    Arena arena = {0};
    Program *program = NEW(&arena, Program, 1);

    program->arena = arena;
    program->function = function;
    program->lanes = function->target.lanes;
    program->slot_count = round_up(SLOT_FIRST_FREE, 16);
    program->stack_unit = layout->stack_unit;
    program->lds_size = function->lds_size;
    program->units[UNIT_EXEC] = (Place){SLOT_EXEC, false};
    program->units[UNIT_EXEC + 1] = (Place){SLOT_EXEC + 1, false};

    Lower lower = {program, layout, &program->arena, .target = function->target, .in_prefix = true}, *l = &lower;
    bit_set(l->seen_units, UNIT_EXEC);
    bit_set(l->seen_units, UNIT_EXEC + 1);
    /* Room for the usual number of steps, since growing the array would leave its copies behind. */
    program->steps.capacity = (function_instruction_count(function) + 4) * USUAL_STEPS;
    program->steps.at = arena_reserve(l->arena, program->steps.capacity * sizeof(Step));
    PUSH(l->arena, program->sources, {function, NULL});
    routine_for(l, function);
    for (u32 i = 0; i < l->routines.count; i++) {
        append_routine(l, l->routines.at[i]);
        program->own_sources = i ? program->own_sources : program->sources.count;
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
