#include "sim/lower/machine/conversions.h"

#include "isa/mir/query.h"
#include "sim/lower/build/emit.h"
#include "sim/lower/build/registers.h"
#include "sim/lower/float/mode.h"
#include "sim/lower/lowerings.h"
#include "sim/lower/machine/valu.h"

static Val widened(Lower *l, const Operation *row, Val element, Val scale)
{
    const Val value =
        emit(l, LANE_scaled_from_narrow, element, scale, NOTHING, narrow_format(row->sources[0], l->target));

    if (row->result == T_F32)
        return value;
    return row->result == T_F16 ? OP1(f16_from_f32, value) : OP2(pk_bf16_f32, value, NOTHING);
}

static Val narrowed(Lower *l, const Operation *row, Val element, Val scale, Val random)
{
    const NarrowFormat format = narrow_format(row->result, l->target);
    const Val saturates = narrow_results_saturate(l);

    if (row->sources[0] != T_F32)
        element = row->sources[0] == T_F16 ? OP1(f32_from_f16, element) : OP1(f32_from_bf16, element);
    if (row->traits & STOCHASTIC)
        return emit(l, LANE_narrow_by_chance, element, pair(scale, random), saturates, format);
    return emit(l, LANE_narrow_from_scaled, element, scale, saturates, format);
}

Wide convert_elements(Lower *l, Conversion conversion)
{
    const Operation *row = conversion.row;
    const u32 from = type_bits(row->sources[0]), to = type_bits(row->result), sources = conversion_data_sources(row);
    const u32 source_bits = conversion_source_bits(row), result_bits = conversion_result_bits(row);
    const Val scale =
        row->traits & SCALED ? bit_field(l, conversion.scale, FORMAT_f32.mantissa, 8, false) : constant(SCALE_OF_ONE);
    const Wide result = wide_zero(l, result_bits);
    Val random = conversion.random;

    for (u32 i = 0; i < row->size; i++) {
        const u32 offset = conversion.source_part * source_bits % 32 + i / sources * from;
        const Val element = word_of(wide_slice(l, conversion.data[i % sources], offset, from), 0);
        if (i && row->traits & STOCHASTIC)
            random = OP1(prng, random);
        const Val converted = from < to ? widened(l, row, element, scale) : narrowed(l, row, element, scale, random);
        wide_place(l, result, wide(l, converted, to), i * to);
    }
    if (result_bits >= 32)
        return result;
    const u32 offset = conversion.result_part * result_bits % 32;
    return wide(l, with_field(l, conversion.old, word_of(result, 0), offset, result_bits), 32);
}

static Wide read_data(Lower *l, const Inst *inst, u32 source)
{
    const Operation *row = inst->opcode->row;
    const u32 bits = type_bits(row->sources[0]), modifiers = inst_field(inst, ROLE_MODS0 + source);
    const Wide data = read_bits(l, operand_for(l, ROLE_SRC0 + source));
    const Wide result = wide_slice(l, data, 0, MAX(conversion_source_bits(row), 32U));

    if (bits < 16 || !(modifiers & (MOD_NEG | MOD_ABS)))
        return result;
    for (u32 at = 0; at < result.bits; at += bits) {
        const Val element = word_of(wide_slice(l, data, at, bits), 0);
        wide_place(l, result, wide(l, with_sign_modifiers(l, element, bits, modifiers), bits), at);
    }
    return result;
}

void lower_conversion(Lower *l, const Inst *inst)
{
    const Operation *row = inst->opcode->row;
    Conversion conversion = {row};
    u32 source = 0;

    for (; source < conversion_data_sources(row); source++)
        conversion.data[source] = read_data(l, inst, source);
    if (row->traits & STOCHASTIC)
        conversion.random = low(read_as(l, operand_for(l, ROLE_SRC0 + source++), T_I32));
    if (row->traits & SCALED)
        conversion.scale = low(read_as(l, operand_for(l, ROLE_SRC0 + source), T_F32));
    conversion.source_part =
        (inst_field(inst, ROLE_MODS0) & MOD_OP_SEL ? 1U : 0) + (inst_field(inst, ROLE_MODS1) & MOD_OP_SEL ? 2U : 0);
    if (conversion_result_bits(row) < 32) {
        conversion.old = old_result(l, inst);
        conversion.result_part = result_byte_by_op_sel(inst) * 8 / conversion_result_bits(row);
    }
    write_bits(l, operand_at(l, 0), convert_elements(l, conversion));
}
