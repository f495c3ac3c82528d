/* What the numbers in an instruction's fields, and in the MODE register, stand for (LLVM's SIDefines.h). */
#pragma once

#include "isa/base.h"

typedef struct {
    u32 offset, bits;
} BitField;

/* Where MODE's fields start. */
enum {
    MODE_ROUND_F32 = 0,
    MODE_ROUND_F64 = 2,
    MODE_DENORM_F32 = 4, /* two bits: keep inputs, keep outputs */
    MODE_DENORM_F64 = 6,
    MODE_DX10_CLAMP = 8,
    MODE_IEEE = 9,
    MODE_FP16_OVERFLOW = 23, /* results too large for a narrow float saturate */
    MODE_PAIR_BITS = 4,      /* of the two fields for rounding together, or the two for denormals */
};

enum { ROUND_NEAREST, ROUND_UP, ROUND_DOWN, ROUND_TO_ZERO };
enum { DENORM_KEEPS_INPUTS = 1, DENORM_KEEPS_OUTPUTS = 2, DENORM_KEEPS_BOTH = 3 };

/* The immediate of S_GETREG_B32 and S_SETREG_B32 names a hardware register and a field of it. */
enum {
    HWREG_MODE = 1,
    HWREG_TRAP_STATUS = 3, /* before gfx12 */
    HWREG_HW_ID = 4,
    HWREG_FLAT_SCR_LO = 20,
    HWREG_XCC_ID = 20, /* from gfx940 on */
    HWREG_FLAT_SCR_HI = 21,
    HWREG_HW_ID1 = 23,
    HWREG_HW_ID2 = 24,
    HWREG_SHADER_CYCLES = 29,
    HWREG_SHADER_CYCLES_HI = 30,
};

static inline u32 hwreg_id(u32 selector) { return selector & 63; }

static inline BitField hwreg_field(u32 selector)
{
    const u32 offset = selector >> 6 & 31, bits = (selector >> 11 & 31) + 1;
    return (BitField){offset, MIN(bits, 32 - offset)};
}

/* The part of a register that an SDWA instruction reads or writes, and what becomes of the rest of its result. */
enum { SDWA_BYTE_0, SDWA_BYTE_1, SDWA_BYTE_2, SDWA_BYTE_3, SDWA_WORD_0, SDWA_WORD_1, SDWA_DWORD };
enum { SDWA_UNUSED_PAD, SDWA_UNUSED_SEXT, SDWA_UNUSED_PRESERVE };

static inline BitField sdwa_part(u32 select)
{
    if (select <= SDWA_BYTE_3)
        return (BitField){(select - SDWA_BYTE_0) * 8, 8};
    if (select <= SDWA_WORD_1)
        return (BitField){(select - SDWA_WORD_0) * 16, 16};
    return (BitField){0, 32};
}

/* The immediate of S_SENDMSG. Before gfx11, an operation follows the low four bits. */
enum {
    MESSAGE_RELEASE_VGPRS = 3, /* from gfx11 on */
    MESSAGE_GET_DOORBELL = 10,
    MESSAGE_GET_DISPATCH_ID = 11,
    MESSAGE_IDS = 16,
    MESSAGE_GET_REAL_TIME = 131,
};

/* A bit of a buffer intrinsic's cache policy. */
enum { CACHE_POLICY_SWIZZLED = 8, CACHE_POLICY_SWIZZLED_ON_GFX12 = 64 };

/* The one barrier of gfx12 that code outside a trap handler can use. */
enum { WORKGROUP_BARRIER = -1 };

/* In VGPR index mode, M0 holds the index, and a bit for each operand that it applies to. */
enum { GPR_INDEX_BITS = 8, GPR_INDEX_OPERANDS = 12, GPR_INDEX_OPERAND_BITS = 4 };

/* A relative move with two indexes has its source's at the bottom of M0, and its destination's further up. */
enum { SPLIT_INDEX_BITS = 10, SPLIT_INDEX_DESTINATION = 16 };
