#include "sim/lower/machine/valu.h"

#include "isa/dpp.h"
#include "isa/mir/query.h"
#include "sim/lower/build/emit.h"
#include "sim/lower/build/freedoms.h"
#include "sim/lower/build/masks.h"
#include "sim/lower/build/registers.h"
#include "sim/lower/build/wide.h"
#include "sim/lower/float/arithmetic.h"
#include "sim/lower/float/mode.h"
#include "sim/lower/lowerings.h"
#include "sim/lower/machine/compute.h"
#include "sim/lower/machine/cross_lane.h"

static u32 modifiers_of(const Inst *inst, u32 source) { return inst_field(inst, ROLE_MODS0 + source); }

u32 result_byte_by_op_sel(const Inst *inst)
{
    return (modifiers_of(inst, 0) & MOD_DST_OP_SEL ? 2U : 0) + (modifiers_of(inst, 2) & MOD_OP_SEL ? 1U : 0);
}

static u32 picked_byte(const Inst *inst)
{
    return inst->opcode->traits & PICKS_BYTE ? inst_field(inst, ROLE_BYTE_SEL) % 4 : result_byte_by_op_sel(inst);
}

static Val move_by_dpp(Lower *l, const Inst *inst, Val value, Val *enabled)
{
    const u32 control = inst_field(inst, ROLE_DPP_CTRL), fetch = inst_field(inst, ROLE_FETCH_INACTIVE);

    if (inst->opcode->form & FORM_DPP8)
        return dpp8_move(l, value, control, fetch == 1 || fetch == DPP8_FI_1);
    return dpp_move(l, value,
                    (Dpp){control, inst_field(inst, ROLE_ROW_MASK), inst_field(inst, ROLE_BANK_MASK),
                          inst_field(inst, ROLE_BOUND_CTRL)},
                    enabled);
}

/* The operand as it arrives, before any half is picked or sign changed. */
static Val fetch_source(Lower *l, const Inst *inst, u32 source, Val *enabled)
{
    const Operand *operand = operand_for(l, ROLE_SRC0 + source);
    const Val value = read_as(l, operand, inst->opcode->row->sources[source]);
    return !source && inst->opcode->form & (FORM_DPP | FORM_DPP8) ? move_by_dpp(l, inst, value, enabled) : value;
}

static Val read_source(Lower *l, const Inst *inst, u32 source, Val *enabled)
{
    const Opcode *opcode = inst->opcode;
    const ValueType type = opcode->row->sources[source];
    const Operand vcc = vcc_operand(l);
    const u32 modifiers = modifiers_of(inst, source);
    const bool takes_signs = (type_is_float(type) && !type_is_pair(type)) || opcode->traits & SELECTS;

    if (type == T_MASK)
        return read_lane_bits(l, opcode_is_vop3(opcode) ? operand_for(l, ROLE_SRC2) : &vcc);
    Val value = fetch_source(l, inst, source, enabled);
    if (opcode->form & FORM_SDWA && source < 2) {
        /* Before LLVM 21 an integer's sign extension shared the bit of a float's negation. */
        const BitField part = sdwa_part(inst_field(inst, ROLE_SEL0 + source));
        value = bit_field(l, value, part.offset, part.bits, modifiers & (takes_signs ? MOD_SEXT : MOD_SEXT | MOD_NEG));
    } else if (modifiers & MOD_OP_SEL &&
               type_bits(opcode->operands[MAX(opcode->place[ROLE_SRC0 + source], 0)].type) == 16 &&
               operand_bits(l->function, operand_for(l, ROLE_SRC0 + source)) != 16) {
        value = OP2(lshr, value, constant(16));
    }
    if (opcode->traits & PICKS_BYTE && !(opcode->traits & KEEPS_REST))
        return bit_field(l, value, picked_byte(inst) * 8, 8, false);
    if (type == T_V2F16 || type == T_V2BF16)
        return OP2(xor, OP2(and, value, constant(modifiers & MOD_ABS ? ~PAIR_SIGNS : ~0U)),
                   constant((modifiers & MOD_NEG) ? PAIR_SIGNS : 0));
    return takes_signs ? with_sign_modifiers(l, value, type_bits(type), modifiers) : value;
}

