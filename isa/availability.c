/* Which targets have an opcode: its row names a feature, and its form may need more. */
#include "isa/opcode.h"

static bool valu_form_exists_on(const Opcode *opcode, Target target)
{
    const u32 form = opcode->form, traits = opcode->traits;
    const bool is_short = !opcode_is_vop3(opcode), gfx10 = target_has(target, HAS_GFX10);
    const bool wide = type_bits(opcode->row->result) == 64 || type_bits(opcode->row->sources[0]) == 64;

    if (form & (FORM_TRUE16 | FORM_FAKE16) && !target_has(target, HAS_GFX11))
        return false;
    if (form & FORM_SDWA && !target_has(target, HAS_SDWA))
        return false;
    if (form & (FORM_DPP | FORM_DPP8) &&
        (is_short ? wide && !target_has(target, HAS_GFX90A) : !target_has(target, HAS_GFX11)))
        return false;
    if (form & (FORM_NO_SDST | FORM_DPP8) && !gfx10)
        return false;
    if (is_short && traits & CARRY_OUT && !opcode->row->sources[2] && gfx10)
        return false;
    return !(is_short && traits & VOP3);
}

static bool memory_form_exists_on(const Opcode *opcode, Target target)
{
    const bool gfx9 = target_has(target, HAS_GFX9), scratch = opcode->segment == SEGMENT_SCRATCH;

    if (opcode->form & FORM_ADDR64 || (opcode->form & FORM_TRUE16 && !target_has(target, HAS_GFX11)))
        return false;
    if (opcode->segment == SEGMENT_FLAT && opcode->form & FORM_SADDR)
        return false;
    if (scratch && opcode->form & FORM_SVS && !target_has(target, HAS_SCRATCH_SVS))
        return false;
    if (scratch && opcode->form & FORM_NO_VADDR && !target_has(target, HAS_GFX10) && !target_has(target, HAS_GFX940))
        return false;
    const u16 access = opcode->row->access;
    return gfx9 ||
           !(scratch || opcode->segment == SEGMENT_GLOBAL || (access & (D16 | D16_HI) && !(access & FORMATTED)));
}

bool opcode_exists_on(const Opcode *opcode, Target target)
{
    if (opcode->id == OP_V_DOT2_F32_BF16 && target_has(target, HAS_GFX950))
        return true;
    if (!target_has(target, opcode->row->feature))
        return false;
    switch (opcode->row->family) {
    case FAMILY_VALU:
        return valu_form_exists_on(opcode, target);
    case FAMILY_DUAL:
        return target.lanes == 32;
    case FAMILY_VMEM:
    case FAMILY_DS:
        return memory_form_exists_on(opcode, target);
    case FAMILY_SMEM:
        return opcode->row->bytes != 12 && !(opcode->row->access & STORES && target_has(target, HAS_GFX11));
    case FAMILY_MATRIX:
        return !(opcode->form & FORM_VGPR_RESULT) || target_has(target, HAS_GFX90A);
    default:
        return true;
    }
}
