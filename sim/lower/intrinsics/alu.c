/* The intrinsics that compute in each lane by itself. Most are a row of the table of operations under another name. */
#include "sim/lower/build/emit.h"
#include "sim/lower/build/freedoms.h"
#include "sim/lower/build/registers.h"
#include "sim/lower/float/arithmetic.h"
#include "sim/lower/float/mode.h"
#include "sim/lower/intrinsics/arguments.h"
#include "sim/lower/lowerings.h"
#include "sim/lower/machine/compute.h"
#include "sim/lower/machine/conversions.h"

void lower_alu_intrinsic(Lower *l, const Inst *inst)
{
    const OperationId id = intrinsic_alu_operation(inst_intrinsic(inst)->id, argument(l, 0).bits);
    const Operation *row = operation(id);
    Computation computation = {id};
    const u32 count = operation_source_count(row);

    if (id == OP_UNKNOWN) {
        unsupported(l, "%s of this type", inst_name(inst));
        return;
    }
    for (u32 i = 0; i < count; i++)
        computation.sources[i] = value(l, i);
    if (row->traits & READS_VCC)
        computation.condition = value(l, count);
    else if (row->traits & TRUTH_TABLE)
        computation.k = (u8)field(l, count);
    else
        computation.clamps = has_argument(l, count) && field(l, count);
    Val result = compute_row(l, computation);
    if (computation.clamps && row->result == T_F32 && honours_float_clamp(l, id))
        result = emit(l, LANE_clamp_f32, result, NOTHING, NOTHING, mode_bit(l, MODE_DX10_CLAMP));
    set_result(l, 0, result);
}

void lower_division_scale(Lower *l, const Inst *inst)
{
    Val flag;
    const OperationId id = argument(l, 0).bits == 64 ? OP_V_DIV_SCALE_F64 : OP_V_DIV_SCALE_F32;

    (void)inst;
    set_result(l, 0,
               compute_row(l, (Computation){id, {value(l, !field(l, 2)), value(l, 1), value(l, 0)}, .carry = &flag}));
    set_result(l, 1, flag);
}

/* LLVM's 2.5 ulp division: a huge divisor is scaled down so that its reciprocal stays normal. */
void lower_fast_division(Lower *l, const Inst *inst)
{
    const Val is_huge =
        COMPARE(f32, with_sign_modifiers(l, value(l, 1), 32, MOD_ABS), GREATER, constant(f32_bits(0x1p96F)));
    const Val scale = choose(l, is_huge, constant(f32_bits(0x1p-32F)), constant(f32_bits(1)));
    const Val reciprocal =
        compute_row(l, (Computation){OP_V_RCP_F32, {arithmetic(l, LANE_mul_f32, 0, value(l, 1), scale, NOTHING, 0)}});

    (void)inst;
    set_result(l, 0,
               arithmetic(l, LANE_mul_f32, 0, scale,
                          arithmetic(l, LANE_mul_f32, 0, value(l, 0), reciprocal, NOTHING, 0), NOTHING, 0));
}

void lower_clamped_rsq(Lower *l, const Inst *inst)
{
    const u32 bits = argument(l, 0).bits == 64 ? 64 : 32;
    const u64 largest = infinity_bits(format_of(bits)) - 1;
    const Val root = compute_row(l, (Computation){bits == 64 ? OP_V_RSQ_F64 : OP_V_RSQ_F32, {value(l, 0)}});
    const Val below = emit(l, lane_for_size(LANE_min_f16, bits), root, constant(largest), NOTHING, 0);

    (void)inst;
    set_result(l, 0,
               emit(l, lane_for_size(LANE_max_f16, bits), below, constant(largest | 1ULL << (bits - 1)), NOTHING, 0));
}

