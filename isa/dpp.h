/* Which lane each lane reads under DPP, DPP8 and DS_SWIZZLE_B32. The numbers are those of LLVM's SIDefines.h. */
#pragma once

#include "isa/target.h"

enum { DPP_ROW_LANES = 16, DPP_BANK_LANES = 4 };

typedef enum {
    DPP_QUAD_PERM = 0x000, /* plus two bits for each lane of a quad */
    DPP_ROW_SHL = 0x100,   /* these three plus a distance from 1 to 15 */
    DPP_ROW_SHR = 0x110,
    DPP_ROW_ROR = 0x120,
    DPP_WAVE_SHL1 = 0x130,
    DPP_WAVE_ROL1 = 0x134,
    DPP_WAVE_SHR1 = 0x138,
    DPP_WAVE_ROR1 = 0x13c,
    DPP_ROW_MIRROR = 0x140,
    DPP_ROW_HALF_MIRROR = 0x141,
    DPP_ROW_BCAST15 = 0x142,
    DPP_ROW_BCAST31 = 0x143,
    DPP_ROW_SHARE = 0x150, /* plus a lane of the row; gfx90a calls it row_newbcast */
    DPP_ROW_XMASK = 0x160, /* plus a mask */
} DppControl;

/* The encoding's marker for a DPP8 instruction that reads inactive lanes too. */
enum { DPP8_FI_1 = 0xea };

/* What dpp_source_lane gives in place of a lane. */
enum { DPP_OUT_OF_RANGE = 64, DPP_UNKNOWN_CONTROL };

bool dpp_exists_on(u32 control, Target target);
u32 dpp_source_lane(u32 control, u32 lane, u32 lanes);
bool dpp_writes_lane(u32 row_mask, u32 bank_mask, u32 lane);
u32 dpp8_source_lane(u32 selectors, u32 lane);
u32 swizzle_source_lane(u32 pattern, u32 lane);
