#include "isa/mir/legality.h"

#include "isa/dpp.h"
#include "isa/mir/addressing.h"
#include "isa/mir/query.h"

#define BROKEN(rule, operand, why) ((Finding){RULE_##rule, why, inst, operand})
#define KEPT ((Finding){RULE_NONE, NULL, inst, NULL})

u8 operand_allowed_files(Target target, const Inst *inst, u32 index)
{
    const Opcode *opcode = inst->opcode;
    const u8 files = opcode->operands[index].class.files;

    if (opcode->id == OP_V_ACCVGPR_WRITE_B32_e64 && index && !target_has(target, HAS_GFX90A))
        return FILE_VGPR;
    if (files != FILE_VECTOR || !(opcode_is_memory(opcode) || opcode->row->cost == COST_LDS))
        return files;
    if (opcode->form & FORM_AGPR)
        return FILE_AGPR;
    /* Where data and result, or two data operands, share one bit of the encoding, AGPRs take an opcode of their own. */
    const bool shares_bit = opcode->place[ROLE_DATA1] >= 0 ||
                            (opcode->form & FORM_RETURNS && !opcode_is_buffer(opcode)) ||
                            opcode->id == OP_DS_BPERMUTE_B32 || opcode->id == OP_DS_PERMUTE_B32;
    return target_has(target, HAS_GFX90A) && !shares_bit ? FILE_VECTOR : FILE_VGPR;
}

/* The limits of the classes that leave the register out. */
static u8 limits_against(PhysReg reg)
{
    switch (reg.unit) {
    case UNIT_EXEC:
        return CLASS_NO_EXEC;
    case UNIT_EXEC + 1:
        return CLASS_NO_EXEC | CLASS_NO_EXEC_HI;
    case UNIT_M0:
        return CLASS_NO_M0;
    default:
        return reg.unit >= UNIT_VGPR + SHORT_FORM_VGPRS ? CLASS_LO128 : 0;
    }
}

/* The limits that can concern a register of this kind. */
static u8 relevant_limits(bool is_scalar, u32 bits)
{
    if (!is_scalar)
        return CLASS_LO128;
    return bits == 32 ? CLASS_NO_M0 | CLASS_NO_EXEC | CLASS_NO_EXEC_HI : CLASS_NO_EXEC;
}

/* Those that the operand's class did not have yet in the function's release. */
static u8 later_limits(Release release, const Inst *inst, const OperandSpec *spec)
{
    if (spec->role == ROLE_SADDR && release_predates(release, SINCE_NO_EXEC_ADDRESS))
        return CLASS_NO_EXEC;
    if (spec->role == ROLE_DST && inst->opcode->traits & CROSS_LANE && release_predates(release, SINCE_NO_M0_LANE_READ))
        return CLASS_NO_M0;
    return inst_is(inst, OP_V_CNDMASK_B16) && release_predates(release, SINCE_NARROW_HALF_SELECT) ? CLASS_LO128 : 0;
}

static bool keeps_limits(const Function *function, const Inst *inst, const OperandSpec *spec, const Operand *operand)
{
    const u32 bits = operand_bits(function, operand);
    const bool is_scalar = operand_files(function, operand) == FILE_SGPR;
    const bool lane_result = spec->role == ROLE_DST && is_scalar && opcode_is_vector_alu(inst->opcode) &&
                             !(inst->opcode->traits & PSEUDO_SCALAR) && !inst_is(inst, OP_SI_RESTORE_S32_FROM_VGPR);
    const u8 wanted = (spec->class.limits | (lane_result ? CLASS_NO_M0 : 0)) & relevant_limits(is_scalar, bits);
    const u8 later = later_limits(function->release, inst, spec);

    /* The allocator never picks EXEC, and no release could encode a higher VGPR, so only M0 was ever put there. */
    if (operand->kind == OPERAND_PHYSICAL)
        return !(wanted & ~(later & CLASS_NO_M0) & limits_against(operand->phys));
    return operand->sub.bits || !(wanted & ~later & ~function->vregs.at[operand->index].class.limits);
}

/* From gfx90a on, the data of global wave sync is in an even register. LLVM 22 says so by naming an aligned pair. */
static bool may_be_pair(Target target, const Inst *inst)
{
    return target_has(target, HAS_GFX90A) &&
           (inst_is(inst, OP_DS_GWS_INIT) || inst_is(inst, OP_DS_GWS_BARRIER) || inst_is(inst, OP_DS_GWS_SEMA_BR));
}

