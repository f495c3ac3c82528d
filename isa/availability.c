/* Which targets have an opcode: its row names a feature, and its form may need more. */
#include "isa/opcode.h"

static bool has_dpp_form(const Opcode *opcode, Target target)
{
    const bool is_wide = type_bits(opcode->row->result) == 64 || type_bits(opcode->row->sources[0]) == 64;

    if (opcode_is_vop3(opcode))
        return target_has(target, HAS_GFX11);
    return !is_wide || target_has(target, HAS_GFX90A);
}

static bool has_short_form(const Opcode *opcode, Target target)
{
    const bool only_carries_out = opcode->traits & CARRY_OUT && !opcode->row->sources[2];
    return !(opcode->traits & VOP3) && !(only_carries_out && target_has(target, HAS_GFX10));
}

static bool has_valu_form(const Opcode *opcode, Target target)
{
    const u32 form = opcode->form;

    if (form & (FORM_TRUE16 | FORM_FAKE16) && !target_has(target, HAS_GFX11))
        return false;
    if (form & FORM_SDWA && !target_has(target, HAS_SDWA))
        return false;
    if (form & (FORM_DPP | FORM_DPP8) && !has_dpp_form(opcode, target))
        return false;
    if (form & (FORM_NO_SDST | FORM_DPP8) && !target_has(target, HAS_GFX10))
        return false;
    return opcode_is_vop3(opcode) || has_short_form(opcode, target);
}

static bool has_scratch_form(u32 form, Target target)
{
    if (form & FORM_SVS && !target_has(target, HAS_SCRATCH_SVS))
        return false;
    if (form & FORM_NO_VADDR)
        return target_has(target, HAS_GFX10_3) || target_has(target, HAS_GFX940);
    return target_has(target, HAS_GFX9);
}

#define IN(segment) (1U << SEGMENT_##segment)
#define F(name) (1ULL << HAS_##name)
enum { ANYWHERE = 0xff };

/* Atomics that came and went, from the features of LLVM's AMDGPU.td. The first row that fits an opcode holds, and asks
 * for all features of either set. */
/* clang-format off */
static const struct {
    OperationId id;
    u8 segments;
    u32 form;
    u64 needs[2];
} atomics[] = {
    {OP_ATOMIC_ADD_F32,      IN(FLAT),   0,            {F(GFX940),  F(GFX11)}},
    {OP_ATOMIC_ADD_F32,      ANYWHERE,   FORM_RETURNS, {F(GFX90A),  F(GFX11)}},
    {OP_ATOMIC_ADD_F32,      ANYWHERE,   0,            {F(MAI),     F(GFX11)}},
    {OP_ATOMIC_ADD_F64,      ANYWHERE,   0,            {F(GFX90A),  F(OTHER)}},
    {OP_ATOMIC_PK_ADD_F16,   IN(FLAT),   0,            {F(GFX940),  F(GFX12)}},
    {OP_ATOMIC_PK_ADD_F16,   ANYWHERE,   FORM_RETURNS, {F(GFX90A),  F(GFX12)}},
    {OP_ATOMIC_PK_ADD_F16,   ANYWHERE,   0,            {F(MAI),     F(GFX12)}},
    {OP_ATOMIC_PK_ADD_BF16,  IN(BUFFER), 0,            {F(GFX950),  F(GFX12)}},
    {OP_ATOMIC_PK_ADD_BF16,  ANYWHERE,   0,            {F(GFX940),  F(GFX12)}},
    {OP_ATOMIC_FMIN,         ANYWHERE,   0,            {F(GFX10),   F(OTHER)}},
    {OP_ATOMIC_FMAX,         ANYWHERE,   0,            {F(GFX10),   F(OTHER)}},
    {OP_ATOMIC_MIN_F64,      ANYWHERE,   0,            {F(GFX90A),  F(GFX10) | F(BEFORE_GFX11)}},
    {OP_ATOMIC_MAX_F64,      ANYWHERE,   0,            {F(GFX90A),  F(GFX10) | F(BEFORE_GFX11)}},
    {OP_ATOMIC_FCMPSWAP,     ANYWHERE,   0,            {F(OTHER),   F(GFX10) | F(BEFORE_GFX12)}},
    {OP_ATOMIC_FCMPSWAP_X2,  ANYWHERE,   0,            {F(OTHER),   F(GFX10) | F(BEFORE_GFX11)}},
    {OP_DS_ADD_F64,          ANYWHERE,   0,            {F(GFX90A),  F(OTHER)}},
    {OP_DS_PK_ADD_F16,       ANYWHERE,   0,            {F(GFX940),  F(GFX12)}},
    {OP_DS_PK_ADD_BF16,      ANYWHERE,   0,            {F(GFX940),  F(GFX12)}},
    {OP_ATOMIC_CSUB,         IN(FLAT),   0,            {F(GFX12),   F(OTHER)}},
    {OP_ATOMIC_CSUB,         ANYWHERE,   0,            {F(GFX10_3), F(OTHER)}},
};
/* clang-format on */

