/* Branches, the structured control-flow pseudos and intrinsics, and exits. */
#include "isa/mir/liveness.h"
#include "isa/mir/query.h"
#include "sim/lower/lower.h"

void jump(Lower *l, StepKind kind, Val condition, Label target)
{
    const u32 slots[] = {scalar_slot(l, low(condition)), scalar_slot(l, high(condition))};

    Step *step = emit_step(l, kind);
    memcpy(step->src[0], slots, sizeof slots);
    step->label = target;
    l->in_prefix = false;
}

static Val lasting_pair(Lower *l)
{
    const u32 slot = new_slots(l, SCALAR, 2);

    PUSH(&l->scratch, l->routine->places, {slot, false});
    PUSH(&l->scratch, l->routine->places, {slot + 1, false});
    return pair(scalar_at(slot), scalar_at(slot + 1));
}

static Val lasting_mask(Lower *l) { return mask_at(l, lasting_pair(l).at[0]); }

static void assign(Lower *l, Val to, Val from)
{
    queue_write(l, low(to), low(from));
    if (to.shape[1])
        queue_write(l, high(to), high(from));
}

/* As prologue insertion reckons it: a callable function that realigns takes that much more. */
static u32 frame_extent(const Routine *routine)
{
    const bool realigns = routine->frame_align > STACK_ALIGN && !routine->function->is_entry;
    return round_up(routine->frame_size, routine->frame_align) + (realigns ? routine->frame_align : 0);
}

void lay_out_frame(Lower *l, Routine *routine)
{
    const Function *function = routine->function;
    Program *program = l->program;
    const bool is_main = function == program->function;
    const FrameLayout frame = is_main ? l->layout->frame : frame_alone(&l->scratch, function);

    routine->object_offsets = frame.offsets;
    routine->frame_size = frame.size;
    routine->frame_align = frame.align;
    routine->spill_slots = NEW(&l->scratch, u32 *, function->stack.count);
    program->frame_align = MAX(program->frame_align, frame.align);
    if (!is_main)
        return;
    for (u32 i = 0; i < function->stack.count; i++) {
        const StackObject *object = &function->stack.at[i];
        const u32 start = (u32)frame.offsets[i];
        PUSH(l->arena, program->objects, {{start, start + (object->in_registers ? 0 : object->size)}, object});
        program->grows_stack |= object->is_variable;
    }
    program->frame_size = frame.size;
    program->own_align = frame.align;
}

Val frame_address(Lower *l, u32 object)
{
    const Routine *routine = l->routine;
    const Val base = l->function->stack.at[object].is_fixed ? routine->entry_stack : routine->frame;

    /* The step is there even for a constant, so that trace_origins can see where the address came from. */
    return emit(l, LANE_frame_address, base, constant((u32)routine->object_offsets[object]), NOTHING, object);
}

void enter_routine(Lower *l)
{
    Routine *routine = l->routine;
    const bool has_frame =
        !routine->frame_is_lowered && (routine->function->stack.count || routine->moves_stack_pointer);

    note_scratch_descriptor(l);
    routine->else_lanes = lasting_mask(l);
    routine->next_exec = lasting_mask(l);
    if (has_frame && !routine->function->is_entry) {
        const Val both = lasting_pair(l), top = OP2(lshr, read_unit(l, UNIT_SP), constant(stack_shift(l->target)));
        const u32 slack = routine->frame_align > STACK_ALIGN ? routine->frame_align - 1 : 0;
        routine->entry_stack = low(both);
        routine->frame = high(both);
        assign(l, both, pair(top, OP2(and, OP2(add, top, constant(slack)), constant(~slack))));
        commit_writes(l);
    }
    routine->moves_stack_pointer &= has_frame;
    if (routine->moves_stack_pointer)
        write_unit(l, UNIT_SP,
                   OP2(shl, OP2(add, routine->entry_stack, constant(frame_extent(routine))),
                       constant(stack_shift(l->target))));
    if (routine->diverges)
        assign(l, routine->entry_exec = lasting_mask(l), exec_mask(l));
    EACH(waiting, routine->schedule) {
        PUSH(&l->scratch, routine->places, {waiting->mask, false});
        PUSH(&l->scratch, routine->places, {waiting->mask + 1, false});
        assign(l, mask_at(l, waiting->mask), NOTHING);
    }
    commit_writes(l);
}