static Finding check_class(const Function *function, const Inst *inst, u32 index)
{
    const Operand *operand = &inst->operands[index];
    const OperandSpec *spec = &inst->opcode->operands[index];
    const u32 wanted_bits = spec->type == T_MASK ? function->target.lanes : spec->class.bits;

    if (operand->kind == OPERAND_VIRTUAL) {
        const RegClass class = function->vregs.at[operand->index].class;
        if (!class.files || class.limits & CLASS_LANE_BOOL)
            return KEPT;
    } else if (unit_is_unmodelled(operand->phys.unit)) {
        return KEPT;
    } else if (operand->phys.unit == UNIT_SCC || operand->phys.unit == UNIT_MODE) {
        return BROKEN(REGISTER_CLASS, operand, "this register cannot be an explicit operand");
    }
    if (operand_files(function, operand) & ~operand_allowed_files(function->target, inst, index))
        return BROKEN(REGISTER_CLASS, operand, "the operand is in the wrong register file");
    const bool low_half =
        wanted_bits == 16 && operand_files(function, operand) == FILE_SGPR && operand_bits(function, operand) == 32;
    const bool low_word = operand_bits(function, operand) == 64 && may_be_pair(function->target, inst);
    if (wanted_bits && operand_bits(function, operand) != wanted_bits && !low_half && !low_word)
        return BROKEN(REGISTER_CLASS, operand, "the register has the wrong size");
    if (!keeps_limits(function, inst, spec, operand))
        return BROKEN(REGISTER_CLASS, operand, "the operand's class leaves this register out");
    return KEPT;
}

static Finding check_register(const Function *function, const Inst *inst, const Operand *operand)
{
    const u8 files = operand_files(function, operand);
    const u32 bits = operand_bits(function, operand);
    const bool is_physical = operand->kind == OPERAND_PHYSICAL;
    const VirtualReg *vreg = is_physical ? NULL : &function->vregs.at[operand->index];
    const u32 offset = is_physical ? operand->phys.unit * 32U + operand->phys.offset : operand->sub.offset;

    if (files == FILE_SGPR && bits == 16 && offset % 32)
        return BROKEN(SGPR_HIGH_HALF, operand, "an SGPR has no addressable high half");
    if (vreg && vreg->class.files && operand->sub.offset + operand->sub.bits > vreg->class.bits)
        return BROKEN(REGISTER_CLASS, operand, "the sub-register lies outside the register");
    const bool is_clobber = inst_is(inst, OP_INLINEASM) && operand->flags & IS_EARLY_CLOBBER && is_physical;
    if (files == FILE_AGPR && !target_has(function->target, HAS_MAI) && !is_clobber)
        return BROKEN(OPCODE, operand, "the target has no AGPRs");
    /* A block may run past the last register, since M0 picks the words that move. */
    const u32 addressed = inst->opcode->row->access & PICKS_WORDS && bits == MOST_TUPLE_BITS ? 32 : bits;
    if (is_physical && files == FILE_VGPR && offset + addressed > (UNIT_VGPR + ADDRESSABLE_VGPRS) * 32)
        return BROKEN(REGISTER_CLASS, operand, "the target has 256 VGPRs");
    if (bits <= 32 || operand->flags & IS_IMPLICIT || !inst->opcode->operands[0].class.files ||
        inst->opcode->row->cost == COST_FREE)
        return KEPT;
    if (files == FILE_SGPR && offset % (bits == 64 ? 64 : 128) && (vreg || operand->phys.unit < SGPR_COUNT))
        return BROKEN(ALIGNMENT, operand, "the SGPR tuple is misaligned");
    if (files & FILE_VECTOR && target_has(function->target, HAS_GFX90A) && !(inst->opcode->traits & SPILL) &&
        !inst_is(inst, OP_AV_MOV_B64_IMM_PSEUDO) && !inst_is(inst, OP_DS_READ_B96_TR_B6) &&
        (offset % 64 || (vreg && vreg->class.files && !(vreg->class.limits & CLASS_ALIGN2))))
        return BROKEN(ALIGNMENT, operand, "vector tuples start at an even register");
    return KEPT;
}

