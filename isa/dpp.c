#include "isa/dpp.h"

/* A swizzle's mode is the last of these that its pattern reaches. Below them all, it has masks to and, or and xor. */
enum { SWIZZLE_QUAD_PERM = 0x8000, SWIZZLE_ROTATE = 0xc000, SWIZZLE_FFT = 0xe000 };
enum { SWIZZLE_LANE_BITS = 5, SWIZZLE_LANES = 1 << SWIZZLE_LANE_BITS, SWIZZLE_ROTATES_RIGHT = 1 << 10 };

/* The control without its distance, lane or mask. */
static u32 kind_of(u32 control)
{
    if (control < DPP_ROW_SHL)
        return DPP_QUAD_PERM;
    if (control >= DPP_WAVE_SHL1 && control < DPP_ROW_SHARE)
        return control;
    return control - control % DPP_ROW_LANES;
}

bool dpp_exists_on(u32 control, Target target)
{
    switch (kind_of(control)) {
    case DPP_QUAD_PERM:
    case DPP_ROW_MIRROR:
    case DPP_ROW_HALF_MIRROR:
        return true;
    case DPP_ROW_SHL:
    case DPP_ROW_SHR:
    case DPP_ROW_ROR:
        return control != kind_of(control);
    case DPP_WAVE_SHL1:
    case DPP_WAVE_ROL1:
    case DPP_WAVE_SHR1:
    case DPP_WAVE_ROR1:
    case DPP_ROW_BCAST15:
    case DPP_ROW_BCAST31:
        return target_has(target, HAS_GCN);
    case DPP_ROW_SHARE:
        return target_has(target, HAS_GFX10) || target_has(target, HAS_GFX90A);
    case DPP_ROW_XMASK:
        return target_has(target, HAS_GFX10);
    default:
        return false;
    }
}

/* Each lane of a group has `bits` of the selectors, which name a lane of that group. */
static u32 selected_lane(u32 selectors, u32 bits, u32 lane)
{
    const u32 group = 1U << bits, place = lane % group;
    return lane - place + (selectors >> place * bits) % group;
}

u32 dpp_source_lane(u32 control, u32 lane, u32 lanes)
{
    const u32 place = lane % DPP_ROW_LANES, row = lane - place, amount = control % DPP_ROW_LANES;

    switch (kind_of(control)) {
    case DPP_QUAD_PERM:
        return selected_lane(control, 2, lane);
    case DPP_ROW_SHL:
        return place + amount < DPP_ROW_LANES ? lane + amount : DPP_OUT_OF_RANGE;
    case DPP_ROW_SHR:
        return place >= amount ? lane - amount : DPP_OUT_OF_RANGE;
    case DPP_ROW_ROR:
        return row + (place - amount) % DPP_ROW_LANES;
    case DPP_WAVE_SHL1:
        return lane + 1 < lanes ? lane + 1 : DPP_OUT_OF_RANGE;
    case DPP_WAVE_ROL1:
        return (lane + 1) % lanes;
    case DPP_WAVE_SHR1:
        return lane ? lane - 1 : DPP_OUT_OF_RANGE;
    case DPP_WAVE_ROR1:
        return (lane + lanes - 1) % lanes;
    case DPP_ROW_MIRROR:
        return lane ^ (DPP_ROW_LANES - 1);
    case DPP_ROW_HALF_MIRROR:
        return lane ^ (DPP_ROW_LANES / 2 - 1);
    case DPP_ROW_BCAST15:
        return row ? row - 1 : DPP_OUT_OF_RANGE;
    case DPP_ROW_BCAST31:
        return lane > 31 ? 31 : DPP_OUT_OF_RANGE;
    case DPP_ROW_SHARE:
        return row + amount;
    case DPP_ROW_XMASK:
        return lane ^ amount;
    default:
        return DPP_UNKNOWN_CONTROL;
    }
}

bool dpp_writes_lane(u32 row_mask, u32 bank_mask, u32 lane)
{
    const u32 row = lane / DPP_ROW_LANES, bank = lane % DPP_ROW_LANES / DPP_BANK_LANES;
    return row_mask >> row & bank_mask >> bank & 1;
}

u32 dpp8_source_lane(u32 selectors, u32 lane) { return selected_lane(selectors, 3, lane); }

static u32 with_bits_reversed(u32 lane)
{
    u32 reversed = 0;

    for (u32 bit = 0; bit < SWIZZLE_LANE_BITS; bit++)
        reversed = reversed << 1 | (lane >> bit & 1);
    return reversed;
}

static u32 swizzled(u16 pattern, u32 lane)
{
    const u32 mask = pattern % SWIZZLE_LANES, amount = (u32)(pattern >> SWIZZLE_LANE_BITS) % SWIZZLE_LANES;

    if (pattern >= SWIZZLE_FFT)
        return with_bits_reversed(lane) >> __builtin_popcount(mask) | (lane & mask);
    if (pattern >= SWIZZLE_ROTATE) {
        const u32 rotated = pattern & SWIZZLE_ROTATES_RIGHT ? lane - amount : lane + amount;
        return (lane & mask) | (rotated & ~mask);
    }
    if (pattern >= SWIZZLE_QUAD_PERM)
        return selected_lane(pattern, 2, lane);
    return ((lane & mask) | amount) ^ (u32)pattern >> 2 * SWIZZLE_LANE_BITS;
}

/* Each half of a wave64 swizzles by itself. */
u32 swizzle_source_lane(u32 pattern, u32 lane)
{
    const u32 place = lane % SWIZZLE_LANES;
    return lane - place + swizzled((u16)pattern, place) % SWIZZLE_LANES;
}
