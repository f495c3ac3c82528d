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

static bool has_memory_form(const Opcode *opcode, Target target)
{
    if (opcode->form & FORM_ADDR64 || (opcode->form & FORM_TRUE16 && !target_has(target, HAS_GFX11)))
        return false;
    if (opcode->form & FORM_TO_LDS && !target_has(target, opcode->row->bytes > 4 ? HAS_GFX950 : HAS_BEFORE_GFX11))
        return false;
    if ((opcode->form & FORM_GFX12 && !target_has(target, HAS_GFX12)) ||
        (opcode->form & FORM_UNPACKED && target_has(target, HAS_GFX9)))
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
