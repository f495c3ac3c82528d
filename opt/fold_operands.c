/* Puts constants and frame indexes into the instructions that use them, wherever the result is legal. */
#include "isa/mir/edit.h"
#include "isa/mir/query.h"
#include "isa/relatives.h"
#include "opt/dce.h"
#include "opt/pass.h"

/* What one 32-bit word of a register always holds. Lanes that its definition left out are undefined, and may hold it
 * too. */
typedef struct {
    const Operand *frame;
    u32 value;
    bool is_constant;
} Known;

typedef struct {
    Function *function;
    PassContext *context;
    Known **known; /* for each virtual register, its words; NULL if none is known */
} Folder;

static Known known_word(const Folder *folder, const Operand *operand, u32 word)
{
    if (operand->kind == OPERAND_IMMEDIATE && !operand->text)
        return (Known){NULL, (u32)((u64)operand->value >> word * 32), true};
    if (operand->kind == OPERAND_FRAME)
        return (Known){word ? NULL : arena_copy(&folder->context->scratch, operand, sizeof *operand)};
    if (!plain_class(folder->function, operand) || !folder->known[operand->index] || operand->flags & IS_UNDEF ||
        (operand->sub.offset | operand->sub.bits) % 32)
        return (Known){0};
    word += operand->sub.offset / 32U;
    return word < folder->function->vregs.at[operand->index].class.bits / 32U ? folder->known[operand->index][word]
                                                                              : (Known){0};
}

static bool moves_its_source(const Function *function, const Inst *inst)
{
    switch (inst->opcode->id) {
    case OP_COPY:
        return operand_bits(function, &inst->operands[0]) == operand_bits(function, &inst->operands[1]);
    case OP_S_MOV_B32:
    case OP_S_MOV_B64:
    case OP_S_MOVK_I32:
    case OP_S_MOV_B64_IMM_PSEUDO:
    case OP_V_MOV_B32:
    case OP_V_MOV_B64:
    case OP_V_MOV_B64_PSEUDO:
    case OP_AV_MOV_B32_IMM_PSEUDO:
    case OP_AV_MOV_B64_IMM_PSEUDO:
    case OP_V_ACCVGPR_WRITE_B32_e64:
        return inst->explicit_count == 2 && !legality_of(function, inst).rule;
    default:
        return false;
    }
}

static bool writes_more(const Inst *inst)
{
    for (u32 i = inst->explicit_count; i < inst->count; i++)
        if (operand_defines(&inst->operands[i]))
            return true;
    return false;
}

static void learn(Folder *folder, const Inst *inst)
{
    const RegClass *class = plain_class(folder->function, inst->operands);
    const bool is_sequence = inst_is(inst, OP_REG_SEQUENCE);

    if (!class || class->bits % 32 || writes_more(inst) || !(is_sequence || moves_its_source(folder->function, inst)))
        return;
    Known *words = NEW(&folder->context->scratch, Known, class->bits / 32);
    for (u32 i = 1; i + is_sequence < inst->explicit_count; i += 2) {
        SubReg piece = {0, class->bits};
        if (is_sequence && (!operand_subreg_index(&inst->operands[i + 1], &piece) ||
                            piece.bits != operand_bits(folder->function, &inst->operands[i])))
            continue;
        if (piece.offset % 32 || piece.offset + piece.bits > class->bits)
            continue;
        for (u32 word = 0; word < piece.bits / 32U; word++)
            words[piece.offset / 32 + word] = known_word(folder, &inst->operands[i], word);
    }
    folder->known[inst->operands[0].index] = words;
}

/* The operand that may stand for a register read as `type`; its kind is OPERAND_OTHER if there is none. */
static Operand replacement(const Folder *folder, const Operand *operand, ValueType type)
{
    const Operand none = {.kind = OPERAND_OTHER};
    const Known low = known_word(folder, operand, 0), high = known_word(folder, operand, 1);
    const u32 bits = operand_bits(folder->function, operand);

    if (operand->kind != OPERAND_VIRTUAL || bits != MAX(type_bits(type), 32U))
        return none;
    if (low.frame)
        return type == T_I32 ? *low.frame : none;
    if (!low.is_constant || (bits == 64 && !high.is_constant))
        return none;
    if (bits == 32)
        return immediate(type_bits(type) == 16 ? (i16)low.value : (i32)low.value);
    if (type == T_V2F32)
        return low.value == high.value ? immediate((i32)low.value) : none;

    /* How a 64-bit integer literal is extended depends on the instruction, so only those that extend alike are made. */
    const i64 value = (i64)(low.value | (u64)high.value << 32);
    const bool fits_literal = type == T_F64 ? !low.value : value >= 0 && value <= INT32_MAX;
    return fits_literal || is_inline_constant(value, type) ? immediate(value) : none;
}

/* A copy of an instruction to try changes on. */
typedef struct {
    Inst inst;
    Operand operands[2 * MAX_EXPLICIT];
} Draft;