static Finding check_explicit(const Function *function, const Inst *inst, u32 index)
{
    const Operand *operand = &inst->operands[index], *result = &inst->operands[0];
    const OperandSpec *spec = &inst->opcode->operands[index];

    if (spec->takes == TAKES_IMMEDIATE || spec->takes == TAKES_KIMM)
        return operand_is_register_or_none(operand) ? BROKEN(OPERAND_KIND, operand, "the operand must be an immediate")
                                                    : KEPT;
    if (operand->kind == OPERAND_NO_REGISTER || (operand->kind == OPERAND_FRAME && spec->takes != TAKES_ANYTHING))
        return KEPT;
    if (!operand_is_register(operand)) {
        if (spec->takes == TAKES_REGISTER || spec->takes == TAKES_ANYTHING)
            return BROKEN(OPERAND_KIND, operand, "the operand must be a register");
        if (spec->takes == TAKES_INLINE &&
            !(operand->kind == OPERAND_IMMEDIATE && is_inline_constant(operand->value, spec->type)))
            return BROKEN(LITERAL, operand, "the operand takes only inline constants");
        return KEPT;
    }
    if (spec->tied && operand->kind == OPERAND_PHYSICAL && result->kind == OPERAND_PHYSICAL &&
        !operand_same(operand, result))
        return BROKEN(TIED, operand, "the operand must be the result's register");
    return spec->class.files ? check_class(function, inst, index) : KEPT;
}

static bool is_source(const OperandSpec *spec) { return role_is_source(spec->role) && spec->takes != TAKES_IMMEDIATE; }

/* Whether one is the other's 32 bits, extended with their sign in place of zeros. */
static bool is_signed_twin(i64 zero_extended, i64 other)
{
    return zero_extended == (u32)zero_extended && other == (i32)zero_extended;
}

static bool same_literal(const Operand *a, const Operand *b)
{
    if (operand_same(a, b))
        return true;
    return a->kind == OPERAND_IMMEDIATE && b->kind == OPERAND_IMMEDIATE &&
           (is_signed_twin(a->value, b->value) || is_signed_twin(b->value, a->value));
}

static u32 bus_limit(Target target, OperationId id)
{
    const bool shifts_64 =
        id == OP_V_LSHLREV_B64 || id == OP_V_LSHLREV_B64_pseudo || id == OP_V_LSHRREV_B64 || id == OP_V_ASHRREV_I64;
    return target_has(target, HAS_GFX10) && !shifts_64 ? 2 : 1;
}

static u32 scalars_on_bus(const Function *function, const Inst *inst)
{
    const Opcode *opcode = inst->opcode;
    const Operand *seen[MAX_EXPLICIT];
    const bool reads_m0 =
        opcode->id == OP_V_MOVRELS_B32 || opcode->id == OP_V_MOVRELD_B32 || opcode->id == OP_V_MOVRELSD_B32;
    const u32 implicit_unit = reads_m0 ? UNIT_M0 : UNIT_VCC;
    bool implicit_counts = reads_m0 || opcode_reads_vcc(opcode);
    u32 count = 0;

    for (u32 i = opcode->results; i < MIN(opcode->count, inst->explicit_count); i++) {
        const Operand *operand = &inst->operands[i];
        bool counts = is_source(&opcode->operands[i]) && operand_files(function, operand) == FILE_SGPR &&
                      !operand_covers(operand, UNIT_NULL);
        for (u32 earlier = 0; earlier < count; earlier++)
            counts &= !operand_same(seen[earlier], operand);
        if (!counts || (opcode->id == OP_V_WRITELANE_B32 && operand_covers(operand, UNIT_M0)))
            continue;
        implicit_counts &= !operand_covers(operand, implicit_unit);
        seen[count++] = operand;
    }
    return count + implicit_counts;
}

Finding legality_of_sources(const Function *function, const Inst *inst)
{
    const Opcode *opcode = inst->opcode;
    const Target target = function->target;
    const Operand *literal = NULL;

    if (!opcode_is_vector_alu(opcode) && opcode->row->family != FAMILY_SALU)
        return KEPT;
    for (u32 i = opcode->results; i < MIN(opcode->count, inst->explicit_count); i++) {
        const OperandSpec *spec = &opcode->operands[i];
        const Operand *operand = &inst->operands[i];
        if (!is_source(spec))
            continue;
        if (opcode->form & FORM_SDWA && !target_has(target, HAS_GFX9) && operand_files(function, operand) != FILE_VGPR)
            return BROKEN(OPERAND_KIND, operand, "SDWA takes only VGPRs before gfx9");
        if (opcode->form & FORM_SDWA && !operand_is_register(operand))
            return BROKEN(OPERAND_KIND, operand, "LLVM allows SDWA only registers");
        if (opcode->form & (FORM_DPP | FORM_DPP8) && spec->role == ROLE_SRC1 && !target_has(target, HAS_SALU_FLOAT) &&
            operand_files(function, operand) != FILE_VGPR)
            return BROKEN(OPERAND_KIND, operand, "the second source of a DPP instruction is a VGPR");
        if (!operand_is_literal(spec, operand))
            continue;
        if (literal && !same_literal(literal, operand))
            return BROKEN(LITERAL, operand, "an instruction has one literal slot");
        if (opcode_is_vop3(opcode) && !target_has(target, HAS_GFX10))
            return BROKEN(LITERAL, operand, "VOP3 takes no literal before gfx10");
        if (operand->kind == OPERAND_IMMEDIATE && opcode->row->family != FAMILY_SPECIAL &&
            (spec->type == T_I64 || spec->type == T_F64) &&
            constant_as_encoded(operand->value, spec->type) != (u64)operand->value)
            return BROKEN(LITERAL, operand, "a literal holds 32 bits");
        literal = operand;
    }
    if (opcode_is_vector_alu(opcode) &&
        scalars_on_bus(function, inst) + (literal != NULL) > bus_limit(target, opcode->id))
        return BROKEN(CONSTANT_BUS, NULL,
                      bus_limit(target, opcode->id) == 1 ? "the constant bus carries one value"
                                                         : "the constant bus carries two values");
    return KEPT;
}

