/* The sets are those of LLVM's AMDGPUCallingConv.td. */
#include "isa/mir/convention.h"

enum {
    STRIPE = 8,
    FIRST_KEPT_SGPR = UNIT_RETURN_ADDRESS,
    FIRST_STRIPED_SGPR = 40,
    LAST_SGPR_STRIPE = 96, /* which runs to the end */
    FIRST_STRIPED_VGPR = 40,
    FIRST_CHAIN_VGPR = 8,
    FIRST_HIGH_AGPR = 32,
    /* amdgpu_gfx keeps all SGPRs but the scratch descriptor and these. */
    FIRST_GFX_FREE_SGPR = 32,
    LAST_GFX_FREE_SGPR = 63,
};

static bool keeps_sgpr(u32 keeps, Release release, u32 number)
{
    if (keeps & KEEPS_GFX_SGPRS)
        return number >= SCRATCH_DESCRIPTOR_SGPRS && (number < FIRST_GFX_FREE_SGPR || number > LAST_GFX_FREE_SGPR);
    if (!(keeps & KEEPS_C_SGPRS))
        return keeps & KEEPS_ALL_SGPRS;
    if (release_predates(release, SINCE_STRIPED_SGPRS) || number < FIRST_STRIPED_SGPR)
        return number >= FIRST_KEPT_SGPR;
    return number >= LAST_SGPR_STRIPE || number / STRIPE % 2 == 0;
}

static bool keeps_vgpr(u32 keeps, u32 number)
{
    if (keeps & KEEPS_VGPR_STRIPES)
        return number >= FIRST_STRIPED_VGPR && number / STRIPE % 2;
    return keeps & KEEPS_ALL_VGPRS || (keeps & KEEPS_CHAIN_VGPRS && number >= FIRST_CHAIN_VGPR);
}

static bool is_vcc(u32 unit) { return phys_covers(phys_reg(UNIT_VCC, 64), unit); }

/* No mask speaks for reserved registers, which a function that returns hands back as it found them. */
static bool is_reserved(u32 unit)
{
    return unit == UNIT_STACK_POINTER || unit == UNIT_FRAME_POINTER ||
           (!unit_is_numbered(unit) && !is_vcc(unit) && unit != UNIT_M0 && unit != UNIT_SCC);
}

static bool keeps_unit(u32 keeps, Release release, u32 unit)
{
    if (unit >= UNIT_AGPR)
        return keeps & KEEPS_ALL_AGPRS || (keeps & KEEPS_HIGH_AGPRS && unit >= UNIT_AGPR + FIRST_HIGH_AGPR);
    if (unit >= UNIT_VGPR)
        return keeps_vgpr(keeps, unit - UNIT_VGPR);
    if (unit < SGPR_COUNT)
        return keeps_sgpr(keeps, release, unit);
    return is_vcc(unit) && keeps & KEEPS_ALL_SGPRS;
}

static RegisterMask mask_of(const Inst *call)
{
    EACH_OPERAND(operand, call)
        if (operand->kind == OPERAND_OTHER && operand->mask)
            return *operand->mask;
    return (RegisterMask){.keeps = convention_row(CONVENTION_C)->keeps};
}

bool call_passes_launch_arguments(const Inst *call) { return !(mask_of(call).keeps & KEEPS_GFX_SGPRS); }

bool call_preserves(const Function *caller, const Inst *call, u32 unit)
{
    const RegisterMask mask = mask_of(call);

    if (is_reserved(unit))
        return true;
    return mask.listed ? bit_test(mask.listed->bits, unit) : keeps_unit(mask.keeps, caller->release, unit);
}

bool function_preserves(const Function *function, u32 unit)
{
    const ConventionRow *convention = convention_row(ir_convention(function->ir));
    const bool returns = convention->start == STARTED_BY_CALL;

    if (!convention->keeps || function->is_entry)
        return false;
    if (returns && is_reserved(unit))
        return true;
    if (function->listed_saves)
        return bit_test(function->listed_saves->bits, unit);

    const u32 agprs = returns && target_has(function->target, HAS_GFX90A) ? KEEPS_HIGH_AGPRS : 0;
    return keeps_unit(convention->keeps | agprs, function->release, unit);
}
