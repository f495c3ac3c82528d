#include "sim/lower/machine/compute.h"

#include "sim/lower/build/emit.h"
#include "sim/lower/build/masks.h"
#include "sim/lower/float/arithmetic.h"
#include "sim/lower/float/mode.h"

static const struct {
    u16 lane, k;
} semantics[] = {
#define VALU(name, d, a, b, c, feature, cost, traits, lane, k) [OP_##name] = {LANE_##lane, k},
#include "isa/valu.def"
#undef VALU
};

LaneId valu_lane(OperationId id) { return semantics[id].lane; }
u32 valu_constant(OperationId id) { return semantics[id].k; }

bool picks_a_float(LaneId lane)
{
    switch (float_family(lane)) {
    case LANE_min_f16:
    case LANE_max_f16:
    case LANE_min3_f16:
    case LANE_max3_f16:
    case LANE_minmax_f16:
    case LANE_maxmin_f16:
    case LANE_med3_f16:
    case LANE_minimum_f16:
    case LANE_maximum_f16:
    case LANE_minimum3_f16:
    case LANE_maximum3_f16:
    case LANE_minimummaximum_f16:
    case LANE_maximumminimum_f16:
        return true;
    default:
        return false;
    }
}

u32 nan_rules(const Lower *l)
{
    if (target_has(l->target, HAS_GFX12))
        return NAN_KEEPS_PAYLOAD;
    return mode_bit(l, MODE_IEEE) ? SIGNALLING_NAN_WINS : 0;
}

static bool converts_fp8(LaneId lane)
{
    return lane == LANE_f32_from_fp8 || lane == LANE_pk_f32_from_fp8 || lane == LANE_pk_fp8_f32 ||
           lane == LANE_sr_fp8_f32;
}

static Val carry_of(Lower *l, LaneId lane, const Val *sources)
{
    switch (lane) {
    case LANE_add:
    case LANE_add3:
        return OP3(add_carry, sources[0], sources[1], sources[2]);
    case LANE_sub:
    case LANE_sub3:
        return OP3(sub_borrow, sources[0], sources[1], sources[2]);
    case LANE_mad_u64:
        return OP3(mad_u64_carry, sources[0], sources[1], sources[2]);
    case LANE_mad_i64:
        return OP3(mad_i64_carry, sources[0], sources[1], sources[2]);
    case LANE_div_scale_f32:
        return OP3(div_scaled_f32, sources[0], sources[1], sources[2]);
    default:
        return OP3(div_scaled_f64, sources[0], sources[1], sources[2]);
    }
}

static bool is_float_dot(LaneId lane)
{
    return lane == LANE_dot2_f32_f16 || lane == LANE_dot2_f32_bf16 || lane == LANE_dot2_f16_f16 ||
           lane == LANE_dot2_bf16_bf16;
}

/* Whatever MODE says, gfx90a takes denormal halves for zeros (LLVM pull request 205101), and gfx11 does so with bf16
 * (RDNA3 ISA, 7.2.4; ROCm's rocm-systems issue 12056). */
static bool flushes_factors(const Lower *l, const Operation *row)
{
    if (row->sources[0] == T_V2BF16)
        return target_has(l->target, HAS_GFX11);
    return target_has(l->target, HAS_GFX90A) && !target_has(l->target, HAS_GFX940);
}

/* The clamp bit of a pair of floats. gfx10.3 ignores that of V_CVT_PKRTZ_F16_F32 (LLVM issue 60591). */
static bool clamps_pair(const Lower *l, LaneId lane)
{
    if (lane == LANE_pkrtz)
        return !target_has(l->target, HAS_GFX10_3) || target_has(l->target, HAS_GFX11);
    return lane == LANE_pk_f16_f32 || lane == LANE_pk_bf16_f32;
}

