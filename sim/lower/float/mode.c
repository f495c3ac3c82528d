#include "sim/lower/float/mode.h"

#include "sim/lower/build/emit.h"
#include "sim/lower/build/registers.h"

/* gfx12 has neither of two bits: its minima pass over any NaN, omod always applies, and clamping takes a NaN to zero.
 */
u32 mode_bit(const Lower *l, u32 bit)
{
    if (target_has(l->target, HAS_GFX12) && (bit == MODE_IEEE || bit == MODE_DX10_CLAMP))
        return bit == MODE_DX10_CLAMP;
    return l->function->mode >> bit & 1;
}

Val mode_bits(Lower *l) { return l->routine->writes_mode ? read_unit(l, UNIT_MODE) : constant(l->function->mode); }

Val narrow_results_saturate(Lower *l) { return bit_field(l, mode_bits(l), MODE_FP16_OVERFLOW, 1, false); }

Val with_sign_modifiers(Lower *l, Val value, u32 bits, u32 modifiers)
{
    const Val sign = constant(1U << (bits - 1) % 32);
    Val top = bits == 64 ? high(value) : low(value);

    if (modifiers & MOD_ABS && modifiers & MOD_NEG)
        top = OP2(or, top, sign);
    else if (modifiers & MOD_ABS)
        top = OP2(andn2, top, sign);
    else if (modifiers & MOD_NEG)
        top = OP2(xor, top, sign);
    return bits == 64 ? pair(low(value), top) : top;
}

Val is_class(Lower *l, Val value, u32 bits, u32 classes)
{
    return emit(l, lane_for_size(LANE_class_f16, bits), value, constant(classes), NOTHING, 0);
}

void set_rounding(Lower *l, Val mode, u32 field)
{
    const u32 slot = scalar_slot(l, mode);
    Step *step = emit_step(l, STEP_ROUNDING);

    step->src[0][0] = slot;
    step->shift = field;
}

u32 denormal_field(u32 bits, bool is_output)
{
    return (bits == 32 ? MODE_DENORM_F32 : MODE_DENORM_F64) + (u32)is_output;
}

bool may_flush(const Lower *l, u32 bits, Traits traits, bool is_output)
{
    return bits && !(traits & KEEPS_DENORMALS) &&
           (traits & FLUSHES || l->routine->writes_mode || !mode_bit(l, denormal_field(bits, is_output)));
}

Val flush(Lower *l, Val value, u32 bits, Traits traits, bool is_output)
{
    if (!may_flush(l, bits, traits, is_output))
        return value;
    if (is_constant(value) &&
        flushed(constant_value(value) & low_bits(bits), 0, format_of(bits)) == (constant_value(value) & low_bits(bits)))
        return value;
    return emit(l, lane_for_size(LANE_flush_f16, bits), value, traits & FLUSHES ? NOTHING : mode_bits(l), NOTHING,
                denormal_field(bits, is_output));
}

/* lanes.def has each family's members for f16, f32 and f64 in a row, and the families together. */
LaneId float_family(LaneId lane)
{
    enum { FIRST = LANE_add_f16, FINAL = LANE_cos_turns_f64, SIZES = 3 };

    if ((u32)lane < FIRST || (u32)lane > FINAL)
        return LANE_none;
    return lane - (lane - FIRST) % SIZES;
}

Val rounded_result(Lower *l, const FloatUse *use, const Val *sources)
{
    const u32 bits = float_size(lane_of(use->lane)->result);
    const bool rounds = bits && l->routine->writes_rounding;
    /* SIModeRegister.cpp sets the field of doubles for a conversion from one. */
    const bool is_single = bits == 32 && use->lane != LANE_f32_from_f64;

    if (rounds)
        set_rounding(l, mode_bits(l), is_single ? MODE_ROUND_F32 : MODE_ROUND_F64);
    const Val result = emit(l, use->lane, sources[0], sources[1], sources[2], use->k);
    if (rounds)
        set_rounding(l, NOTHING, 0);
    return result;
}
