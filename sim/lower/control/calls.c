#include "sim/lower/control/calls.h"

#include "isa/mir/convention.h"
#include "isa/mir/query.h"
#include "sim/lower/build/emit.h"
#include "sim/lower/build/freedoms.h"
#include "sim/lower/build/masks.h"
#include "sim/lower/build/registers.h"
#include "sim/lower/build/symbols.h"
#include "sim/lower/build/wide.h"
#include "sim/lower/control/branches.h"
#include "sim/lower/control/events.h"
#include "sim/lower/control/exits.h"
#include "sim/lower/control/frame.h"
#include "sim/lower/lowerings.h"
#include "sim/lower/memory/scratch.h"

enum { MOST_INDIRECT_TARGETS = 64, LONGEST_TAIL_CHAIN = 4 };

static void narrow_to_what_is_asked(ObservedWord *word, const IrSymbol *callee)
{
    u32 asked = 0;

    for (Argument argument = 0; argument < ARG_COUNT; argument++) {
        const LaunchArgument *passed = launch_argument(argument);
        if (!phys_covers(passed->reg, word->unit - 1U))
            continue;
        word->is_ambient = true;
        if (!ir_attribute(callee, passed->waiver))
            asked |= passed->mask;
    }
    if (word->is_ambient)
        word->valid &= asked;
}

static bool is_passed(const Operand *operand)
{
    return operand->kind == OPERAND_PHYSICAL && (operand->flags & (IS_IMPLICIT | IS_DEF)) == IS_IMPLICIT &&
           (operand->phys.unit >= UNIT_VGPR || operand->phys.unit < UNIT_RETURN_ADDRESS);
}

static bool is_scratch_descriptor(const Lower *l, const Operand *operand)
{
    return !l->target.flat_scratch && operand->phys.unit < SCRATCH_DESCRIPTOR_SGPRS;
}

/* The rest of the register is the caller's to fill with anything. */
static void narrow_to_its_type(ObservedWord *word, const ArgumentRegisters *registers)
{
    const i32 index = find_argument_register(registers, word->unit - 1U);
    const IrArgument *argument = index < 0 ? NULL : registers->at[index].argument;

    if (argument && argument->promise.bits && argument->elements == 1 && !argument->promise.extends_zero &&
        !argument->promise.extends_sign)
        word->valid &= (u32)low_bits(argument->promise.bits);
}

static void observe_arguments(Lower *l, Event *event, const IrSymbol *callee, Val address)
{
    const bool has_launch_registers = call_passes_launch_arguments(l->inst);

    EACH_OPERAND(operand, l->inst) {
        if (is_passed(operand) && !is_scratch_descriptor(l, operand))
            observe_operand(l, event, operand, event->words.count);
        else if (is_passed(operand) && operand->phys.bits == SCRATCH_DESCRIPTOR_SGPRS * 32)
            check_scratch_descriptor(l, operand);
    }
    EACH(word, event->words) {
        narrow_to_its_type(word, event->call->arguments);
        if (has_launch_registers)
            narrow_to_what_is_asked(word, callee);
    }
    observe_value(l, event, low(address), OBSERVED_CALLEE);
    observe_value(l, event, high(address), OBSERVED_CALLEE + 1);
    observe_mode(l, event);
}

/* The most that the signature, the stores before the call or the adjustment after it say. */
static u32 stack_argument_bytes(const Inst *call, const OutsideCall *outside)
{
    u32 bytes = outside->arguments->stack_bytes;
    const Inst *after = call->next, *before = call->prev;

    while (after && !(after->opcode->traits & CALLS) && !inst_is(after, OP_ADJCALLSTACKDOWN))
        after = after->next;
    if (after && inst_is(after, OP_ADJCALLSTACKDOWN) && after->explicit_count > 1)
        bytes = MAX(bytes, (u32)after->operands[1].value);
    for (; before && !(before->opcode->traits & CALLS); before = before->prev)
        bytes = MAX(bytes, before->memory ? before->memory->argument_end : 0);
    return bytes;
}

/* What all calls of one outside function share. */
typedef struct {
    IrCall promises;
    ArgumentRegisters arguments;
} Contract;

static const Contract *contract_of(Lower *l, const char *name)
{
    const char *key = name ? name : "";
    Contract *known = names_get(&l->routine->contracts, key);

    if (!known) {
        const IrSymbol *callee = name ? ir_find(&l->function->module->ir, name) : NULL;
        known = NEW(l->arena, Contract, 1);
        known->promises = describe_call(l->arena, l->function, name);
        known->arguments = place_arguments(l->target, ir_convention(callee), known->promises.arguments);
        names_add(&l->scratch, &l->routine->contracts, key, strlen(key), known);
    }
    return known;
}

