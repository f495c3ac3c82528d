/* Calls to functions inside and outside the file. */
#include "isa/mir/convention.h"
#include "sim/exec/lower/symbols.h"

enum { RETURN_REGISTERS = 32, MOST_INDIRECT_TARGETS = 64, LONGEST_TAIL_CHAIN = 4, UNIT_ITEM_IDS = UNIT_VGPR + 31 };

/* The others are the ABI's own, which a compilation passes or not as it finds them needed. */
static bool is_call_argument(const Operand *operand, const char *mask)
{
    const u32 unit = operand->phys.unit;

    if (operand->kind != OPERAND_PHYSICAL || (operand->flags & (IS_IMPLICIT | IS_DEF | IS_UNDEF)) != IS_IMPLICIT)
        return false;
    return unit >= UNIT_VGPR ? unit != UNIT_ITEM_IDS : unit < 30 && unit >= (strstr(mask, "si_gfx") ? 4U : 16U);
}

static void clobber_registers(Lower *l)
{
    u64 named[UNIT_COUNT / 64] = {0};

    if (!l->routine->named_units) {
        EACH_INST(inst, l->function)
            EACH_OPERAND(operand, inst)
                for (u32 i = 0; operand->kind == OPERAND_PHYSICAL && i < words_for(operand->phys.bits); i++)
                    bit_set(named, operand->phys.unit + i);
        l->routine->named_units = arena_copy(&l->scratch, named, sizeof named);
    }
    /* The scratch descriptor is reserved, so no callee touches it. */
    for (u32 unit = l->target.flat_scratch ? 0 : 4; unit < UNIT_COUNT; unit++)
        if (bit_test(l->routine->named_units, unit) && !call_preserves(l->function, l->inst, unit))
            write_unit(l, unit, junk());
}

static void call_outside(Lower *l, const Inst *inst, const char *name, Val pointer)
{
    const char *mask = call_mask(inst);
    Event *event = new_event(l, EVENT_CALL);
    u32 name_hash = 0;
    Val sum = name ? NOTHING : OP2(hash, low(pointer), high(pointer));

    if (l->options.is_launch) {
        stop_if(l, constant(1), WAVE_UNSUPPORTED,
                arena_printf(l->arena, "a call to %s, which is outside the file", name ? name : "a function"));
        return;
    }
    if (name && equals(name, "printf") && !l->function->selected && l->function->ir && l->options.is_original &&
        l->options.peer && ir_find(&l->options.peer->module->ir, "__printf_alloc"))
        stop_if(l, constant(1), WAVE_UNSUPPORTED, "printf, once llc has turned it into the runtime's protocol,");
    event->callee = name ? name : "a pointer";
    for (const char *at = name; at && *at; at++)
        name_hash = hash_words(name_hash, (u8)*at);
    EACH_OPERAND(operand, inst)
        if (is_call_argument(operand, mask))
            observe_operand(l, event, operand, event->words.count);
    EACH(word, event->words)
        sum = OP2(add, sum, emit(l, LANE_hash, value_at(word->place), NOTHING, NOTHING, word->unit));
    emit_event(l, event);
    commit_writes(l);

    const Val kept = emit(l, LANE_hash, sum, constant(name_hash), NOTHING, 0);
    clobber_registers(l);
    commit_writes(l);
    for (u32 i = 0; i < (inst->opcode->traits & TERMINATOR ? RETURN_REGISTERS : inst->count); i++) {
        const Operand result = inst->opcode->traits & TERMINATOR
                                   ? physical(phys_reg(UNIT_VGPR + i, 32), IS_DEF | IS_IMPLICIT)
                                   : inst->operands[i];
        for (u32 word = 0;
             result.kind == OPERAND_PHYSICAL && (result.flags & (IS_DEF | IS_IMPLICIT)) == (IS_DEF | IS_IMPLICIT) &&
             word < words_for(result.phys.bits);
             word++) {
            const u32 unit = result.phys.unit + word;
            if (unit < SGPR_COUNT || unit >= UNIT_VGPR)
                write_unit(l, unit,
                           emit(l, LANE_hash, unit >= UNIT_VGPR ? kept : first_lane(l, kept), NOTHING, NOTHING, unit));
        }
    }
    commit_writes(l);
}

static void call_inside(Lower *l, const Function *callee, bool is_tail)
{
    const Routine *routine = routine_for(l, callee);

    l->routine->has_internal_calls = true;
    if (is_tail)
        release_frame(l);
    emit_step(l, STEP_CALL)->data = &routine->callee;
}

static bool is_callable(const Function *function)
{
    return function && function->blocks.count && !function->is_entry && !function->failed_isel;
}

static void call_through_pointer(Lower *l, const Inst *inst, Val pointer)
{
    const Module *module = l->function->module,
                 *first = l->options.peer && !l->options.is_original ? l->options.peer->module : module;
    const Val target = pair(first_lane(l, low(pointer)), first_lane(l, high(pointer)));
    Label *done = new_label(l);

    for (u32 i = 0; module->functions.count <= MOST_INDIRECT_TARGETS && i < module->functions.count; i++) {
        const Function *callee = module->functions.at[i];
        if (!is_callable(callee) || !callee->ir || callee->target.lanes != l->target.lanes)
            continue;
        Label *next = new_label(l);
        jump(l, STEP_JUMP_UNLESS_ZERO,
             OP2(xor_b64, target, constant(symbol_address(symbol_number(module, first, callee->name)))), next);
        stop_if(l, COMPARE(u64, pointer, LESS | GREATER, target), WAVE_UNSUPPORTED,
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

/* A function outside the file fills them all. One inside leaves those that it does not return as they happen to be. */
static u64 returned_vgprs(const Function *function, u32 depth)
{
    u64 returned = 0;

    if (!is_callable(function))
        return low_bits(RETURN_REGISTERS);
    EACH(block, function->blocks) {
        const Inst *exit = (*block)->last && inst_is_exit((*block)->last) ? (*block)->last : NULL;
        const char *next = exit && exit->opcode->traits & CALLS ? callee_name(function->module, exit) : NULL;
        if (next && depth && !returned)
            returned = returned_vgprs(module_find(function->module, next), depth - 1);
        for (u32 i = 0; exit && !(exit->opcode->traits & CALLS) && i < exit->count; i++)
            for (u32 vgpr = 0; vgpr < RETURN_REGISTERS; vgpr++)
                returned |= (u64)operand_covers(&exit->operands[i], UNIT_VGPR + vgpr) << vgpr;
    }
    return returned;
}

static void call_by_name(Lower *l, const Inst *inst, const char *name)
{
    const Function *callee = module_find(l->function->module, name);

    if (is_callable(callee) && callee->target.lanes == l->target.lanes)
        call_inside(l, callee, inst->opcode->traits & TERMINATOR);
    else
        call_outside(l, inst, name, NOTHING);
}

/* The hardware goes where the pointer says, whatever name stands beside it. */
static void call_by_computed_address(Lower *l, const Inst *inst, const char *name, u64 address)
{
    const Val pointer = narrow(read_bits(l, operand_at(l, inst->results)));
    const Val target = pair(first_lane(l, low(pointer)), first_lane(l, high(pointer)));
    Label *astray = new_label(l), *done = new_label(l);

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
    const Function *callee = name ? module_find(l->function->module, name) : NULL;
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
    EACH_BIT(i, returned_vgprs(callee, LONGEST_TAIL_CHAIN))
        observe_unit(l, event, UNIT_VGPR + (u32)i);
    emit_exit(l, event, EXIT_TAIL_CALL);
}