static Val with_output_modifiers(Lower *l, const Inst *inst, Val value, ValueType type)
{
    static const double factors[] = {1, 2, 4, 0.5};
    const u32 bits = type_bits(type), omod = inst_field(inst, ROLE_OMOD) % COUNT(factors);

    if (type != T_F16 && type != T_F32 && type != T_F64)
        return value;
    if (omod) {
        /* Adding zero is what takes -0 to +0. The hardware ignores the modifier in IEEE mode, and where it keeps
         * denormals. */
        const Val scaled = arithmetic(l, lane_for_size(LANE_fma_f16, bits), FLUSHES, value,
                                      constant(float_bits(factors[omod], format_of(bits))), NOTHING, 0);
        const Val keeps_denormals = bit_field(l, mode_bits(l), denormal_field(bits, true), 1, false);
        value = choose(l, OP2(or, keeps_denormals, constant(mode_bit(l, MODE_IEEE))), value, scaled);
    }
    if (inst_field(inst, ROLE_CLAMP) && honours_float_clamp(l, inst->opcode->id))
        value = emit(l, lane_for_size(LANE_clamp_f16, bits), value, NOTHING, NOTHING, mode_bit(l, MODE_DX10_CLAMP));
    return value;
}

Val old_result(Lower *l, const Inst *inst)
{
    const Opcode *opcode = inst->opcode;

    for (u32 i = opcode->results; i < MIN(opcode->count, inst->explicit_count); i++)
        if (opcode->operands[i].tied)
            return narrow(read_bits(l, &inst->operands[i]));
    for (u32 i = inst->explicit_count; i < inst->count; i++)
        if (inst->operands[i].tied_to == 1)
            return narrow(read_bits(l, &inst->operands[i]));
    return narrow(read_old(l, operand_at(l, 0)));
}

/* gfx8 clears the high half; gfx9 does so only for the opcodes that gfx8 had in a short form; later ones never do. */
static bool clears_high_half(const Lower *l, const Opcode *opcode)
{
    const Traits keeping = OP_SEL | ACCUMULATES | LITERAL_ADDEND | LITERAL_FACTOR;
    return !target_has(l->target, HAS_GFX9) || (!target_has(l->target, HAS_GFX10) && !(opcode->traits & keeping));
}

static Val placed_result(Lower *l, const Inst *inst, Val value)
{
    const Opcode *opcode = inst->opcode;
    const bool is_half = type_bits(opcode->row->result) == 16;

    if (opcode->place[ROLE_DST_SEL] >= 0) {
        const u32 unused = inst_field(inst, ROLE_DST_UNUSED);
        value = is_half ? OP1(zext16, value) : value;
        const BitField part = sdwa_part(inst_field(inst, ROLE_DST_SEL));
        if (unused == SDWA_UNUSED_SEXT)
            return OP2(shl, bit_field(l, value, 0, part.bits, true), constant(part.offset));
        return with_field(l, unused == SDWA_UNUSED_PRESERVE ? old_result(l, inst) : NOTHING, value, part.offset,
                          part.bits);
    }
    if (valu_lane(opcode->id) == LANE_sr_fp8_f32)
        return with_field(l, old_result(l, inst), value, picked_byte(inst) * 8, 8);
    if (opcode->traits & PSEUDO_SCALAR)
        return is_half ? OP1(zext16, value) : value;
    if (!is_half || operand_bits(l->function, operand_at(l, 0)) == 16)
        return value;
    if (clears_high_half(l, opcode))
        return lane_type_bits(lane_of(valu_lane(opcode->id))->result) == 16 ? value : OP1(zext16, value);
    /* An accumulator's other half survives, but LLVM may untie the instruction until registers are allocated. */
    const bool is_high = modifiers_of(inst, 0) & MOD_DST_OP_SEL,
               may_untie = opcode->traits & ACCUMULATES && register_of(l, operand_at(l, 0));
    return with_field(
        l, undefined_bits_if(l, old_result(l, inst), UINT32_MAX, constant(may_untie), EXCUSE_untied_accumulator), value,
        is_high ? 16 : 0, 16);
}

static Val half_of(Lower *l, Val value, ValueType type, bool is_high)
{
    if (type == T_V2F32)
        return is_high ? high(value) : low(value);
    return OP2(lshr, value, constant(is_high ? 16 : 0));
}