Val with_promised_result(Lower *l, Val value, u32 bits)
{
    if (!l->function->ir)
        return value;
    return low(
        poison_outside_ranges(l, wide(l, value, bits), &contract_of(l, inst_name(l->inst))->promises.result.promise)
            .words[0]);
}

static void clobber_registers(Lower *l)
{
    u64 named[UNIT_COUNT / 64] = {0};

    if (!l->routine->named_units) {
        EACH_INST(inst, l->function)
            EACH_OPERAND(operand, inst)
                for (u32 i = 0; i < operand_units(operand); i++)
                    bit_set(named, operand->phys.unit + i);
        l->routine->named_units = arena_copy(&l->scratch, named, sizeof named);
    }
    /* The scratch descriptor is reserved, so no callee touches it. */
    for (u32 unit = l->target.flat_scratch ? 0 : SCRATCH_DESCRIPTOR_SGPRS; unit < UNIT_COUNT; unit++)
        if (bit_test(l->routine->named_units, unit) && !call_preserves(l->function, l->inst, unit))
            write_unit(l, unit, undef());
}

static void add_result(Lower *l, OutsideCall *call, u32 unit)
{
    const Shape shape = unit >= UNIT_VGPR ? ROW : SCALAR;

    if (unit_is_numbered(unit))
        PUSH(l->arena, call->results, {{new_temp(l, shape).at[0], shape == ROW}, unit});
}

static u32 declared_results(const IrSymbol *callee)
{
    return callee && callee->is_function ? MIN(callee->result.registers, RETURN_REGISTERS) : RETURN_REGISTERS;
}

static void list_results(Lower *l, OutsideCall *call, const IrSymbol *callee)
{
    if (l->inst->opcode->traits & TERMINATOR) {
        for (u32 i = 0; i < declared_results(callee); i++)
            add_result(l, call, UNIT_VGPR + i);
        return;
    }
    EACH_OPERAND(operand, l->inst)
        if (operand->kind == OPERAND_PHYSICAL && operand->flags & IS_DEF && operand->flags & IS_IMPLICIT)
            for (u32 word = 0; word < words_for(operand->phys.bits); word++)
                add_result(l, call, operand->phys.unit + word);
}

