#include "isa/object/code.h"

#include "isa/mir/edit.h"
#include "isa/mir/print.h"
#include "isa/object/instruction.h"

#include <inttypes.h>

enum { WORD = 4, GPR_INDEX_SOURCE = 1, GPR_INDEX_RESULT = 8 };

/* What a pair of SGPRs is known to hold. */
typedef struct {
    enum { HOLDS_UNKNOWN, HOLDS_PC, HOLDS_HALF_SUM, HOLDS_LABEL, HOLDS_SYMBOL, HOLDS_TABLE_ENTRY } kind;
    u64 address;        /* the PC, or the label */
    CodeLine *low_half; /* the addition that has been seen */
    const char *symbol;
} Holding;

typedef struct {
    Arena *arena;
    Symbols *symbols;
    Code code;
    Holding pairs[SGPR_COUNT]; /* by their first register */
} Walk;

static Operand spelled(const char *text) { return (Operand){OPERAND_OTHER, .text = text}; }

/* Its place plus one, or 0 where no instruction of this function starts there. */
static u32 line_at(Code code, u64 address)
{
    u32 low = 0, high = code.count;

    while (low < high) {
        const u32 middle = (low + high) / 2;
        if (code.at[middle].address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low < code.count && code.at[low].address == address ? low + 1 : 0;
}

static const ObjectRelocation *relocation_in(const Walk *walk, const CodeLine *line)
{
    const ObjectRelocations all = walk->symbols->object->relocations;
    const u32 place = first_relocation_from(all, line->address);

    return place < all.count && all.at[place].address - line->address < line->size ? &all.at[place] : NULL;
}

static u64 literal_address(const CodeLine *line) { return line->address + line->size - WORD; }

/* The source that the last word of the encoding gives. Before relocation that word is zero, as an inline 0 is. */
static Operand *literal_of(const CodeLine *line)
{
    const Inst *inst = line->inst;
    Operand *found = NULL;

    for (u32 i = 0; i < inst->opcode->count && line->size > WORD; i++) {
        if (inst->operands[i].kind != OPERAND_IMMEDIATE || inst->opcode->operands[i].takes == TAKES_IMMEDIATE)
            continue;
        if (found)
            return NULL;
        found = &inst->operands[i];
    }
    return found;
}

static void refuse(Walk *walk, CodeLine *line, const char *why)
{
    line->inst = inst_named(walk->arena, arena_printf(walk->arena, "%s_%s", line->inst->opcode->name, why));
}

static void set_symbol(Walk *walk, CodeLine *line, const char *flags, const char *name, i64 offset)
{
    Operand *literal = literal_of(line);

    if (!literal || !name || offset != (i32)offset) {
        refuse(walk, line, "WITH_UNKNOWN_ADDRESS");
        return;
    }
    *literal = spelled(arena_printf(walk->arena, "target-flags(amdgpu-%s) %s %c %" PRId64, flags,
                                    ir_spelling(walk->arena, name), offset < 0 ? '-' : '+', imaxabs(offset)));
}

/* One half of an address, as the distance from `pc` that the linker is to fill in. */
static Referent relocate_half(Walk *walk, CodeLine *line, u64 pc, bool *is_table_entry)
{
    static const char *const flags[] = {
        [RELOCATION_REL32] = "rel32-lo",   [RELOCATION_REL32_LO] = "rel32-lo",   [RELOCATION_REL32_HI] = "rel32-hi",
        [RELOCATION_GOT] = "gotprel32-lo", [RELOCATION_GOT_LO] = "gotprel32-lo", [RELOCATION_GOT_HI] = "gotprel32-hi"};
    const ObjectRelocation *relocation = relocation_in(walk, line);
    const i64 distance = (i64)(literal_address(line) - pc);
    Referent target = {0};

    if (!relocation || relocation->address != literal_address(line) || relocation->type >= COUNT(flags) ||
        !flags[relocation->type] || relocation->addend != (i32)relocation->addend) {
        refuse(walk, line, "WITH_UNKNOWN_ADDRESS");
        return target;
    }
    *is_table_entry = relocation->type >= RELOCATION_GOT && relocation->type <= RELOCATION_GOT_HI;
    target = referent_of(walk->symbols, &relocation->symbol, relocation->addend - distance);
    set_symbol(walk, line, flags[relocation->type], target.name, target.offset + distance);
    return target;
}

/* The linker or the assembler has worked the distance out. */
static Holding name_distance(Walk *walk, CodeLine *low, CodeLine *high, u64 pc)
{
    const CodeObject *object = walk->symbols->object;
    const Operand *upper = inst_operand(high->inst, ROLE_SRC1);
    const u64 address = pc + ((u64)upper->value << 32 | (u32)inst_operand(low->inst, ROLE_SRC1)->value);
    const Section *section = section_at(object, address);
    const ObjectRelocation *entry =
        section && equals(section->name, ".got") ? relocation_at(object->relocations, address) : NULL;
    const bool is_inside = address > walk->code.at[0].address && line_at(walk->code, address);

    if (!section)
        return (Holding){0};
    const Referent target =
        entry ? referent_of(walk->symbols, &entry->symbol, entry->addend) : referent_at(walk->symbols, address);
    if (is_inside && !target.is_function)
        return (Holding){HOLDS_LABEL, address, low};
    const char *name = entry && target.offset ? NULL : target.name;
    set_symbol(walk, low, entry ? "gotprel32-lo" : "rel32-lo", name, target.offset + (i64)(literal_address(low) - pc));
    set_symbol(walk, high, entry ? "gotprel32-hi" : "rel32-hi", name,
               target.offset + (i64)(literal_address(high) - pc));
    return (Holding){entry ? HOLDS_TABLE_ENTRY : HOLDS_SYMBOL, .symbol = target.offset ? NULL : name};
}

static Holding finish_sum(Walk *walk, Holding half, CodeLine *high)
{
    bool is_table_entry = false;

    if (!relocation_in(walk, half.low_half) && !relocation_in(walk, high))
        return name_distance(walk, half.low_half, high, half.address);
    const Referent target = relocate_half(walk, half.low_half, half.address, &is_table_entry);
    relocate_half(walk, high, half.address, &is_table_entry);
    return (Holding){is_table_entry ? HOLDS_TABLE_ENTRY : HOLDS_SYMBOL, .symbol = target.offset ? NULL : target.name};
}

/* SGPR_COUNT unless it is a numbered SGPR. Takes NULL too. */
static u32 sgpr_of(const Operand *operand)
{
    return operand && operand->kind == OPERAND_PHYSICAL ? MIN(operand->phys.unit, (u32)SGPR_COUNT) : SGPR_COUNT;
}

static u32 sgpr_in(const Inst *inst, Role role) { return sgpr_of(inst_operand(inst, role)); }

static Holding held_in(const Walk *walk, u32 sgpr) { return sgpr < SGPR_COUNT ? walk->pairs[sgpr] : (Holding){0}; }

static bool adds_constant_in_place(const Inst *inst, OperationId id)
{
    return inst_is(inst, id) && sgpr_in(inst, ROLE_DST) == sgpr_in(inst, ROLE_SRC0) &&
           inst_operand(inst, ROLE_SRC1)->kind == OPERAND_IMMEDIATE;
}

static void forget_results(Walk *walk, const Inst *inst)
{
    EACH_OPERAND(operand, inst) {
        if (!operand_defines(operand) || operand->phys.unit >= SGPR_COUNT)
            continue;
        const u32 end = MIN(operand->phys.unit + operand_units(operand), (u32)SGPR_COUNT);
        for (u32 unit = MAX(operand->phys.unit, 1U) - 1; unit < end; unit++)
            walk->pairs[unit] = (Holding){0};
    }
}

/* Follows S_GETPC_B64, the two additions after it, and a load from the table of addresses. */
static void track_addresses(Walk *walk, CodeLine *line)
{
    const Inst *inst = line->inst;
    const u32 result = sgpr_in(inst, ROLE_DST);
    const Holding own = held_in(walk, result), below = held_in(walk, result - 1),
                  base = held_in(walk, sgpr_in(inst, ROLE_SADDR));

    if (inst_is(inst, OP_S_SEXT_I32_I16) && result == sgpr_in(inst, ROLE_SRC0) && below.kind == HOLDS_PC)
        return;
    forget_results(walk, inst);
    if (result == SGPR_COUNT)
        return;
    if (inst_is(inst, OP_S_GETPC_B64))
        walk->pairs[result] = (Holding){HOLDS_PC, line->address + line->size};
    else if (own.kind == HOLDS_PC && adds_constant_in_place(inst, OP_S_ADD_U32))
        walk->pairs[result] = (Holding){HOLDS_HALF_SUM, own.address, line};
    else if (below.kind == HOLDS_HALF_SUM && adds_constant_in_place(inst, OP_S_ADDC_U32))
        walk->pairs[result - 1] = finish_sum(walk, below, line);
    else if (base.kind == HOLDS_TABLE_ENTRY && inst_is(inst, OP_S_LOAD_DWORDX2) && inst->opcode->form == FORM_IMM &&
             !inst_field(inst, ROLE_OFFSET0))
        walk->pairs[result] = (Holding){HOLDS_SYMBOL, .symbol = base.symbol};
}

static void make_call(Walk *walk, CodeLine *line, const char *opcode, Holding pointer)
{
    Inst *inst = line->inst;
    const bool is_named = pointer.kind == HOLDS_SYMBOL && pointer.symbol;

    inst->opcode = opcode_derive(walk->arena, opcode);
    inst_append_operand(walk->arena, inst, is_named ? spelled(ir_spelling(walk->arena, pointer.symbol)) : immediate(0));
    if (inst->opcode->traits & TERMINATOR)
        inst_append_operand(walk->arena, inst, immediate(0));
    inst_append_operand(walk->arena, inst, spelled("csr_amdgpu"));
    memset(walk->pairs, 0, sizeof walk->pairs);
}

static void resolve_jump(Walk *walk, CodeLine *line)
{
    const u32 sgpr = sgpr_in(line->inst, ROLE_SRC0);
    const Holding pointer = held_in(walk, sgpr);

    if (pointer.kind == HOLDS_LABEL) {
        line->successor = line_at(walk->code, pointer.address);
        walk->code.at[line->successor - 1].block = true;
        pointer.low_half->successor = 0;
    } else if (sgpr == UNIT_RETURN_ADDRESS && pointer.kind == HOLDS_UNKNOWN) {
        line->inst->opcode = opcode_derive(walk->arena, "S_SETPC_B64_return");
    } else {
        make_call(walk, line, "SI_TCRETURN", pointer);
    }
}

static bool is_branch(const Inst *inst)
{
    return inst->opcode->traits & TERMINATOR && !inst_is(inst, OP_S_SETPC_B64) && !inst_is(inst, OP_S_ENDPGM);
}

static void resolve_branch(Walk *walk, CodeLine *line)
{
    const ObjectRelocation *relocation = relocation_in(walk, line);
    u64 target = line->address + line->size + (u64)((i16)line->inst->operands[0].value * WORD);

    if (relocation)
        target = relocation->symbol.address + (u64)relocation->addend;
    line->successor = !relocation || (relocation->type == RELOCATION_BRANCH && relocation->symbol.kind <= SYMBOL_DATA)
                          ? line_at(walk->code, target)
                          : 0;
    if (line->successor)
        walk->code.at[line->successor - 1].block = true;
    else
        refuse(walk, line, "OUT_OF_THE_FUNCTION");
}

static bool has_symbol(const Inst *inst)
{
    EACH_OPERAND(operand, inst)
        if (operand->kind == OPERAND_OTHER)
            return true;
    return false;
}

static void relocate_absolutely(Walk *walk, CodeLine *line, const ObjectRelocation *relocation)
{
    const bool is_low = relocation->type == RELOCATION_ABS32_LO || relocation->type == RELOCATION_ABS32;
    const bool fits =
        (is_low || relocation->type == RELOCATION_ABS32_HI) && relocation->address == literal_address(line);
    const Referent target = fits ? referent_of(walk->symbols, &relocation->symbol, relocation->addend) : (Referent){0};

    set_symbol(walk, line, is_low ? "abs32-lo" : "abs32-hi", target.name, target.offset);
}

static void resolve_addresses(Walk *walk)
{
    for (CodeLine *line = walk->code.at; line->inst; line++)
        if (is_branch(line->inst))
            resolve_branch(walk, line);
    for (CodeLine *line = walk->code.at; line->inst; line++) {
        if (line->block || line->inst->opcode->id == OP_UNKNOWN)
            memset(walk->pairs, 0, sizeof walk->pairs);
        if (inst_is(line->inst, OP_S_SETPC_B64))
            resolve_jump(walk, line);
        else if (inst_is(line->inst, OP_S_SWAPPC_B64))
            make_call(walk, line, "SI_CALL",
                      held_in(walk, sgpr_of(&line->inst->operands[line->inst->explicit_count - 1])));
        else
            track_addresses(walk, line);
    }
    for (CodeLine *line = walk->code.at; line->inst; line++) {
        const ObjectRelocation *relocation = relocation_in(walk, line);
        if (relocation && !line->successor && line->inst->opcode->id != OP_UNKNOWN && !has_symbol(line->inst))
            relocate_absolutely(walk, line, relocation);
    }
}

/* Between S_SET_GPR_IDX_ON and _OFF, a move is relative to M0. */
static void name_indexed_moves(Walk *walk)
{
    i64 mode = 0;

    for (CodeLine *line = walk->code.at; line->inst; line++) {
        Inst *inst = line->inst;
        if (inst_is(inst, OP_S_SET_GPR_IDX_ON) || inst_is(inst, OP_S_SET_GPR_IDX_OFF))
            mode = inst_is(inst, OP_S_SET_GPR_IDX_ON) ? inst->operands[1].value : 0;
        if (!inst_is(inst, OP_V_MOV_B32) || inst->opcode->form != FORM_E32)
            continue;
        if (mode == GPR_INDEX_RESULT) {
            inst->opcode = opcode_derive(walk->arena, "V_MOV_B32_indirect_write");
            inst->operands[0].flags = 0;
        } else if (mode == GPR_INDEX_SOURCE && inst->operands[1].kind == OPERAND_PHYSICAL) {
            inst->opcode = opcode_derive(walk->arena, "V_MOV_B32_indirect_read");
        } else {
            continue;
        }
        inst_append_operand(walk->arena, inst, physical(phys_reg(UNIT_M0, 32), IS_IMPLICIT));
    }
}

static bool never_falls_through(const Inst *inst) { return inst_is(inst, OP_S_BRANCH) || inst->opcode->traits & EXITS; }

static void drop_padding(Code *code)
{
    u32 furthest = 0;

    for (u32 i = 0; code->at[i].inst; i++) {
        furthest = MAX(furthest, code->at[i].successor);
        if (furthest <= i + 1 && never_falls_through(code->at[i].inst)) {
            code->count = i + 2;
            LAST(*code) = (CodeLine){.address = LAST(*code).address};
            return;
        }
    }
}

static void number_blocks(Arena *arena, Code code)
{
    u32 count = 0;

    for (u32 i = 0; i < code.count; i++) {
        CodeLine *line = &code.at[i];
        const bool follows_branch = i && line->inst && line[-1].inst->opcode->traits & TERMINATOR &&
                                    (never_falls_through(line[-1].inst) || !inst_is(line->inst, OP_S_BRANCH));
        line->block = !i || line->block || follows_branch ? ++count : 0;
    }
    EACH(line, code)
        if (line->successor && !inst_is(line->inst, OP_S_SETPC_B64))
            line->inst->operands[0] = spelled(arena_printf(arena, "%%bb.%u", code.at[line->successor - 1].block - 1));
}

Code code_translate(Symbols *symbols, const Stretch *stretch, bool has_size)
{
    Arena *arena = symbols->arena;
    InstTranslator translator = {arena, stretch->target};
    Walk walk = {arena, symbols};
    u64 end = stretch->address;

    EACH(decoded, stretch->insts) {
        PUSH(arena, walk.code, {inst_of_encoding(&translator, decoded), decoded->address, decoded->size});
        end += decoded->size;
    }
    if (end < stretch->address + stretch->size)
        PUSH(arena, walk.code, {inst_named(arena, "UNDECODABLE_CODE"), end});
    PUSH(arena, walk.code, {.address = stretch->address + stretch->size});
    resolve_addresses(&walk);
    name_indexed_moves(&walk);
    if (!has_size)
        drop_padding(&walk.code);
    number_blocks(arena, walk.code);
    return walk.code;
}

/* That of the jump through a register which ends the block, or NULL. */
static const CodeLine *computed_successor(Code code, const CodeLine *first)
{
    const CodeLine *last = first;

    while (last->inst && last[1].inst && !last[1].block)
        last++;
    return last->inst && inst_is(last->inst, OP_S_SETPC_B64) ? &code.at[last->successor - 1] : NULL;
}

void code_print(FILE *out, Code code)
{
    EACH(line, code) {
        const CodeLine *successor = line->block ? computed_successor(code, line) : NULL;
        if (line->block)
            fprintf(out, "  bb.%u:\n", line->block - 1);
        if (successor)
            fprintf(out, "    successors: %%bb.%u\n", successor->block - 1);
        if (!line->inst)
            return;
        fputs("    ", out);
        inst_print(out, NULL, line->inst);
        fputc('\n', out);
    }
}