static void start_draft(Draft *draft, const Inst *inst)
{
    draft->inst = *inst;
    draft->inst.operands = memcpy(draft->operands, inst->operands, inst->count * sizeof(Operand));
}

/* llc adds a frame index's offset to the constant of these. */
static bool adds_offset(const Inst *inst)
{
    return inst_is(inst, OP_S_ADD_I32) || inst_is(inst, OP_S_ADD_U32) || inst_is(inst, OP_V_ADD_U32) ||
           inst_is(inst, OP_V_ADD_CO_U32);
}

/* A frame index may become a literal, and llc does not check that there is room for it. */
static bool survives_frame_lowering(const Inst *inst)
{
    u32 frame_indexes = 0;
    bool has_literal = false;

    for (u32 i = 0; i < MIN(inst->explicit_count, inst->opcode->count); i++) {
        const OperandSpec *spec = &inst->opcode->operands[i];
        frame_indexes += inst->operands[i].kind == OPERAND_FRAME;
        has_literal |= spec->takes != TAKES_IMMEDIATE && operand_is_literal(spec, &inst->operands[i]);
    }
    return frame_indexes + (has_literal && !adds_offset(inst)) <= 1;
}

static bool commit_if_legal(Folder *folder, Inst *inst, const Draft *draft, const char *remark)
{
    if (draft->inst.opcode->id == OP_UNKNOWN || !survives_frame_lowering(&draft->inst) ||
        legality_of(folder->function, &draft->inst).rule)
        return false;
    pass_remark(folder->context, folder->function, inst, remark);
    if (draft->inst.count == inst->count) {
        memcpy(inst->operands, draft->operands, inst->count * sizeof(Operand));
        inst->opcode = draft->inst.opcode;
    } else {
        inst_set(folder->function, inst, draft->inst.opcode, draft->operands, draft->inst.count);
    }
    return true;
}

static void swap_roles(Inst *inst, Role a, Role b)
{
    Operand *first = inst_operand(inst, a), *second = inst_operand(inst, b);

    if (first && second) {
        const Operand kept = *first;
        *first = *second;
        *second = kept;
    }
}

/* Only the first source of a short encoding takes a constant. */
static bool fold_by_commuting(Folder *folder, Inst *inst, Draft *draft)
{
    const Opcode *opcode = inst->opcode;
    const OperationId mirrored = operation_commuted(opcode->id);

    if (mirrored == OP_UNKNOWN || opcode_is_vop3(opcode) || opcode->form & FORM_CMPX)
        return false;
    const char *name = opcode_name_with_row(&folder->context->scratch, opcode, mirrored);
    swap_roles(&draft->inst, ROLE_SRC0, ROLE_SRC1);
    draft->inst.opcode = function_opcode(folder->function, name);
    return commit_if_legal(folder, inst, draft, "commuted to take a constant");
}

/* The addend of FMAC is tied to its result, and that of FMA is not. */
static bool fold_by_untying(Folder *folder, Inst *inst, Operand addend)
{
    const OperationId untied = operation_untied(inst->opcode->id);
    Draft draft;

    if (untied == OP_UNKNOWN)
        return false;
    const Opcode *opcode = function_opcode_of(folder->function, untied, FORM_E64);
    start_draft(&draft, inst);
    for (u32 i = 0; i < opcode->count; i++) {
        const Operand *old = inst_operand(inst, opcode->operands[i].role);
        draft.operands[i] = old ? *old : immediate(0);
    }
    draft.operands[opcode->place[ROLE_SRC2]] = addend;
    memcpy(draft.operands + opcode->count, inst->operands + inst->explicit_count,
           (inst->count - inst->explicit_count) * sizeof(Operand));
    draft.inst.opcode = opcode;
    draft.inst.explicit_count = opcode->count;
    draft.inst.count = opcode->count + inst->count - inst->explicit_count;
    return commit_if_legal(folder, inst, &draft, "untied to take a constant addend");
}

static bool fold_source(Folder *folder, Inst *inst, u32 index, OperandKind kind)
{
    const OperandSpec *spec = &inst->opcode->operands[index];
    const bool is_source = role_is_source(spec->role);
    const bool is_alu = inst->opcode->row->family == FAMILY_VALU || inst->opcode->row->family == FAMILY_SALU;
    const Operand folded = replacement(folder, &inst->operands[index], spec->type);
    Draft draft;

    if (folded.kind != kind || spec->type == T_MASK)
        return false;
    start_draft(&draft, inst);
    if (kind == OPERAND_FRAME) {
        const bool adds_constant = adds_offset(inst) && inst_operand(inst, ROLE_SRC0)->kind == OPERAND_IMMEDIATE;
        draft.operands[index] = folded;
        return is_alu && !spec->tied && (spec->takes == TAKES_LITERAL || adds_constant) &&
               commit_if_legal(folder, inst, &draft, "took a frame index");
    }
    Operand *modifiers = is_source ? inst_operand(&draft.inst, ROLE_MODS0 + (u32)(spec->role - ROLE_SRC0)) : NULL;
    if (modifiers && type_bits(spec->type) == 16 && modifiers->value & MOD_OP_SEL)
        return false;
    /* The constant is 32 bits, so both results must read the low half. */
    if (modifiers && spec->type == T_V2F32)
        modifiers->value &= ~(i64)(MOD_OP_SEL | MOD_OP_SEL_HI);
    draft.operands[index] = folded;
    if (spec->tied)
        return fold_by_untying(folder, inst, folded);
    if (spec->takes == TAKES_REGISTER)
        return spec->role == ROLE_SRC1 && is_alu && fold_by_commuting(folder, inst, &draft);
    return (spec->takes == TAKES_INLINE || spec->takes == TAKES_LITERAL) &&
           commit_if_legal(folder, inst, &draft, "took a constant");
}