void release_frame(Lower *l)
{
    if (l->routine->moves_stack_pointer)
        write_unit(l, UNIT_SP, OP2(shl, l->routine->entry_stack, constant(stack_shift(l->target))));
    commit_writes(l);
}

void lower_wave_address(Lower *l, const Inst *inst)
{
    (void)inst;
    set_result(l, 0, OP2(lshr, narrow(source_at(l, 1)), constant(stack_shift(l->target))));
}

void lower_stack_allocation(Lower *l, const Inst *inst)
{
    const Val shift = constant(stack_shift(l->target)), top = OP2(lshr, read_unit(l, UNIT_SP), shift);

    l->program->has_calls = true;
    if (inst_is(inst, OP_G_STACKRESTORE)) {
        write_unit(l, UNIT_SP, OP2(shl, narrow(source_at(l, 0)), shift));
    } else if (inst_is(inst, OP_G_STACKSAVE)) {
        set_result(l, 0, top);
    } else {
        const u32 align = immediate_at(l, 2), slack = align > STACK_ALIGN ? align - 1 : 0;
        const Val start = OP2(and, OP2(add, top, constant(slack)), constant(~slack));
        const Val size = low(narrow(source_at(l, 1)));
        l->program->grows_stack = true;
        undefined_if(l, COMPARE(u32, OP2(or, size, OP2(add, start, size)), GREATER, constant(LARGEST_STACK)),
                     EXCUSE_stack_overflow);
        write_unit(l, UNIT_SP, OP2(shl, OP2(add, start, wave_reduce(l, LANE_max_u32, size, NOTHING)), shift));
        set_result(l, 0, start);
    }
}

/* Sets lanes aside for a block of a function that diverges. */
static void send_lanes(Lower *l, Val lanes, u32 block)
{
    const Routine *routine = l->routine;
    const bool goes_back = routine->block_turn[block] <= routine->block_turn[l->block->index];
    const u32 turn = goes_back ? routine->latch_turn[block] : routine->block_turn[block];
    const Val waiting = mask_at(l, routine->schedule.at[turn].mask);

    l->earliest_turn = MIN(l->earliest_turn, turn);
    assign(l, waiting, mask_op(l, LANE_or, waiting, lanes));
}

static void leave(Lower *l, StepKind kind)
{
    commit_writes(l);
    if (l->routine->diverges) {
        Step *step = emit_step(l, STEP_RECONVERGE);
        step->schedule = &l->routine->schedule;
        step->first_turn = l->earliest_turn;
        write_exec(l, l->routine->entry_exec);
    }
    release_frame(l);
    emit_step(l, kind);
}

static void go_to_block(Lower *l, u32 block)
{
    if (!l->routine->diverges) {
        jump(l, STEP_JUMP, NOTHING, block_label(l->routine, block));
        return;
    }
    send_lanes(l, exec_mask(l), block);
    leave(l, STEP_RETURN);
}

static u32 block_at(Lower *l, u32 index)
{
    const Operand *operand = operand_at(l, index);

    if (operand->kind != OPERAND_BLOCK)
        unsupported(l, "%s with no block to go to", l->inst->opcode->name);
    return operand->kind == OPERAND_BLOCK ? operand->index : 0;
}

static void branch_lanes(Lower *l, Val condition, u32 block)
{
    const Val taken = mask_of_lanes(l, condition);

    send_lanes(l, taken, block);
    write_exec(l, mask_op(l, LANE_andn2, exec_mask(l), taken));
}

