/* The compiler's pseudos for small computations, and those that do nothing. */
#include "isa/mir/query.h"
#include "sim/lower/build/emit.h"
#include "sim/lower/build/masks.h"
#include "sim/lower/build/registers.h"
#include "sim/lower/build/symbols.h"
#include "sim/lower/build/wide.h"
#include "sim/lower/float/mode.h"
#include "sim/lower/lowerings.h"

void lower_nothing(Lower *l, const Inst *inst) { (void)l, (void)inst; }

void lower_init_m0(Lower *l, const Inst *inst)
{
    (void)inst;
    write_unit(l, UNIT_M0, low(value_of(l, 0)));
}

void lower_init_exec(Lower *l, const Inst *inst) { write_exec(l, value_of(l, inst->explicit_count - 1)); }

void lower_add64(Lower *l, const Inst *inst)
{
    const Val a = value_of(l, 1), b = value_of(l, 2);
    write_value(l, inst->operands, emit(l, l->argument, a, b, NOTHING, 0));
}

void lower_scalar_carry(Lower *l, const Inst *inst)
{
    const bool subtracts = l->argument == LANE_sub3;
    const Val a = value_of(l, 2), b = value_of(l, 3),
              incoming = inst->explicit_count > 4 ? read_lane_bits(l, operand_at(l, 4)) : NOTHING;
    const Val carry = emit(l, subtracts ? LANE_sub_borrow : LANE_add_carry, a, b, incoming, 0);

    write_value(l, operand_at(l, 0), emit(l, l->argument, a, b, incoming, 0));
    write_mask(l, operand_at(l, 1), mask_of_lanes(l, carry));
}

void lower_select64(Lower *l, const Inst *inst)
{
    const Val condition = read_lane_bits(l, operand_at(l, 3));
    write_value(l, inst->operands, choose(l, condition, value_of(l, 2), value_of(l, 1)));
}

void lower_swap(Lower *l, const Inst *inst)
{
    const Wide first = read_bits(l, operand_at(l, 2)), second = read_bits(l, operand_at(l, 3));

    write_bits(l, inst->operands, first);
    write_bits(l, operand_at(l, 1), second);
}

/* For the intrinsic too. Each word of the sums takes the first source from one byte further on. */
void lower_masked_differences(Lower *l, const Inst *inst)
{
    const u32 first = inst_first_source(inst);
    const Val bytes = read_as(l, operand_at(l, first), T_I64), reference = read_as(l, operand_at(l, first + 1), T_I32);
    const Wide sums = source_at(l, first + 2), result = wide_zero(l, 128);
    const u32 k = !inst_is_generic(inst) && immediate_at(l, first + 3) ? K_CLAMP : 0;

    for (u32 i = 0; i < words_for(result.bits); i++) {
        const Val window = OP3(alignbyte, high(bytes), low(bytes), constant(i));
        result.words[i] = emit(l, LANE_msad_u8, window, low(reference), word_of(sums, i), k);
    }
    write_generic(l, operand_at(l, 0), result);
}

void lower_rounded_truncation(Lower *l, const Inst *inst)
{
    const bool has_modifiers = inst->opcode->form & FORM_E64, is_half = inst_is(inst, OP_FPTRUNC_ROUND_F16_F32_PSEUDO);
    const Val value = with_sign_modifiers(l, value_of(l, 1U + has_modifiers), is_half ? 32 : 64,
                                          has_modifiers ? immediate_at(l, 1) : 0);

    set_rounding(l, constant(immediate_at(l, inst->explicit_count - 1)), 0);
    const Val result = is_half ? OP1(f16_from_f32, value) : OP1(f32_from_f64, value);
    set_rounding(l, NOTHING, 0);
    write_bits(l, operand_at(l, 0), wide(l, result, is_half ? 16 : 32));
}

/* Only earlier releases have these. */
void lower_directed_truncation(Lower *l, const Inst *inst)
{
    const Val value = value_of(l, 1);

    (void)inst;
    set_rounding(l, constant(l->argument), 0);
    const Val result = OP1(f16_from_f32, value);
    set_rounding(l, NOTHING, 0);
    write_bits(l, operand_at(l, 0), wide(l, result, 16));
}

void lower_get_pc(Lower *l, const Inst *inst)
{
    (void)inst;
    write_value(l, operand_at(l, 0), constant((u64)REGION_CODE << 32));
}

void lower_pc_relative(Lower *l, const Inst *inst)
{
    const Val address = pc_relative_address(l, inst);
    write_value(l, operand_at(l, 0), address);
}

void lower_static_lds_size(Lower *l, const Inst *inst)
{
    (void)inst;
    write_value(l, operand_at(l, 0), constant(l->layout->static_lds_size));
}
