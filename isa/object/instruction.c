#include "isa/object/instruction.h"

#include "isa/mir/addressing.h"
#include "isa/mir/edit.h"
#include "isa/object/opcodes.h"

Inst *inst_named(Arena *arena, const char *opcode)
{
    return arena_copy(arena, &(Inst){.opcode = opcode_derive(arena, opcode), .flag_text = "", .trailer = ""},
                      sizeof(Inst));
}

void inst_append_operand(Arena *arena, Inst *inst, Operand operand)
{
    Operand *operands = NEW(arena, Operand, inst->count + 1);

    if (inst->count)
        memcpy(operands, inst->operands, inst->count * sizeof operand);
    operands[inst->count++] = operand;
    inst->operands = operands;
    inst_order_operands(inst);
}

/* A literal has 32 bits. As a double it is the high half; as an integer it is extended by the operation's sign. */
static i64 wide_constant(const Opcode *opcode, ValueType type, const McOperand *operand)
{
    const bool is_word = operand->value == (u32)operand->value;

    if (type == T_F64)
        return operand->is_literal && is_word ? (i64)((u64)operand->value << 32) : operand->value;
    return is_word && strstr(opcode->row->name, "_I64") ? (i32)operand->value : operand->value;
}

static i64 constant_of(const Opcode *opcode, const OperandSpec *spec, const McOperand *operand)
{
    if (opcode->traits & SIMM16 && spec->takes == TAKES_IMMEDIATE)
        return simm16_value(opcode->row, operand->value);
    if (spec->takes == TAKES_IMMEDIATE)
        return operand->value;
    if (spec->type == T_F64 || spec->type == T_I64 || spec->type == T_MASK)
        return wide_constant(opcode, spec->type, operand);
    return spec->type == T_V2F32 ? operand->value : (i32)operand->value;
}

/* Tuples of trap registers repeat the generation in each name, and the null register stands for any size. */
static bool register_of(const InstTranslator *translator, const OperandSpec *spec, const char *name, PhysReg *reg)
{
    if (!phys_parse(name, strlen(name), reg))
        return false;
    const u32 bits = spec->type == T_MASK ? translator->target.lanes : spec->class.bits;
    const bool is_any_size = reg->unit == UNIT_NULL || reg->unit - (u32)UNIT_SHARED_BASE < UNIT_SP - UNIT_SHARED_BASE;
    if (is_any_size && (bits == 32 || bits == 64) && reg->unit % 2 == 0)
        reg->bits = (u16)bits;
    return true;
}

static bool translate_operand(const InstTranslator *translator, const Opcode *opcode, u32 index, const McOperand *from,
                              Operand *operand)
{
    const OperandSpec *spec =
        index < opcode->count ? &opcode->operands[index] : &(OperandSpec){.takes = TAKES_IMMEDIATE};

    *operand = immediate(constant_of(opcode, spec, from));
    if (from->is_expression)
        return false;
    if (!from->reg)
        return spec->takes != TAKES_REGISTER;
    *operand = physical((PhysReg){0}, index < opcode->results ? IS_DEF : 0);
    return register_of(translator, spec, from->reg, &operand->phys) &&
           (spec->takes != TAKES_IMMEDIATE || index >= opcode->count);
}

static bool reads_m0(const Inst *inst, Target target)
{
    const Opcode *opcode = inst->opcode;

    return opcode->form & FORM_TO_LDS || opcode->traits & INDEXED || opcode->row->access & BY_LANE ||
           inst_field(inst, ROLE_GDS) || inst_is(inst, OP_S_SENDMSG) || inst_is(inst, OP_DS_APPEND) ||
           inst_is(inst, OP_DS_CONSUME) || (opcode->row->family == FAMILY_DS && !target_has(target, HAS_GFX9));
}

static void add_implicit_operands(Inst *inst, Target target)
{
    const Opcode *opcode = inst->opcode;
    const Traits traits = opcode->traits;
    const bool names_lane = inst_is(inst, OP_V_READLANE_B32) || inst_is(inst, OP_V_WRITELANE_B32);
    const bool is_vector = traits & VECTOR_UNIT || opcode->row->family == FAMILY_VMEM ||
                           opcode->row->cost == COST_LDS || opcode->row->family == FAMILY_DS;
    const bool tests_exec = inst_is(inst, OP_S_CBRANCH_EXECZ) || inst_is(inst, OP_S_CBRANCH_EXECNZ);
    const struct {
        bool applies;
        PhysReg reg;
        u16 flags;
    } implicit[] = {
        {traits & WRITES_EXEC, phys_reg(UNIT_EXEC, 64), IS_DEF},
        {opcode_writes_vcc(opcode), phys_reg(UNIT_VCC, 64), IS_DEF},
        {traits & WRITES_SCC, phys_reg(UNIT_SCC, 32), IS_DEF},
        {inst_is(inst, OP_S_SET_GPR_IDX_ON), phys_reg(UNIT_M0, 32), IS_DEF},
        {opcode_reads_vcc(opcode), phys_reg(UNIT_VCC, 64), 0},
        {traits & READS_SCC, phys_reg(UNIT_SCC, 32), 0},
        {reads_m0(inst, target), phys_reg(UNIT_M0, 32), 0},
        {(is_vector && !names_lane) || tests_exec || traits & WRITES_EXEC, phys_reg(UNIT_EXEC, 64), 0},
    };

    for (u32 i = 0; i < COUNT(implicit); i++)
        if (implicit[i].applies)
            inst->operands[inst->count++] = physical(implicit[i].reg, IS_IMPLICIT | implicit[i].flags);
    inst_order_operands(inst);
}