static void branch(Lower *l, StepKind kind, Val condition, u32 block)
{
    if (l->routine->diverges)
        branch_lanes(l, OP2(xor, any_set(l, condition), constant(kind == STEP_JUMP_IF_ZERO)), block);
    else
        jump(l, kind, condition, block_label(l->routine, block));
}

static Val tested_by(Lower *l, const Inst *branch)
{
    if (!(branch->opcode->traits & (READS_SCC | READS_VCC)))
        return exec_mask(l);
    Operand tested = branch->opcode->traits & READS_SCC ? physical(phys_reg(UNIT_SCC, 32), 0) : vcc_operand(l);
    EACH_OPERAND(operand, branch)
        if (operand_covers(operand, tested.phys.unit))
            tested.flags |= operand->flags & IS_UNDEF;
    return branch->opcode->traits & READS_SCC ? narrow(read_bits(l, &tested)) : read_mask(l, &tested);
}

void lower_branch(Lower *l, const Inst *inst)
{
    const OperationId id = inst->opcode->id;
    const bool if_zero = id == OP_S_CBRANCH_SCC0 || id == OP_S_CBRANCH_VCCZ || id == OP_S_CBRANCH_EXECZ;

    feed_phis(l, true);
    if (id == OP_S_BRANCH || id == OP_G_BR) {
        go_to_block(l, block_at(l, 0));
        return;
    }
    const Val condition = tested_by(l, inst);
    branch(l, if_zero ? STEP_JUMP_IF_ZERO : STEP_JUMP_UNLESS_ZERO, condition, block_at(l, 0));
}

void lower_generic_branch(Lower *l, const Inst *inst)
{
    const Val condition = word_of(source_at(l, 0), 0);

    (void)inst;
    if (l->routine->diverges)
        branch_lanes(l, condition, block_at(l, 1));
    else
        branch(l, STEP_JUMP_UNLESS_ZERO, condition, block_at(l, 1));
}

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

void lower_barrier(Lower *l, const Inst *inst)
{
    (void)inst;
    l->program->has_barriers = true;
    if (l->routine->diverges) {
        const Val some_are_elsewhere = any_set(l, mask_op(l, LANE_xor, exec_mask(l), l->routine->entry_exec));
        emit_test(l, STEP_UNDEFINED, some_are_elsewhere)->excuse = excuse_of(EXCUSE_divergent_barrier);
    }
    emit_step(l, STEP_BARRIER);
}

/* In LLVM's numbering of orderings and scopes. */
static u32 fence_order(Lower *l)
{
    enum { ACQUIRE = 4, RELEASE = 5, SINGLE_THREAD = 0 };

    if (!inst_is(l->inst, OP_G_FENCE) && !inst_is(l->inst, OP_ATOMIC_FENCE))
        return 0;
    const u32 ordering = immediate_at(l, 0);
    if (immediate_at(l, 1) == SINGLE_THREAD)
        return 0;
    return (ordering != RELEASE ? ORDER_ACQUIRE : 0) | (ordering != ACQUIRE ? ORDER_RELEASE : 0);
}

void lower_fence(Lower *l, const Inst *inst)
{
    const u32 order = fence_order(l);

    (void)inst;
    emit_step(l, STEP_FENCE)->order = order;
}

void lower_wait(Lower *l, const Inst *inst)
{
    const u32 immediate = inst->explicit_count ? (u32)inst->operands[inst->explicit_count - 1].value : 0;

    emit_step(l, STEP_WAIT)->wait = wait_of(inst->opcode->id, immediate, l->target);
}

/* LLVM brings lanes back at the top of the block, wherever the pseudo stands, unless the mask is made in between. */
static bool restores_early(const Lower *l, const Inst *inst)
{
    const Operand *mask = restored_mask(inst);

    for (const Inst *earlier = inst->prev; earlier; earlier = earlier->prev)
        EACH_OPERAND(operand, earlier)
            if (!inst_is_phi(earlier) && operand_defines(operand) && operand->kind == mask->kind &&
                (mask->kind == OPERAND_VIRTUAL ? operand->index == mask->index
                                               : phys_overlap(operand->phys, mask->phys)))
                return false;
    return !l->unsupported;
}