void lower_multiply24(Lower *l, const Inst *inst)
{
    const bool is_signed = l->argument == LANE_mad_i64;
    const Val a = bit_field(l, value(l, 0), 0, 24, is_signed), b = bit_field(l, value(l, 1), 0, 24, is_signed);

    (void)inst;
    set_result(l, 0, emit(l, l->argument, a, b, NOTHING, 0));
}

/* As in V_BFE, and as LLVM folds these, the offset and the width count modulo the size. */
void lower_field_extract(Lower *l, const Inst *inst)
{
    const bool is_signed = l->argument == LANE_bfe_i32;
    const Val whole = value(l, 0), offset = value(l, 1), width = value(l, 2);

    (void)inst;
    if (argument(l, 0).bits == 64) {
        const Val control = OP2(pack, offset, OP2(and, width, constant(63)));
        set_result(l, 0, emit(l, is_signed ? LANE_field_i64 : LANE_field_u64, whole, control, NOTHING, 0));
    } else {
        set_result(l, 0, emit(l, l->argument, whole, offset, width, 0));
    }
}

void lower_mixed_sign_dot(Lower *l, const Inst *inst)
{
    const u32 signs = (field(l, 0) ? K_FIRST_SIGNED : 0) | (field(l, 2) ? K_SECOND_SIGNED : 0);

    (void)inst;
    set_result(
        l, 0,
        compute_row(
            l, (Computation){l->argument, {value(l, 1), value(l, 3), value(l, 4)}, .k = signs, .clamps = field(l, 5)}));
}

/* The second argument picks a byte, or a half for a pair. */
void lower_from_fp8(Lower *l, const Inst *inst)
{
    const bool is_pair = operation(l->argument)->result == T_V2F32;
    const u64 offset = is_pair ? field(l, 1) % 2 * 16ULL : field(l, 1) * 8ULL;

    (void)inst;
    set_result(l, 0, compute_row(l, (Computation){l->argument, {OP2(lshr, value(l, 0), constant(offset))}}));
}

/* The result replaces the part of the third argument that the fourth picks. */
static void convert_into_part(Lower *l, u32 bits)
{
    const Val converted = compute_row(l, (Computation){l->argument, {value(l, 0), value(l, 1)}});
    set_result(l, 0, with_field(l, value(l, 2), converted, field(l, 3) * bits % 32, bits));
}

void lower_to_fp8(Lower *l, const Inst *inst)
{
    (void)inst;
    convert_into_part(l, 8);
}

void lower_to_fp8_pair(Lower *l, const Inst *inst)
{
    (void)inst;
    convert_into_part(l, 16);
}

/* The arguments are the old value, the row's sources, and the parts to read and to write, each where it applies. */
void lower_conversion_intrinsic(Lower *l, const Inst *inst)
{
    const Operation *row = operation(inst_intrinsic(inst)->operation);
    const bool writes_part = conversion_result_bits(row) < 32;
    Conversion conversion = {row};
    u32 next = 0;

    if (writes_part)
        conversion.old = value(l, next++);
    for (u32 i = 0; i < conversion_data_sources(row); i++)
        conversion.data[i] = argument(l, next++);
    if (row->traits & STOCHASTIC)
        conversion.random = value(l, next++);
    if (row->traits & SCALED)
        conversion.scale = value(l, next++);
    if (conversion_source_bits(row) < 32 && type_bits(row->sources[0]) < 16)
        conversion.source_part = field(l, next++);
    if (writes_part)
        conversion.result_part = field(l, next);
    write_generic(l, operand_at(l, 0), convert_elements(l, conversion));
}

void lower_dead_values(Lower *l, const Inst *inst)
{
    for (u32 i = 0; i < inst->results; i++)
        write_generic(l, &inst->operands[i], wide_undef(l, llt_bits(type_of(l, &inst->operands[i]))));
}

void lower_assumption(Lower *l, const Inst *inst)
{
    (void)inst;
    undefined_if(l, COMPARE(u32, value(l, 0), EQUAL, NOTHING), EXCUSE_false_assumption);
}