static bool repeats_result(const OperandSpec *spec)
{
    return spec->tied || spec->role == ROLE_DST_IN || spec->role == ROLE_OLD;
}

/* The modifiers say all that the first two would, and the encoding has no room for the others. */
static bool may_be_left_out(const OperandSpec *spec)
{
    return spec->takes == TAKES_IMMEDIATE && (spec->role == ROLE_OP_SEL || spec->role == ROLE_OTHER ||
                                              spec->role == ROLE_GDS || spec->role == ROLE_SWIZZLED);
}

/* MIR has no place for these, which the decoder lists last: DPP's fetch of inactive lanes, a second GDS bit, and the
 * result once more. Each must say nothing. */
static bool are_idle(const McInst *decoded, u32 first)
{
    const McOperand *operands = decoded->operands.at;

    for (u32 i = first; i < decoded->operands.count; i++)
        if (operands[i].reg ? !equals(operands[i].reg, operands[0].reg ?: "") : operands[i].value)
            return false;
    return true;
}

static bool translate_operands(const InstTranslator *translator, const McInst *decoded, Inst *inst)
{
    enum { MOST_IMPLICIT = 8 };
    const Opcode *opcode = inst->opcode;
    const bool ends_in_fetch = opcode->form & FORM_DPP && target_has(translator->target, HAS_GFX10);
    const u32 count = decoded->operands.count - (ends_in_fetch && decoded->operands.count);
    u32 next = 0;

    inst->operands = NEW(translator->arena, Operand, MAX(count, opcode->count) + MOST_IMPLICIT);
    for (; inst->count < opcode->count || (opcode->variadic && next < count); inst->count++) {
        const OperandSpec *spec = &opcode->operands[MIN(inst->count, MAX_EXPLICIT - 1U)];
        const McOperand *from = next < count ? &decoded->operands.at[next] : NULL;
        Operand *operand = &inst->operands[inst->count];
        if (inst->count && repeats_result(spec)) {
            *operand = physical(inst->operands[0].phys, 0);
            next += from && from->reg;
        } else if (!from && may_be_left_out(spec)) {
            *operand = immediate(0);
        } else if (from && translate_operand(translator, opcode, inst->count, from, operand)) {
            next++;
        } else {
            return false;
        }
    }
    if (!are_idle(decoded, next) || (opcode->form & (FORM_DPP | FORM_DPP8) && next != count))
        return false;
    /* The decoder gives the second half the first one's result to add to. */
    if (opcode->dual[1] && opcode->dual[1]->traits & ACCUMULATES)
        inst->operands[inst->count - 1].phys = inst->operands[1].phys;
    inst_order_operands(inst);
    if (opcode->row->family == FAMILY_VMEM && !opcode_is_buffer(opcode))
        inst_operand(inst, ROLE_OFFSET0)->value = inst_vmem_offset(inst, translator->target);
    add_implicit_operands(inst, translator->target);
    return true;
}

/* Its registers still count towards those that the code needs. */
static Inst *unknown_inst(Arena *arena, const char *name, const McInst *decoded)
{
    Inst *inst = inst_named(arena, name);
    PhysReg reg;

    EACH(operand, decoded->operands)
        if (operand->reg && phys_parse(operand->reg, strlen(operand->reg), &reg))
            inst_append_operand(arena, inst, physical(reg, IS_UNDEF));
    return inst;
}

static bool adds_to_result(const Opcode *opcode, const McInst *decoded)
{
    const McOperand *operands = decoded->operands.at;
    const u32 sum = (u32)opcode->place[ROLE_SRC2];

    return sum < decoded->operands.count && operands[0].reg && equals(operands[sum].reg ?: "", operands[0].reg);
}

Inst *inst_of_encoding(InstTranslator *translator, const McInst *decoded)
{
    Arena *arena = translator->arena;
    const Opcode *opcode = names_get(&translator->opcodes, decoded->name);

    if (!opcode) {
        opcode = opcode_of_encoding(arena, decoded->name, translator->target);
        names_add(arena, &translator->opcodes, decoded->name, strlen(decoded->name), (void *)opcode);
    }
    if (opcode->id == OP_UNKNOWN)
        return unknown_inst(arena, opcode->name, decoded);

    if (opcode->traits & WMMA && !adds_to_result(opcode, decoded))
        opcode = opcode_untied(arena, opcode);

    Inst *inst = arena_copy(arena, &(Inst){.opcode = opcode, .flag_text = "", .trailer = ""}, sizeof *inst);
    if (!translate_operands(translator, decoded, inst))
        return unknown_inst(arena, arena_printf(arena, "%s_WITH_OTHER_OPERANDS", opcode->name), decoded);
    /* gfx10 and gfx11 encode an offset of 0 and the null register alike. */
    if (opcode->row->family == FAMILY_SMEM && !(opcode->form & FORM_IMM) &&
        operand_covers(inst_operand(inst, ROLE_SOFFSET), UNIT_NULL)) {
        *inst_operand(inst, ROLE_SOFFSET) = immediate(0);
        inst->opcode = opcode_without_offset_register(arena, opcode);
    }
    return inst;
}