static void call_outside(Lower *l, const Inst *inst, const char *name, Val address)
{
    const IrSymbol *callee = name ? ir_find(&l->function->module->ir, name) : NULL;

    stop_if(l, constant(1), STEP_STAND_IN,
            arena_printf(l->arena, "a call to %s, which is outside the file", name ? name : "a function"));
    if (l->function->emission && !l->function->emission->source && inst->count == inst->explicit_count)
        stop_if(l, constant(1), STEP_UNSUPPORTED, "a call out of emitted code, with no MIR to tell its arguments,");
    Event *event = new_event(l, EVENT_CALL);
    OutsideCall *call = NEW(l->arena, OutsideCall, 1);
    call->name = name;
    const Contract *contract = contract_of(l, name);
    call->promises = &contract->promises;
    call->arguments = &contract->arguments;
    call->stack_bytes = stack_argument_bytes(inst, call);
    call->is_tail = inst->opcode->traits & TERMINATOR;
    if (call->is_tail)
        release_frame(l);
    call->stack_pointer = place_of(l, OP2(lshr, read_unit(l, UNIT_SP), constant(stack_shift(l->target)))).slot;
    event->call = call;
    observe_arguments(l, event, callee, address);
    list_results(l, call, callee);
    emit_event(l, event);
    l->program->has_outside_calls = true;
    if (ir_attribute(callee, "noreturn"))
        trap_lanes(l);

    clobber_registers(l);
    commit_writes(l);
    EACH(result, call->results)
        write_unit(l, result->unit, value_at(result->place));
    commit_writes(l);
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

static void call_inside(Lower *l, const Function *callee, bool is_tail)
{
    const Routine *routine = routine_for(l, callee);

    l->routine->has_internal_calls = l->program->has_inside_calls = true;
    if (is_tail)
        release_frame(l);
    emit_step(l, STEP_CALL)->callee = &routine->callee;
}

static bool is_callable(const Function *function)
{
    return function && function->blocks.count && !function->is_entry && !function->failed_isel;
}

static Val function_address(const Lower *l, const char *name)
{
    return constant(symbol_address(symbol_number(l->function->module, l->layout->numbering, name)));
}

static void call_through_pointer(Lower *l, const Inst *inst, Val pointer)
{
    const Module *module = l->function->module;
    const Val target = pair(first_lane(l, low(pointer)), first_lane(l, high(pointer)));
    const u32 targets = module->functions.count <= MOST_INDIRECT_TARGETS ? module->functions.count : 0;
    const Label done = new_label(l);

    if (!l->function->selected && inst_is(inst, OP_G_SI_CALL))
        undefined_if(l, COMPARE(u64, pointer, EQUAL, NOTHING), EXCUSE_null_call);
    for (u32 i = 0; i < targets; i++) {
        const Function *callee = module->functions.at[i];
        if (!is_callable(callee) || !callee->ir || callee->target.lanes != l->target.lanes)
            continue;
        const Label next = new_label(l);
        jump(l, STEP_JUMP_UNLESS_ZERO, OP2(xor_b64, target, function_address(l, callee->name)), next);
        stop_if(l, COMPARE(u64, pointer, LESS | GREATER, target), STEP_UNSUPPORTED,
                "a generic call whose lanes go to different functions");
        call_inside(l, callee, inst->opcode->traits & TERMINATOR);
        jump(l, STEP_JUMP, NOTHING, done);
        place_label(l, next);
    }
    call_outside(l, inst, NULL, pointer);
    place_label(l, done);
}

/* With aliases followed; NULL for a call through a pointer. */
static const char *callee_name(const Module *module, const Inst *call)
{
    const Operand *named = call->results + 1 < call->explicit_count ? &call->operands[call->results + 1] : NULL;
    const char *name = named && named->kind == OPERAND_SYMBOL ? named->symbol : NULL;
    const IrSymbol *symbol = name ? ir_find(&module->ir, name) : NULL;

    return symbol ? symbol->name : name;
}

static u64 vgprs_named_by(const Inst *exit)
{
    u64 named = 0;

    EACH_OPERAND(operand, exit)
        for (u32 vgpr = 0; vgpr < RETURN_REGISTERS; vgpr++)
            named |= (u64)operand_covers(operand, UNIT_VGPR + vgpr) << vgpr;
    return named;
}

/* A function outside the file fills them all. One inside leaves those that it does not return as they happen to be. */
static u64 returned_vgprs(const Module *module, const char *name, u32 depth)
{
    const Function *function = name ? module_find(module, name) : NULL;
    u64 returned = 0;

    if (!is_callable(function))
        return low_bits(declared_results(name ? ir_find(&module->ir, name) : NULL));
    EACH(block, function->blocks) {
        const Inst *exit = (*block)->last;
        if (!exit || !inst_is_exit(exit))
            continue;
        if (!(exit->opcode->traits & CALLS)) {
            returned |= vgprs_named_by(exit);
            continue;
        }
        const char *next = callee_name(function->module, exit);
        if (next && depth && !returned)
            returned = returned_vgprs(module, next, depth - 1);
    }
    return returned;
}

static void call_by_name(Lower *l, const Inst *inst, const char *name)
{
    const Function *callee = module_find(l->function->module, name);

    if (is_callable(callee) && callee->target.lanes == l->target.lanes)
        call_inside(l, callee, inst->opcode->traits & TERMINATOR);
    else
        call_outside(l, inst, name, function_address(l, name));
}

/* The hardware goes where the pointer says, whatever name stands beside it. */
static void call_by_computed_address(Lower *l, const Inst *inst, const char *name, u64 address)
{
    const Val pointer = narrow(read_bits(l, operand_at(l, inst->results)));
    const Val target = pair(first_lane(l, low(pointer)), first_lane(l, high(pointer)));
    const Label astray = new_label(l), done = new_label(l);

    jump(l, STEP_JUMP_UNLESS_ZERO, OP2(xor_b64, target, constant(address)), astray);
    call_by_name(l, inst, name);
    jump(l, STEP_JUMP, NOTHING, done);
    place_label(l, astray);
    call_outside(l, inst, NULL, pointer);
    place_label(l, done);
}

void lower_call(Lower *l, const Inst *inst)
{
    const char *name = callee_name(l->function->module, inst);
    const bool is_tail = inst->opcode->traits & TERMINATOR;
    u64 address;

    l->program->has_calls = true;
    l->in_prefix = false;
    if (!name)
        call_through_pointer(l, inst, narrow(read_bits(l, operand_at(l, inst->results))));
    else if (computes_callee_address(l, inst, &address))
        call_by_computed_address(l, inst, name, address);
    else
        call_by_name(l, inst, name);
    if (inst->results)
        write_value(l, inst->operands, constant((u64)REGION_CODE << 32));
    if (!is_tail)
        return;
    Event *event = new_event(l, EVENT_EXIT);
    EACH_BIT(i, returned_vgprs(l->function->module, name, LONGEST_TAIL_CHAIN))
        observe_unit(l, event, UNIT_VGPR + (u32)i);
    emit_exit(l, event, EXIT_TAIL_CALL);
}
