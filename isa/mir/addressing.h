/* The constant parts of a machine access's address. */
#pragma once

#include "isa/mir/mir.h"

enum { GFX12_OFFSET_BITS = 24 };

/* With the sign. */
static inline u32 flat_offset_bits(Target target)
{
    if (target_has(target, HAS_GFX12))
        return GFX12_OFFSET_BITS;
    return target_has(target, HAS_GFX10) && !target_has(target, HAS_GFX11) ? 12 : 13;
}

/* Without a sign. On gfx12 the field has one, which must be clear. */
static inline u32 buffer_offset_bits(Target target)
{
    return target_has(target, HAS_GFX12) ? GFX12_OFFSET_BITS - 1 : 12;
}

/* With the sign, which gfx8 has no room for. */
static inline u32 smem_offset_bits(Target target) { return target_has(target, HAS_GFX12) ? GFX12_OFFSET_BITS : 21; }

static inline i64 inst_vmem_offset(const Inst *inst, Target target)
{
    const u32 field = inst_field(inst, ROLE_OFFSET0);

    return opcode_is_buffer(inst->opcode) ? field : sign_extend(field, flat_offset_bits(target));
}

static inline i64 inst_smem_offset(const Inst *inst, Target target)
{
    return sign_extend(inst_field(inst, ROLE_OFFSET0), target_has(target, HAS_GFX12) ? GFX12_OFFSET_BITS : 32);
}

/* In bytes. One offset counts them in 16 bits, and each of two counts elements in 8. */
static inline u32 inst_ds_offset(const Inst *inst, u32 which)
{
    const Operation *row = inst->opcode->row;
    const u32 field = inst_field(inst, ROLE_OFFSET0 + which);

    if (!(row->access & TWO_ADDRESSES))
        return (u16)field;
    return (u32)(u8)field * row->bytes * (row->access & STRIDE64 ? 64 : 1);
}

/* How far apart a load into LDS puts its lanes (AMDGPUUsage, llvm.amdgcn.load.to.lds). */
static inline u32 lds_lane_stride(u32 bytes) { return bytes > 4 ? 16 : 4; }
/* How many of M0's bits say where it starts (CDNA2 ISA, 9.1.9). There are more where LDS is larger. */
static inline u32 lds_address_bits(Target target) { return target_has(target, HAS_GFX950) ? 18 : 16; }