static Val selected_half(Lower *l, Val value, ValueType type, u32 modifiers, bool for_high)
{
    const Val half = half_of(l, value, type, modifiers & (for_high ? MOD_OP_SEL_HI : MOD_OP_SEL));
    return type_is_float(type) && modifiers & (for_high ? MOD_NEG_HI : MOD_NEG)
               ? with_sign_modifiers(l, half, type_bits(type) / 2, MOD_NEG)
               : half;
}

static Val packed_result(Lower *l, const Inst *inst, Val *enabled)
{
    const Operation *row = inst->opcode->row;
    const bool accumulates = inst_is(inst, OP_V_PK_FMAC_F16);
    Val whole[3] = {NOTHING, NOTHING, accumulates ? narrow(read_old(l, operand_at(l, 0))) : NOTHING}, halves[2];

    for (u32 i = 0; i < operation_source_count(row); i++)
        whole[i] = fetch_source(l, inst, i, enabled);
    for (u32 half = 0; half < 2; half++) {
        Computation computation = {inst->opcode->id, .clamps = inst_field(inst, ROLE_CLAMP)};
        for (u32 i = 0; i < 3; i++)
            computation.sources[i] =
                selected_half(l, whole[i], row->result, accumulates ? MOD_OP_SEL_HI : modifiers_of(inst, i), half);
        if (inst_is(inst, OP_V_PK_MOV_B32))
            halves[half] = half_of(l, whole[half], T_V2F32, modifiers_of(inst, half) & MOD_OP_SEL);
        else
            halves[half] = with_output_modifiers(l, inst, compute_row(l, computation), type_element(row->result));
    }
    return row->result == T_V2F32 ? pair(halves[0], halves[1]) : OP2(pack, halves[0], halves[1]);
}

/* V_MAD_MIX flushes its halves too, as Mesa's compiler notes and LLVM pull request 224911 follows. */
static Val mixed_result(Lower *l, const Inst *inst, Val *enabled)
{
    const Opcode *opcode = inst->opcode;
    Val sources[3];

    for (u32 i = 0; i < 3; i++) {
        const u32 modifiers = modifiers_of(inst, i);
        const Operand *operand = operand_for(l, ROLE_SRC0 + i);
        Val value = fetch_source(l, inst, i, enabled);
        if (modifiers & MOD_OP_SEL_HI)
            value = arithmetic(l, LANE_f32_from_f16, opcode->traits & FLUSHES,
                               half_of(l, value, T_V2F16, modifiers & MOD_OP_SEL), NOTHING, NOTHING, 0);
        else if (operand->kind == OPERAND_IMMEDIATE && operand->value > MOST_INLINE_INTEGER &&
                 is_inline_constant(operand->value, T_F16))
            value = OP1(f32_from_f16, value); /* an inline constant takes the size that it is read at */
        sources[i] = with_sign_modifiers(l, value, 32, modifiers);
    }
    const Val sum = arithmetic(l, valu_lane(opcode->id), opcode->traits, sources[0], sources[1], sources[2], 0);
    if (opcode->row->result == T_F32)
        return with_output_modifiers(l, inst, sum, T_F32);
    const Val half = with_output_modifiers(
        l, inst, arithmetic(l, LANE_f16_from_f32, opcode->traits & FLUSHES, sum, NOTHING, NOTHING, 0), T_F16);
    return opcode->traits & KEEPS_REST ? with_field(l, old_result(l, inst), half, valu_constant(opcode->id) * 16U, 16)
                                       : half;
}

static Val dot_result(Lower *l, const Inst *inst, Val *enabled)
{
    const Operation *row = inst->opcode->row;
    Computation computation = {inst->opcode->id, .clamps = inst_field(inst, ROLE_CLAMP)};

    for (u32 i = 0; i < 3; i++) {
        const u32 modifiers = modifiers_of(inst, i);
        Val value = fetch_source(l, inst, i, enabled);
        if (i < 2 && row->sources[i] != T_I32) {
            const Val lo = selected_half(l, value, row->sources[i], modifiers, false);
            value = OP2(pack, lo, selected_half(l, value, row->sources[i], modifiers, true));
        }
        computation.sources[i] = row->sources[i] == T_F32 ? with_sign_modifiers(l, value, 32, modifiers) : value;
        /* In a dot product of either sign, this bit makes a source signed. */
        if (i < 2 && valu_constant(inst->opcode->id) == K_SUM_SIGNED && modifiers & MOD_NEG)
            computation.k |= i ? K_SECOND_SIGNED : K_FIRST_SIGNED;
    }
    return with_output_modifiers(l, inst, compute_row(l, computation), row->result);
}