static bool has_all(Target target, u64 features) { return (target.processor->features & features) == features; }

static bool has_atomic(const Opcode *opcode, Target target)
{
    for (u32 i = 0; i < COUNT(atomics); i++)
        if (atomics[i].id == opcode->id && atomics[i].segments >> opcode->segment & 1 &&
            !(atomics[i].form & ~opcode->form))
            return has_all(target, atomics[i].needs[0]) || has_all(target, atomics[i].needs[1]);
    return true;
}

static bool has_memory_form(const Opcode *opcode, Target target)
{
    if (opcode->form & FORM_ADDR64 || (opcode->form & FORM_TRUE16 && !target_has(target, HAS_GFX11)))
        return false;
    if ((opcode->row->access & ATOMIC) == ATOMIC && !has_atomic(opcode, target))
        return false;
    if (opcode->form & FORM_TO_LDS && !target_has(target, opcode->row->bytes > 4 ? HAS_GFX950 : HAS_BEFORE_GFX11))
        return false;
    if ((opcode->form & FORM_GFX12 && !target_has(target, HAS_GFX12)) ||
        (opcode->form & FORM_UNPACKED && !target_has(target, HAS_UNPACKED_D16)))
        return false;
    if (opcode->segment == SEGMENT_GLOBAL && opcode->row->access & TRANSPOSES)
        return target.lanes == (opcode->form & FORM_WAVE64 ? 64 : 32);
    switch (opcode->segment) {
    case SEGMENT_FLAT:
        return !(opcode->form & FORM_SADDR);
    case SEGMENT_GLOBAL:
        return target_has(target, HAS_GFX9);
    case SEGMENT_SCRATCH:
        return has_scratch_form(opcode->form, target);
    default:
        return true;
    }
}

static bool suits_generation(const Opcode *opcode, Target target)
{
    return target_has(target, opcode->form & FORM_GFX12 ? HAS_GFX12 : HAS_GFX11_ONLY);
}

bool opcode_exists_on(const Opcode *opcode, Target target)
{
    if (!target_has(target, opcode->row->feature))
        return false;
    switch (opcode->row->family) {
    case FAMILY_VALU:
        return has_valu_form(opcode, target);
    case FAMILY_DUAL:
        return target.lanes == 32 && suits_generation(opcode, target);
    case FAMILY_VMEM:
    case FAMILY_DS:
        return has_memory_form(opcode, target);
    case FAMILY_MATRIX:
        if (opcode->traits & WMMA)
            return suits_generation(opcode, target) && target.lanes == (opcode->form & FORM_WAVE64 ? 64 : 32);
        return !(opcode->form & FORM_VGPR_RESULT) || target_has(target, HAS_GFX90A);
    default:
        return true;
    }
}
