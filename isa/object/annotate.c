#include "isa/object/annotate.h"

#include "isa/mir/edit.h"
#include "isa/mir/query.h"

typedef struct {
    VEC(const Inst *) insts;
    u32 taken;
} Alike;

static bool is_return(const Inst *inst)
{
    return inst_is(inst, OP_S_SETPC_B64_return) || inst_is(inst, OP_SI_RETURN) ||
           (inst_is(inst, OP_S_SETPC_B64) && inst->block->listed_successors.count != 1);
}

static bool is_call(const Inst *inst) { return inst->opcode->traits & CALLS; }

static const Operand *callee_of(const Inst *call)
{
    const Operand *named = call->results + 1 < call->explicit_count ? &call->operands[call->results + 1] : NULL;
    return named && named->kind == OPERAND_SYMBOL ? named : NULL;
}

static bool is_computation(const Inst *inst)
{
    const Family family = inst->opcode->row->family;
    return family != FAMILY_SPECIAL && family != FAMILY_UNKNOWN && family != FAMILY_GENERIC;
}

static bool identifies(const OperandSpec *spec)
{
    return spec->role == ROLE_OFFSET0 || spec->role == ROLE_OFFSET1 ||
           (spec->takes != TAKES_IMMEDIATE && spec->role != ROLE_OLD && spec->role != ROLE_DST_IN && !spec->tied);
}

/* Equal for an instruction and its encoding, which may name a half of a register by another row. */
static u64 likeness(const Inst *inst)
{
    enum { KEPT_OF_OFFSET = 0xfff, SYMBOLIC = 1 };
    const Opcode *opcode = inst->opcode;
    const Operation *row = opcode->row;
    u64 sum = opcode_is_memory(opcode)
                  ? scramble((u64)row->family << 32 | (u64)opcode->segment << 16 | (row->access & ATOMIC))
                  : opcode->id;

    if (is_call(inst))
        return scramble(CALLS | (opcode->traits & TERMINATOR));
    if (is_return(inst))
        return scramble(EXITS);
    if (opcode->id == OP_UNKNOWN)
        return sum;
    for (u32 i = 0; i < MIN(opcode->count, inst->explicit_count); i++) {
        const OperandSpec *spec = &opcode->operands[i];
        const Operand *operand = &inst->operands[i];
        const u64 kept =
            spec->takes == TAKES_IMMEDIATE ? KEPT_OF_OFFSET : low_bits(type_bits(spec->type) == 16 ? 16 : 32);
        u64 value = operand->kind == OPERAND_IMMEDIATE ? (u64)operand->value & kept : SYMBOLIC;
        if (operand->kind == OPERAND_PHYSICAL)
            value = (u64)(operand->phys.unit + 1) << 32;
        if (identifies(spec))
            sum += scramble(value ^ (u64)(spec->role + 1) << 48);
    }
    return sum;
}

static Alike *alike_to(Arena *arena, Names *all, const Inst *inst)
{
    const u64 key = likeness(inst);
    Alike *alike = names_find(all, (const char *)&key, sizeof key);

    if (!alike) {
        alike = NEW(arena, Alike, 1);
        names_add(arena, all, arena_copy(arena, &key, sizeof key), sizeof key, alike);
    }
    return alike;
}

typedef VEC(Operand) Operands;

static Operands first_operands(Arena *arena, const Inst *inst, u32 count)
{
    return (Operands){arena_copy(arena, inst->operands, count * sizeof(Operand)), count, count};
}

static void add_implicit(Arena *arena, Operands *operands, const Inst *from)
{
    for (u32 i = from->explicit_count; i < from->count; i++)
        if (from->operands[i].kind == OPERAND_PHYSICAL)
            PUSH(arena, *operands, physical(from->operands[i].phys, from->operands[i].flags));
}

static void borrow_call(Function *function, Inst *inst, const Inst *peer, bool is_same_code)
{
    Arena *arena = &function->module->arena;
    Operands operands = first_operands(arena, inst, inst->explicit_count);

    if (is_same_code && callee_of(peer) && !callee_of(inst))
        operands.at[inst->results + 1] = *callee_of(peer);
    EACH_OPERAND(operand, peer)
        if (operand->kind == OPERAND_OTHER && operand->mask)
            LAST(operands) = *operand;
    add_implicit(arena, &operands, peer);
    inst_set(function, inst, inst->opcode, operands.at, operands.count);
}

static void borrow_implicit(Function *function, Inst *inst, const Inst *peer)
{
    Arena *arena = &function->module->arena;
    Operands operands = first_operands(arena, inst, inst->explicit_count);

    add_implicit(arena, &operands, peer);
    inst_set(function, inst, inst->opcode, operands.at, operands.count);
}

static void borrow(Function *function, Inst *inst, const Inst *peer)
{
    inst->memory = peer->memory;
    inst->trailer = peer->memory ? strstr(peer->trailer, "::") ?: "" : "";
    if (is_call(inst))
        borrow_call(function, inst, peer, true);
    else if (is_return(inst) || inst->opcode->traits & INDEXED || inst_is(inst, OP_S_NOP) || inst_is(inst, OP_S_ENDPGM))
        borrow_implicit(function, inst, peer);
    EACH_OPERAND(operand, inst) {
        bool is_undefined = false, is_read = false;
        EACH_OPERAND(other, peer) {
            const bool is_same = !(other->flags & IS_DEF) && operand->kind == OPERAND_PHYSICAL &&
                                 operand_covers(other, operand->phys.unit);
            is_undefined |= is_same && other->flags & IS_UNDEF;
            is_read |= is_same && !(other->flags & (IS_UNDEF | IS_IMPLICIT));
        }
        if (is_undefined && !is_read && !(operand->flags & IS_DEF))
            operand->flags |= IS_UNDEF;
    }
}