/* Pairs of halves follow MODE as single ones do, which LLVM's isCanonicalized and PackB32Pat count on. */
Val with_halves_flushed(Lower *l, Val halves)
{
    const u32 keeps_outputs = denormal_field(16, true);

    if (!l->routine->writes_mode && mode_bit(l, keeps_outputs))
        return halves;
    const Val mode = mode_bits(l), lo = emit(l, LANE_flush_f16, halves, mode, NOTHING, keeps_outputs);
    return OP2(pack, lo, emit(l, LANE_flush_f16, OP2(lshr, halves, constant(16)), mode, NOTHING, keeps_outputs));
}

/* For a slow function that few lanes need. The others get any value. */
static Val only_where(Lower *l, Val condition, LaneId lane, const Val *sources)
{
    const u32 lanes = mask_slot(l, mask_of_lanes(l, condition));
    const Val result = emit(l, lane, sources[0], sources[1], sources[2], 0);

    if (is_row(result)) {
        LAST(l->program->steps.latest).mask = lanes;
        LAST(l->program->steps.latest).may_ignore_mask = true;
    }
    return result;
}

Val compute_row(Lower *l, Computation computation)
{
    const Operation *row = operation(computation.id);
    const LaneId lane = semantics[computation.id].lane;
    const bool reversed = row->traits & REVERSED, adds = lane == LANE_add || lane == LANE_add3,
               subtracts = lane == LANE_sub || lane == LANE_sub3;
    const bool unflushed =
        float_family(lane) == LANE_div_scale_f16 || (picks_a_float(lane) && !target_has(l->target, HAS_GFX9));
    Val sources[] = {computation.sources[reversed], computation.sources[!reversed],
                     lane == LANE_mbcnt_lo || lane == LANE_mbcnt_hi ? lane_ids(l) : computation.sources[2]};
    u32 k = semantics[computation.id].k | computation.k;
    const Traits traits = row->traits | (unflushed ? KEEPS_DENORMALS : 0);

    if (picks_a_float(lane))
        k = nan_rules(l);
    else if (computation.clamps && !type_is_float(row->result) && !type_is_float(row->sources[0]))
        k |= K_CLAMP;
    if (converts_fp8(lane)) {
        k = narrow_format(semantics[computation.id].k ? T_BF8 : T_FP8, l->target);
        sources[2] = lane_of(lane)->operands[2] ? narrow_results_saturate(l) : NOTHING;
    }
    if (is_float_dot(lane) && flushes_factors(l, row))
        k |= K_FLUSH;
    /* Rounding keeps order, 0 and 1, so clamping may come first. */
    if (computation.clamps && clamps_pair(l, lane))
        for (u32 i = 0; i < 2; i++)
            sources[i] = emit(l, LANE_clamp_f32, sources[i], NOTHING, NOTHING, mode_bit(l, MODE_DX10_CLAMP));
    if (computation.clamps && (lane == LANE_mad_u64 || lane == LANE_mad_i64))
        unsupported(l, "%s with clamp", row->name);

    const Val carry =
        computation.carry || (computation.clamps && (adds || subtracts)) ? carry_of(l, lane, sources) : NOTHING;
    if (computation.carry)
        *computation.carry = carry;
    if (row->traits & READS_VCC) {
        const Val plain =
            emit(l, lane_for_size(LANE_fma_f16, type_bits(row->result)), sources[0], sources[1], sources[2], 0);
        const Val scaled = only_where(l, computation.condition, lane, sources);
        return arithmetic(l, lane_for_size(LANE_canonical_f16, type_bits(row->result)), traits,
                          choose(l, computation.condition, scaled, plain), NOTHING, NOTHING, 0);
    }
    const Val result = arithmetic(l, lane, traits, sources[0], sources[1], sources[2], k);
    if (lane == LANE_pkrtz || lane == LANE_pk_f16_f32 || lane == LANE_pack)
        return with_halves_flushed(l, result);
    return computation.clamps && (adds || subtracts) ? choose(l, carry, constant(adds ? ~0U : 0), result) : result;
}

bool honours_float_clamp(const Lower *l, OperationId id)
{
    /* RDNA3 ISA, 7.2.3.1. */
    return !(is_float_dot(semantics[id].lane) && target_has(l->target, HAS_GFX11));
}