static Finding check_division_scale(const Inst *inst)
{
    const Operand *scaled = inst_operand(inst, ROLE_SRC0), *divisor = inst_operand(inst, ROLE_SRC1),
                  *dividend = inst_operand(inst, ROLE_SRC2);
    if (operand_reads(scaled) && operand_reads(divisor) && operand_reads(dividend) && !operand_same(scaled, divisor) &&
        !operand_same(scaled, dividend))
        return BROKEN(TIED, scaled, "the first source must repeat one of the others");
    if ((inst_field(inst, ROLE_MODS0) | inst_field(inst, ROLE_MODS1) | inst_field(inst, ROLE_MODS2)) & MOD_ABS)
        return BROKEN(FIELD, NULL, "an instruction with a scalar result has no abs modifier");
    return KEPT;
}

static Finding check_formats(const Inst *inst)
{
    for (u32 side = 0; side < 2; side++) {
        const Role role = side ? ROLE_BLGP : ROLE_CBSZ;
        const ValueType format = matrix_format(inst_field(inst, role));
        if (!format || type_bits(format) > inst->opcode->element_bits[side])
            return BROKEN(FIELD, inst_operand(inst, role), "the factor's registers cannot hold this format");
    }
    return KEPT;
}

static bool share_bank(const Operand *x, const Operand *y, u32 banks)
{
    const bool are_physical = x->kind == OPERAND_PHYSICAL && y->kind == OPERAND_PHYSICAL;
    return are_physical && MIN(x->phys.unit, y->phys.unit) >= UNIT_VGPR && x->phys.unit % banks == y->phys.unit % banks;
}

/* LLVM's checkVOPDRegConstraints. On gfx12, the second of two moves reads through the third source's port. */
static Finding check_banks(const Inst *inst)
{
    static const u8 source_banks[] = {4, 4, 2};
    const Opcode *x = inst->opcode->dual[0], *y = inst->opcode->dual[1];
    const Operand *x_sources = inst->operands + inst->results, *y_sources = x_sources + x->count - 1;
    const u32 shared_sources = MIN(MIN(x->count, y->count) - 1U, COUNT(source_banks));

    if (share_bank(&inst->operands[0], &inst->operands[1], 2))
        return BROKEN(REGISTER_CLASS, &inst->operands[1], "one result of a dual instruction is even, and one odd");
    if (inst->opcode->form & FORM_GFX12 && x->id == OP_V_MOV_B32 && y->id == OP_V_MOV_B32)
        return KEPT;
    for (u32 i = 0; i < shared_sources; i++)
        if (share_bank(&x_sources[i], &y_sources[i], source_banks[i]))
            return BROKEN(REGISTER_CLASS, &y_sources[i], "the halves of a dual instruction read one bank of VGPRs");
    return KEPT;
}

static bool fits(i64 offset, u32 bits, bool may_be_negative)
{
    return (offset >= 0 || may_be_negative) && offset == sign_extend((u64)offset, bits);
}

static bool offset_fits(Target target, const Opcode *opcode, i64 offset)
{
    const bool is_gfx9 = target_has(target, HAS_GFX9);

    if (opcode->row->family == FAMILY_SMEM)
        return fits(offset, smem_offset_bits(target), is_gfx9 && !(opcode->row->access & THROUGH_DESCRIPTOR));
    /* SelectionDAG prints the upper half of a field's range as negative. */
    if (opcode->row->family == FAMILY_DS) {
        const u32 bits = opcode->row->access & TWO_ADDRESSES ? 8 : 16;
        return fits(offset, bits, true) || fits(offset, bits + 1, false);
    }
    if (opcode_is_buffer(opcode))
        return fits(offset, buffer_offset_bits(target) + 1, false);
    return is_gfx9 ? fits(offset, flat_offset_bits(target),
                          opcode->segment != SEGMENT_FLAT || target_has(target, HAS_GFX12))
                   : !offset;
}