static void restore_exec(Lower *l, const Inst *inst)
{
    if (inst->results)
        assign(l, l->routine->else_lanes, exec_mask(l));
    write_exec(l, mask_op(l, LANE_or, exec_mask(l), read_mask(l, restored_mask(inst))));
    commit_writes(l);
}

void restore_exec_early(Lower *l, const Block *block)
{
    for (const Inst *inst = block->first; inst && l->routine->lanes_vary; inst = inst->next) {
        l->inst = inst;
        l->exec = SLOT_EXEC;
        if (restored_mask(inst) && restores_early(l, inst))
            restore_exec(l, inst);
    }
}

void lower_end_cf(Lower *l, const Inst *inst)
{
    if (!restored_mask(inst))
        operand_at(l, inst->explicit_count);
    else if (!restores_early(l, inst))
        restore_exec(l, inst);
}

/* Runs only `taken`, keeps the other active lanes in the result, and skips ahead if none is taken. */
static void split_lanes(Lower *l, Val taken)
{
    write_mask(l, operand_at(l, 0), mask_op(l, LANE_andn2, exec_mask(l), taken));
    write_exec(l, taken);
    feed_phis(l, true);
    jump(l, STEP_JUMP_IF_ZERO, exec_mask(l), block_label(l->routine, block_at(l, 2)));
}

static Val active_in(Lower *l, u32 operand)
{
    return mask_op(l, LANE_and, exec_mask(l), read_mask(l, operand_at(l, operand)));
}
static Val active_outside(Lower *l, Val mask) { return mask_op(l, LANE_andn2, exec_mask(l), mask); }

void lower_if(Lower *l, const Inst *inst)
{
    (void)inst;
    split_lanes(l, active_in(l, 1));
}

void lower_else(Lower *l, const Inst *inst)
{
    lower_end_cf(l, inst);
    split_lanes(l, active_outside(l, l->routine->else_lanes));
}

void lower_if_break(Lower *l, const Inst *inst)
{
    const u32 first = inst_first_source(inst);
    write_mask(l, operand_at(l, 0), mask_op(l, LANE_or, active_in(l, first), read_mask(l, operand_at(l, first + 1))));
}

void lower_loop(Lower *l, const Inst *inst)
{
    (void)inst;
    write_exec(l, active_outside(l, read_mask(l, operand_at(l, 0))));
    feed_phis(l, true);
    jump(l, STEP_JUMP_UNLESS_ZERO, exec_mask(l), block_label(l->routine, block_at(l, 1)));
}

static void write_truth(Lower *l, const Operand *result, Val truth)
{
    if (register_of(l, result) && register_of(l, result)->is_mask)
        write_mask(l, result, choose(l, truth, constant(~0ULL), NOTHING));
    else
        write_value(l, result, truth);
}

/* The intrinsics are not terminators, so the EXEC that they choose waits for the end of the block. */
static void defer_exec(Lower *l, Val taken)
{
    assign(l, l->routine->next_exec, taken);
    l->defers_exec = true;
}

/* The results say whether any lane is taken, and which are not. */
static void split_lanes_later(Lower *l, Val taken)
{
    write_truth(l, operand_at(l, 0), any_set(l, taken));
    write_mask(l, operand_at(l, 1), active_outside(l, taken));
    defer_exec(l, taken);
}

void lower_generic_if(Lower *l, const Inst *inst)
{
    (void)inst;
    split_lanes_later(l, active_in(l, 3));
}

void lower_generic_else(Lower *l, const Inst *inst)
{
    lower_end_cf(l, inst);
    split_lanes_later(l, active_outside(l, l->routine->else_lanes));
}

