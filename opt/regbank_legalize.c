/* Makes G_UNMERGE_VALUES selectable for its register banks. */
#include "isa/mir/edit.h"
#include "isa/mir/print.h"
#include "isa/mir/query.h"
#include "opt/pass.h"

static const Llt s32 = {.bits = 32};

static u32 emit_into(Function *function, Inst *place, OperationId id, const char *bank, Llt type, Operand source)
{
    const u32 result = function_new_vreg(function, bank, type);

    inst_build(function, place, id, OPERANDS(def_of(result), source));
    return result;
}

static Operand *source_of(const Inst *inst) { return &inst->operands[inst->results]; }
static Llt type_of(const Function *function, const Operand *operand) { return function->vregs.at[operand->index].type; }

static bool put_operands_in(Function *function, Inst *inst, const char *bank, u8 files)
{
    Operand *source = source_of(inst);
    bool changed = false;

    for (Operand *result = inst->operands; result < source; result++)
        if (!operand_files(function, result))
            changed = vreg_set_class(&function->vregs.at[result->index], bank);
    if (operand_files(function, source) == files || !operand_files(function, source))
        return changed;
    source->index = emit_into(function, inst, OP_COPY, bank, type_of(function, source), *source);
    return true;
}

static bool keep_in_sgprs(Function *function, Inst *inst) { return put_operands_in(function, inst, "sgpr", FILE_SGPR); }
static bool keep_in_vgprs(Function *function, Inst *inst) { return put_operands_in(function, inst, "vgpr", FILE_VGPR); }

/* An SGPR has no halves, so each pair of pieces comes from a 32-bit value by a shift and two truncations. */
static bool split_through_words(Function *function, Inst *inst)
{
    keep_in_sgprs(function, inst);
    const Operand source = *source_of(inst);
    const Llt type = type_of(function, &source);
    const u32 words = inst->results / 2, sixteen = function_new_vreg(function, "sgpr", s32);
    Operand *pieces = NEW(&function->arena, Operand, words + 1);

    if (words > 1) {
        for (u32 i = 0; i < words; i++)
            pieces[i] = def_of(function_new_vreg(function, "sgpr", s32));
        pieces[words] = source;
        inst_build(function, inst, OP_G_UNMERGE_VALUES, pieces, words + 1);
    } else if (type.count || type.is_pointer) {
        pieces[0].index = emit_into(function, inst, type.count ? OP_G_BITCAST : OP_G_PTRTOINT, "sgpr", s32, source);
    } else {
        pieces[0].index = source.index;
    }
    inst_build(function, inst, OP_G_CONSTANT,
               OPERANDS(def_of(sixteen), {OPERAND_TYPED_CONSTANT, .value = 16, .text = "i32 16"}));
    for (size_t i = 0; i < words; i++) {
        const u32 upper = function_new_vreg(function, "sgpr", s32);
        inst_build(function, inst, OP_G_LSHR, OPERANDS(def_of(upper), use_of(pieces[i].index), use_of(sixteen)));
        inst_build(function, inst, OP_G_TRUNC, OPERANDS(inst->operands[2 * i], use_of(pieces[i].index)));
        inst_build(function, inst, OP_G_TRUNC, OPERANDS(inst->operands[2 * i + 1], use_of(upper)));
    }
    inst_erase(inst);
    return true;
}

static bool is_half(Llt type) { return type.bits == 16 && !type.count; }
static bool is_any(Llt type) { return type.bits; }

static bool fits_a_class(Llt type)
{
    const u32 words = llt_bits(type) / 32;
    return type.is_pointer || (llt_bits(type) % 32 == 0 && is_tuple_size(words));
}

static const struct {
    bool is_uniform;
    bool (*covers)(Llt piece);
    bool needs_whole_words;
    bool (*apply)(Function *function, Inst *inst);
    const char *remark;
} rules[] = {
    {true, is_half, true, split_through_words, "its halves now come from 32-bit pieces"},
    {true, fits_a_class, false, keep_in_sgprs, "its operands are now all SGPRs"},
    {false, is_any, false, keep_in_vgprs, "its operands are now all VGPRs"},
};

/* The pieces' banks say whether they are uniform, or if they have none, the source's. 0 where nothing says, or they
 * disagree. */
static u8 piece_files(const Function *function, const Inst *inst)
{
    u8 files = 0;

    EACH_OPERAND(operand, inst)
        if (operand->kind != OPERAND_VIRTUAL || !type_of(function, operand).bits)
            return 0;
    for (u32 i = 0; i < inst->results; i++)
        files |= operand_files(function, &inst->operands[i]);
    if (!files)
        files = operand_files(function, source_of(inst));
    return files == FILE_SGPR || files == FILE_VGPR ? files : 0;
}

static void legalize(Function *function, PassContext *context, Inst *inst)
{
    if (!inst->results || inst->count != inst->results + 1 || inst_is_bundled(inst))
        return;
    const u8 files = piece_files(function, inst);
    if (!files)
        return;
    for (u32 i = 0; i < COUNT(rules); i++) {
        if (rules[i].is_uniform != (files == FILE_SGPR) || !rules[i].covers(type_of(function, inst->operands)))
            continue;
        if (rules[i].needs_whole_words && (llt_bits(type_of(function, source_of(inst))) % 32 || inst->results % 2))
            context->error = arena_printf(
                &function->arena, "%s:%u: error: regbank-legalize: the source is no multiple of 32 bits\n  %s",
                function->module->path, inst->line, inst_text(&function->arena, function, inst));
        else if (rules[i].apply(function, inst))
            pass_remark(context, function, inst, rules[i].remark);
        return;
    }
}

static void regbank_legalize(Function *function, PassContext *context)
{
    /* An erased instruction still knows its successor. */
    EACH_INST(inst, function)
        if (inst_is(inst, OP_G_UNMERGE_VALUES) && !context->error)
            legalize(function, context, inst);
}

static bool has_banks(const Function *function) { return function->banks_selected && !function->selected; }

const Pass pass_regbank_legalize = {"regbank-legalize", "makes G_UNMERGE_VALUES selectable for its banks", has_banks,
                                    regbank_legalize};