static void fold_sources(Folder *folder, Inst *inst, OperandKind kind)
{
    for (u32 i = inst->results; i < inst->explicit_count; i++)
        fold_source(folder, inst, i, kind);
}

/* NULL where no one instruction does it. */
static const Opcode *move_into(Function *function, u8 files, u32 bits)
{
    if (files == FILE_SGPR)
        return function_opcode_of(function, bits == 64 ? OP_S_MOV_B64 : OP_S_MOV_B32, 0);
    if (bits == 64)
        return files == FILE_VGPR ? function_opcode_of(function, OP_V_MOV_B64_PSEUDO, 0) : NULL;
    if (files == FILE_VGPR)
        return function_opcode_of(function, OP_V_MOV_B32, FORM_E32);
    return function_opcode_of(function, files == FILE_AGPR ? OP_V_ACCVGPR_WRITE_B32_e64 : OP_AV_MOV_B32_IMM_PSEUDO, 0);
}

static void fold_copy(Folder *folder, Inst *inst)
{
    const Operand *result = &inst->operands[0];
    const u32 bits = operand_bits(folder->function, result);
    const u8 files = operand_files(folder->function, result);
    const bool is_ordinary = result->kind == OPERAND_PHYSICAL ? unit_is_numbered(result->phys.unit)
                                                              : plain_class(folder->function, result) != NULL;
    const Operand folded = replacement(folder, &inst->operands[1], bits == 64 ? T_I64 : T_I32);
    Draft draft;

    if (!is_ordinary || folded.kind != OPERAND_IMMEDIATE)
        return;
    start_draft(&draft, inst);
    draft.inst.opcode = move_into(folder->function, files, bits);
    if (!draft.inst.opcode)
        return;
    draft.operands[1] = folded;
    if (files != FILE_SGPR)
        draft.operands[draft.inst.count++] = implicit_exec();
    commit_if_legal(folder, inst, &draft, "became a move of its constant");
}

static bool takes_constants(const Function *function, const Inst *inst)
{
    const Opcode *opcode = inst->opcode;

    if (opcode->variadic || opcode->dual[0] || opcode->row->family == FAMILY_MATRIX || opcode->traits & MIXED ||
        opcode->form & (FORM_SDWA | FORM_DPP | FORM_DPP8))
        return false;
    return !inst_is_bundled(inst) && inst->count < MAX_EXPLICIT && !legality_of(function, inst).rule;
}

/* The moves whose values are known, and that something reads: if nothing does afterwards, a fold is why. */
static const bool *find_spent_moves(const Folder *folder)
{
    bool *may_go = NEW(&folder->context->scratch, bool, folder->function->vregs.count);

    EACH_INST(inst, folder->function)
        EACH_OPERAND(operand, inst)
            if (operand->kind == OPERAND_VIRTUAL && operand_reads(operand) && folder->known[operand->index])
                may_go[operand->index] = true;
    return may_go;
}

static void fold_operands(Function *function, PassContext *context)
{
    Folder folder = {function, context, NEW(&context->scratch, Known *, function->vregs.count)};
    u32 *defs = NEW(&context->scratch, u32, function->vregs.count);

    EACH_INST(inst, function)
        EACH_OPERAND(operand, inst)
            if (operand->kind == OPERAND_VIRTUAL && operand->flags & IS_DEF)
                defs[operand->index] += operand->sub.bits ? 2 : 1;
    /* The second round reaches values whose definition comes later in the layout. */
    for (u32 round = 0; round < MIN(function->blocks.count, 2U); round++)
        EACH_INST(inst, function)
            if (inst->results == 1 && inst->operands[0].kind == OPERAND_VIRTUAL && defs[inst->operands[0].index] == 1)
                learn(&folder, inst);
    const bool *may_go = find_spent_moves(&folder);
    EACH_INST(inst, function) {
        if (!takes_constants(function, inst))
            continue;
        if (inst_is(inst, OP_COPY)) {
            fold_copy(&folder, inst);
            continue;
        }
        fold_sources(&folder, inst, OPERAND_IMMEDIATE);
        if (function->stack.count)
            fold_sources(&folder, inst, OPERAND_FRAME);
    }
    if (context->changes)
        remove_unused(function, may_go);
}

const Pass pass_fold_operands = {"fold-operands", "puts constants and frame indexes into their users",
                                 has_virtual_registers, fold_operands};