void lower_generic_loop(Lower *l, const Inst *inst)
{
    const Val staying = active_outside(l, read_mask(l, operand_at(l, 2)));

    (void)inst;
    write_truth(l, operand_at(l, 0), OP2(xor, any_set(l, staying), constant(1)));
    defer_exec(l, staying);
}

Event *new_event(Lower *l, EventKind kind) { return arena_copy(l->arena, &(Event){.kind = (u8)kind}, sizeof(Event)); }

void observe_operand(Lower *l, Event *event, const Operand *operand, u32 position)
{
    const Register *reg = register_of(l, operand);
    const bool is_lane_bit = reg && (reg->is_mask || reg->is_lane_bool);
    Operand narrowed = *operand;

    if (operand->kind == OPERAND_PHYSICAL && operand->flags & IS_IMPLICIT &&
        (operand->phys.unit == UNIT_VCC || operand->phys.unit == UNIT_EXEC))
        narrowed.phys.bits = MIN(operand->phys.bits, l->target.lanes);
    const Wide value = is_lane_bit ? wide(l, read_lane_bits(l, operand), 1)
                       : reg       ? read_generic(l, operand)
                                   : read_bits(l, &narrowed);
    /* Most events have one word, and there is one for every instruction. */
    if (!event->words.capacity) {
        event->words.capacity = words_for(value.bits);
        event->words.at = NEW(l->arena, ObservedWord, event->words.capacity);
    }
    for (u32 i = 0; i < words_for(value.bits); i++) {
        const u32 valid = (u32)low_bits(value.bits - i * 32);
        const Place place = place_of(l, value.words[i]);
        PUSH(l->arena, event->words,
             {place, valid, (u16)position, (u16)i, reg ? 0 : (u16)(operand->phys.unit + i + 1), is_lane_bit,
              .is_undef = !reg && operand->flags & IS_UNDEF, .operand = operand});
    }
}

void observe_unit(Lower *l, Event *event, u32 unit)
{
    const Operand operand = physical(phys_reg(unit, 32), 0);
    observe_operand(l, event, arena_copy(l->arena, &operand, sizeof operand), event->words.count);
}

void observe_value(Lower *l, Event *event, Val word, u32 number)
{
    const Place place = place_of(l, word);
    PUSH(l->arena, event->words, {place, ~0U, (u16)number, .unit = (u16)(number + 1), .is_ambient = true});
}

/* The two sides may state different modes to start from, which is no change that the code makes. */
void observe_mode(Lower *l, Event *event)
{
    const u32 stated_apart = l->program->function->mode ^ l->layout->shown_mode;

    observe_value(l, event, OP2(xor, read_unit(l, UNIT_MODE), constant(stated_apart)), OBSERVED_MODE);
    LAST(event->words).valid = (u32)low_bits(MODE_IEEE + 1);
}

void end_lifetime(Lower *l, const Inst *inst)
{
    if (l->function != l->program->function || !l->routine->has_calls || !inst->count ||
        inst->operands[0].kind != OPERAND_FRAME)
        return;
    Event *event = new_event(l, EVENT_OBJECT_DIES);
    event->object = inst->operands[0].index;
    event->only_outermost = true;
    emit_event(l, event);
}

static Event *observe_uses(Lower *l, EventKind kind, u32 first)
{
    Event *event = new_event(l, kind);

    for (u32 i = first, position = 0; i < l->inst->count; i++)
        if (operand_is_register(&l->inst->operands[i]) && !(l->inst->operands[i].flags & IS_DEF))
            observe_operand(l, event, &l->inst->operands[i], position++);
    return event;
}

void emit_event(Lower *l, const Event *event) { emit_step(l, STEP_EVENT)->event = event; }

void emit_exit(Lower *l, Event *event, ExitKind exit)
{
    event->exit = (u8)exit;
    event->only_outermost = exit != EXIT_END;
    emit_event(l, event);
    leave(l, exit == EXIT_END ? STEP_END : STEP_RETURN);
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
        step->key = (kind == STEP_INPUT ? 1U << 30 : 1U << 16) + key * 64 + i;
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