static void write_lane_flags(Lower *l, const Inst *inst, Val flags)
{
    const Operand vcc = vcc_operand(l);
    const Val mask = mask_of_lanes(l, flags);

    if (!(inst->opcode->form & FORM_NO_SDST))
        write_mask(l, inst->opcode->place[ROLE_SDST] >= 0 ? operand_for(l, ROLE_SDST) : &vcc, mask);
    if (inst->opcode->form & FORM_CMPX)
        write_exec(l, mask);
}

static bool carry_is_unread(const Lower *l, const Inst *inst)
{
    const Operand *carry = inst_operand(inst, ROLE_SDST);
    const Register *reg = carry ? register_of(l, carry) : NULL;

    return reg && reg->is_local && reg->last_use == l->program->sources.count - l->routine->first_serial;
}

static Val plain_result(Lower *l, const Inst *inst, Val *enabled)
{
    const Opcode *opcode = inst->opcode;
    const Operand vcc = vcc_operand(l);
    Val carry = NOTHING;
    Computation computation = {opcode->id, .k = (u8)inst_field(inst, ROLE_TRUTH_TABLE),
                               .clamps = inst_field(inst, ROLE_CLAMP),
                               .carry = opcode->traits & CARRY_OUT ? &carry : NULL};

    for (u32 i = 0; i < operation_source_count(opcode->row); i++)
        computation.sources[i] = read_source(l, inst, i, enabled);
    if (opcode->traits & READS_VCC)
        computation.condition = read_lane_bits(l, &vcc);
    const Val result = with_output_modifiers(l, inst, compute_row(l, computation), opcode->row->result);
    if (computation.carry) {
        l->writes_are_unread = carry_is_unread(l, inst);
        write_lane_flags(l, inst, is_constant(*enabled) ? carry : OP2(and, carry, *enabled));
        l->writes_are_unread = false;
    }
    return opcode->traits & VOPC ? result : placed_result(l, inst, result);
}

void lower_valu(Lower *l, const Inst *inst)
{
    const Opcode *opcode = inst->opcode;
    const ValueType type = opcode->row->result;
    Val enabled = constant(1), result;

    if (l->index_mode)
        unsupported(l, "%s in VGPR index mode", opcode->name);
    if (opcode->traits & MIXED)
        result = mixed_result(l, inst, &enabled);
    else if (type == opcode->row->sources[0] && type_is_pair(type))
        result = packed_result(l, inst, &enabled);
    else if (opcode->traits & VOP3P)
        result = dot_result(l, inst, &enabled);
    else
        result = plain_result(l, inst, &enabled);

    if (opcode->traits & VOPC) {
        write_lane_flags(l, inst, is_constant(enabled) ? result : OP2(and, result, enabled));
        return;
    }
    if (!is_constant(enabled) || !enabled.at[0]) {
        const Val old = old_result(l, inst);
        result = choose(l, enabled, result, type_bits(type) == 64 ? old : low(old));
    }
    write_value(l, operand_at(l, 0), result);
}

/* Both halves read before either writes, which the queue of writes gives for nothing. */
void lower_dual(Lower *l, const Inst *inst)
{
    u32 next = 2;

    for (u32 half = 0; half < 2; half++) {
        Operand operands[MAX_EXPLICIT];
        Inst part = *inst;
        l->inst = inst;
        part.opcode = inst->opcode->dual[half];
        part.operands = operands;
        part.results = 1;
        part.count = part.explicit_count = part.opcode->count;
        operands[0] = *operand_at(l, half);
        for (u32 i = 1; i < part.count; i++)
            operands[i] = *operand_at(l, next++);
        lower_instruction(l, &part);
    }
    l->inst = inst;
}