static bool has_symbol_or_label(const Inst *inst)
{
    EACH_OPERAND(operand, inst)
        if (operand->kind == OPERAND_SYMBOL || operand->kind == OPERAND_OTHER)
            return true;
    return false;
}

/* Pairs each instruction with the peer's next of its likeness, or NULL. Returns whether all of the peer's work is
 * there. */
static bool pair_instructions(Arena *arena, const Function *function, const Function *peer, const Inst **twins)
{
    Names all = {0};
    bool is_whole = true;

    EACH_INST(inst, peer) {
        Alike *alike = alike_to(arena, &all, inst);
        PUSH(arena, alike->insts, inst);
    }
    EACH_INST(inst, function) {
        Alike *alike = alike_to(arena, &all, inst);
        *twins++ = alike->taken < alike->insts.count ? alike->insts.at[alike->taken] : NULL;
        alike->taken++;
    }
    EACH_INST(inst, peer) {
        const Alike *alike = alike_to(arena, &all, inst);
        if (is_call(inst) || is_return(inst))
            is_whole &= alike->taken == alike->insts.count;
        else if (is_computation(inst) && !has_symbol_or_label(inst))
            is_whole &= alike->taken >= alike->insts.count;
    }
    return is_whole;
}

/* Any return of the peer, or any call of the same function, passes the same registers. */
static const Inst *same_signature(const Function *peer, const Inst *inst)
{
    const Operand *callee = is_call(inst) ? callee_of(inst) : NULL;

    EACH_INST(other, peer) {
        const Operand *other_callee = is_call(other) ? callee_of(other) : NULL;
        if (is_return(inst) ? is_return(other)
                            : callee && other_callee && equals(callee->symbol, other_callee->symbol) &&
                                  !((inst->opcode->traits ^ other->opcode->traits) & TERMINATOR))
            return other;
    }
    return NULL;
}

static bool names_stack_pointer(const Inst *inst)
{
    EACH_OPERAND(operand, inst)
        if (operand_covers(operand, UNIT_STACK_POINTER))
            return true;
    return false;
}

/* An index is taken to reach as far as a tuple can, and lowering refuses one that goes further. */
static void assume_tuple(Function *function, Inst *inst)
{
    const Operand *base = &inst->operands[inst->opcode->results ? 1 : 0];
    const u32 end = base->phys.unit < SGPR_COUNT ? SGPR_COUNT : UNIT_VGPR + ADDRESSABLE_VGPRS;
    u32 words = MOST_TUPLE_WORDS;

    if (base->kind != OPERAND_PHYSICAL || !unit_is_numbered(base->phys.unit) || base->phys.unit >= end)
        return;
    while (base->phys.unit + words > end || !is_tuple_size(words))
        words--;
    Operands operands = first_operands(&function->module->arena, inst, inst->count);
    PUSH(&function->module->arena, operands, physical(phys_reg(base->phys.unit, words * 32), IS_IMPLICIT | IS_UNDEF));
    inst_set(function, inst, inst->opcode, operands.at, operands.count);
}

static void annotate_other_code(Function *function, Emission *emission, const Function *peer)
{
    function->stack.count = 0;
    EACH_INST(inst, function) {
        const Inst *model = peer && (is_call(inst) || is_return(inst)) ? same_signature(peer, inst) : NULL;
        if (inst->opcode->traits & INDEXED)
            assume_tuple(function, inst);
        if (model && is_call(inst))
            borrow_call(function, inst, model, false);
        else if (model)
            borrow_implicit(function, inst, model);
        else if (is_return(inst) || (is_call(inst) && inst->opcode->traits & TERMINATOR))
            emission->obstacle = "a return from emitted code, with no MIR to tell its results,";
        emission->hides_frame |= !function->is_entry && names_stack_pointer(inst);
    }
}

void annotate(Function *function, Emission *emission, const Function *peer, bool is_from_peer)
{
    Arena scratch = {0};
    const Inst **twins = NEW(&scratch, const Inst *, function_instruction_count(function) + 1);
    const bool is_final = peer && !function_names_virtual_registers(peer) && function_frame_is_lowered(peer);

    emission->is_whole = peer && (is_final || is_from_peer) && pair_instructions(&scratch, function, peer, twins);
    if (!peer || !(emission->is_whole || is_from_peer)) {
        annotate_other_code(function, emission, peer);
        arena_free(&scratch);
        return;
    }
    emission->source = peer;
    function->release = peer->release;
    function->listed_saves = peer->listed_saves;
    function->scratch_rsrc = peer->scratch_rsrc;
    function->stack_size = peer->stack_size;
    EACH_INST(inst, function) {
        const Inst *twin = *twins++;
        if (twin)
            borrow(function, inst, twin);
    }
    arena_free(&scratch);
}