static Finding check_offsets(Target target, const Inst *inst)
{
    for (Role role = ROLE_OFFSET0; role <= ROLE_OFFSET1; role++) {
        const Operand *offset = inst_operand(inst, role);
        if (offset && offset->kind == OPERAND_IMMEDIATE && !offset_fits(target, inst->opcode, (i32)offset->value))
            return BROKEN(FIELD, offset, "the offset does not fit its field");
    }
    return KEPT;
}

static Finding check_fields(const Function *function, const Inst *inst)
{
    const Opcode *opcode = inst->opcode;
    const Operand *last = &inst->operands[opcode->count - 1];

    if (opcode->form & FORM_DPP && !dpp_exists_on(inst_field(inst, ROLE_DPP_CTRL), function->target))
        return BROKEN(FIELD, inst_operand(inst, ROLE_DPP_CTRL), "the target lacks this DPP control");
    if (opcode->form & FORM_SDWA &&
        MAX(inst_field(inst, ROLE_DST_SEL), MAX(inst_field(inst, ROLE_SEL0), inst_field(inst, ROLE_SEL1))) > SDWA_DWORD)
        return BROKEN(FIELD, NULL, "no such SDWA selection");
    if (opcode->row->family == FAMILY_SALU && opcode->traits & SIMM16 && last->kind == OPERAND_IMMEDIATE &&
        last->value != simm16_value(opcode->row, last->value))
        return BROKEN(FIELD, last, "the immediate holds 16 bits");
    if (opcode_is_memory(opcode))
        return check_offsets(function->target, inst);
    if (opcode->traits & PICKS_FORMATS)
        return check_formats(inst);
    if (opcode->id == OP_V_DIV_SCALE_F32 || opcode->id == OP_V_DIV_SCALE_F64)
        return check_division_scale(inst);
    return KEPT;
}

static void add_breach(Breaches *breaches, const Finding *finding)
{
    for (u32 i = 0; i < breaches->count; i++)
        if (breaches->at[i].rule == finding->rule)
            return;
    breaches->at[breaches->count++] = *finding;
}

static inline void note(Breaches *breaches, Finding finding)
{
    if (finding.rule)
        add_breach(breaches, &finding);
}

void legality_breaches(const Function *function, const Inst *inst, Breaches *breaches)
{
    const Opcode *opcode = inst->opcode;

    breaches->count = 0;
    if (opcode->traits & META || opcode->id == OP_UNKNOWN)
        return;
    if (!opcode->variadic && (inst->explicit_count != opcode->count || inst->results != opcode->results)) {
        note(breaches, BROKEN(OPERAND_COUNT, NULL, "the wrong number of operands"));
    } else {
        EACH_OPERAND(operand, inst)
            if (operand_is_register(operand))
                note(breaches, check_register(function, inst, operand));
        for (u32 i = 0; i < MIN(opcode->count, inst->explicit_count); i++)
            note(breaches, check_explicit(function, inst, i));
        if (opcode->count && !opcode->variadic)
            note(breaches, check_fields(function, inst));
        if (opcode->dual[0])
            note(breaches, check_banks(inst));
    }
    note(breaches, legality_of_sources(function, inst));
    if (!opcode_exists_on(opcode, function->target))
        note(breaches, BROKEN(OPCODE, NULL, "the target lacks this opcode"));
}

Finding legality_of(const Function *function, const Inst *inst)
{
    Breaches breaches;

    legality_breaches(function, inst, &breaches);
    return breaches.count ? breaches.at[0] : KEPT;
}

/* SIISelLowering.cpp, EmitInstrWithCustomInserter */
bool legality_awaits_finalizing(const Function *function, const Finding *finding)
{
    const Inst *inst = finding->inst;

    if (finding->rule != RULE_OPCODE || function->is_finalized)
        return false;
    return inst->opcode->traits & CARRY_OUT && inst->opcode->form == FORM_E32 && !inst->opcode->row->sources[2] &&
           inst->results && inst->operands[0].kind == OPERAND_VIRTUAL;
}

Findings legality_check(Arena *arena, const Function *function)
{
    Findings findings = {0};

    EACH_INST(inst, function) {
        const Finding finding = legality_of(function, inst);
        if (finding.rule && !legality_awaits_finalizing(function, &finding))
            PUSH(arena, findings, finding);
    }
    return findings;
}
