/* Moves scalar arithmetic on a frame index to the vector unit when its only use is a copy there. */
#include "isa/mir/edit.h"
#include "isa/mir/query.h"
#include "opt/dce.h"
#include "opt/pass.h"

static const struct {
    OperationId scalar;
    OperationId vector, with_carry; /* the second serves where the first does not exist */
} conversions[] = {
    {OP_S_ADD_I32, OP_V_ADD_U32, OP_V_ADD_CO_U32}, {OP_S_ADD_U32, OP_V_ADD_U32, OP_V_ADD_CO_U32},
    {OP_S_OR_B32, OP_V_OR_B32, OP_UNKNOWN},        {OP_S_AND_B32, OP_V_AND_B32, OP_UNKNOWN},
    {OP_S_MUL_I32, OP_V_MUL_LO_U32, OP_UNKNOWN},
};

typedef struct {
    Function *function;
    PassContext *context;
    Mentions *mentions;
    Liveness liveness;
} Converter;

static const Operand *frame_index_in(const Converter *converter, const Operand *operand)
{
    const Inst *def = operand->kind == OPERAND_VIRTUAL && !(operand->flags & IS_UNDEF)
                          ? converter->mentions[operand->index].def
                          : NULL;

    operand = def && inst_is(def, OP_S_MOV_B32) ? &def->operands[1] : operand;
    return operand->kind == OPERAND_FRAME ? operand : NULL;
}

static bool vcc_is_live(const Converter *converter, const Inst *copy)
{
    return unit_live_after(&converter->liveness, copy, UNIT_VCC) ||
           unit_live_after(&converter->liveness, copy, UNIT_VCC + 1);
}

/* Rewrites the copy in place: its EXEC is the one that counts. */
static bool rewrite(Converter *converter, Inst *copy, OperationId row, u32 encoding, Operand other,
                    const Operand *frame)
{
    Function *function = converter->function;
    const Opcode *opcode = function_opcode_of(function, row, encoding);
    const bool has_carry_operand = opcode->place[ROLE_SDST] >= 0;
    Operand operands[MAX_EXPLICIT];
    Inst draft = *copy;
    u32 count = 0;

    if (opcode->id == OP_UNKNOWN || !opcode_exists_on(opcode, function->target) ||
        (opcode_writes_vcc(opcode) && vcc_is_live(converter, copy)))
        return false;
    operands[count++] = copy->operands[0];
    if (has_carry_operand)
        operands[count++] = (Operand){OPERAND_VIRTUAL, .flags = IS_DEF | IS_DEAD,
                                      .index = function_new_vreg(function, "sreg_64", (Llt){0})};
    operands[count++] = other;
    operands[count++] = *frame;
    while (count < opcode->count)
        operands[count++] = immediate(0);
    if (opcode_writes_vcc(opcode))
        operands[count++] = physical(phys_reg(UNIT_VCC, 64), IS_DEF | IS_IMPLICIT | IS_DEAD);
    operands[count++] = implicit_exec();
    inst_set(function, &draft, opcode, operands, count);
    if (legality_of(function, &draft).rule)
        return false;
    *copy = draft;
    return true;
}

static bool convert(Converter *converter, Inst *copy, Inst *scalar, u32 conversion)
{
    const u32 side = !frame_index_in(converter, &scalar->operands[1]);
    const Operand *frame = frame_index_in(converter, &scalar->operands[1 + side]);
    Operand other = scalar->operands[2 - side];
    /* Only a value that cannot change on the way to the copy may be read there. */
    const bool is_register = other.kind == OPERAND_VIRTUAL && converter->mentions[other.index].def &&
                             converter->mentions[other.index].def != scalar;

    if (!frame || !(is_register || other.kind == OPERAND_IMMEDIATE))
        return false;
    if (scalar->opcode->traits & WRITES_SCC && unit_live_after(&converter->liveness, scalar, UNIT_SCC))
        return false;
    other.flags &= (u16)~IS_KILLED;

    const bool needs_carry =
        conversions[conversion].with_carry != OP_UNKNOWN && !target_has(converter->function->target, HAS_GFX9);
    const bool is_literal = !is_register && !is_inline_constant(other.value, T_I32);
    const OperationId row = needs_carry ? conversions[conversion].with_carry : conversions[conversion].vector;
    if (!(is_literal && rewrite(converter, copy, row, FORM_E32, other, frame)) &&
        !rewrite(converter, copy, row, FORM_E64, other, frame))
        return false;
    if (is_register)
        clear_kills(&converter->mentions[other.index]);
    return true;
}

static void remove_spent_moves(const Converter *converter, u32 known_registers)
{
    bool *may_go = NEW(&converter->context->scratch, bool, converter->function->vregs.count);

    for (u32 index = 0; index < known_registers; index++) {
        const Operand use = use_of(index);
        may_go[index] = converter->mentions[index].uses && frame_index_in(converter, &use);
    }
    remove_unused(converter->function, may_go);
}

static void frame_index_to_valu(Function *function, PassContext *context)
{
    if (!function->stack.count)
        return;
    Converter converter = {function, context, find_mentions(&context->scratch, function),
                           liveness_compute(&context->scratch, function)};
    const u32 known_registers = function->vregs.count;

    for (u32 index = 0; index < known_registers; index++) {
        const Mentions *own = &converter.mentions[index];
        Inst *scalar = own->def;
        if (!scalar || own->mentions.count != 2)
            continue;
        Inst *copy = own->mentions.at[0].inst == scalar ? own->mentions.at[1].inst : own->mentions.at[0].inst;
        if (!inst_is(copy, OP_COPY) || inst_is_bundled(copy) || inst_is_bundled(scalar) || copy->operands[1].sub.bits ||
            operand_files(function, copy->operands) != FILE_VGPR || legality_of(function, scalar).rule)
            continue;
        for (u32 i = 0; i < COUNT(conversions); i++) {
            if (!inst_is(scalar, conversions[i].scalar) || scalar->opcode->traits & TERMINATOR ||
                !convert(&converter, copy, scalar, i))
                continue;
            pass_remark(context, function, scalar,
                        arena_printf(&context->scratch, "became %s at its copy", copy->opcode->name));
            copy->flags = scalar->flags;
            copy->flag_text = scalar->flag_text;
            inst_erase(scalar);
        }
    }
    if (context->changes)
        remove_spent_moves(&converter, known_registers);
}

static bool has_frame_indexes(const Function *function)
{
    return function->stack.count && has_virtual_registers(function);
}

const Pass pass_frame_index_to_valu = {"frame-index-to-valu",
                                       "does a frame index's arithmetic where its result is wanted", has_frame_indexes,
                                       frame_index_to_valu};
