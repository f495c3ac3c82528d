/* The sets are those of LLVM's AMDGPUCallingConv.td. */
#include "isa/mir/convention.h"

enum {
    KEEPS_C_SGPRS = 1 << 0,
    KEEPS_GFX_SGPRS = 1 << 1,
    KEEPS_ALL_SGPRS = 1 << 2,
    KEEPS_VGPR_STRIPES = 1 << 3,
    KEEPS_CHAIN_VGPRS = 1 << 4,
    KEEPS_ALL_VGPRS = 1 << 5,
    KEEPS_HIGH_AGPRS = 1 << 6,
    KEEPS_ALL_AGPRS = 1 << 7,
};

enum { STRIPE = 8, STACK_POINTER = UNIT_SGPR + 32, FRAME_POINTER = UNIT_SGPR + 33 };

/* The first is the default. */
static const struct {
    const char *name;
    u32 keeps;
} masks[] = {
    {"csr_amdgpu", KEEPS_C_SGPRS | KEEPS_VGPR_STRIPES},
    {"csr_amdgpu_gfx90ainsts", KEEPS_C_SGPRS | KEEPS_VGPR_STRIPES | KEEPS_HIGH_AGPRS},
    {"csr_amdgpu_si_gfx", KEEPS_GFX_SGPRS | KEEPS_VGPR_STRIPES},
    {"csr_amdgpu_si_gfx_gfx90ainsts", KEEPS_GFX_SGPRS | KEEPS_VGPR_STRIPES | KEEPS_HIGH_AGPRS},
    {"csr_amdgpu_noregs", 0},
    {"csr_amdgpu_cs_chainpreserve", KEEPS_CHAIN_VGPRS},
    {"csr_amdgpu_sgprs", KEEPS_C_SGPRS},
    {"csr_amdgpu_si_gfx_sgprs", KEEPS_GFX_SGPRS},
    {"csr_amdgpu_vgprs", KEEPS_VGPR_STRIPES},
    {"csr_amdgpu_agprs", KEEPS_HIGH_AGPRS},
    {"amdgpu_allvgprs", KEEPS_ALL_VGPRS},
    {"amdgpu_allagprs", KEEPS_ALL_AGPRS},
    {"amdgpu_allvectorregs", KEEPS_ALL_VGPRS | KEEPS_ALL_AGPRS},
    {"amdgpu_allallocatablesregs", KEEPS_ALL_SGPRS},
};

/* fastcc and coldcc are the C convention, whose name here is empty. Any other keeps nothing. */
static const struct {
    const char *convention, *mask;
    bool returns;
} conventions[] = {
    {"", "csr_amdgpu", true},
    {"amdgpu_gfx", "csr_amdgpu_si_gfx", true},
    {"amdgpu_gfx_whole_wave", "csr_amdgpu_si_gfx", true},
    {"amdgpu_cs_chain_preserve", "csr_amdgpu_cs_chainpreserve", false},
};

/* COUNT(masks) where the name is no mask's. */
static u32 find_mask(const char *name)
{
    u32 i = 0;

    while (i < COUNT(masks) && !equals(name, masks[i].name))
        i++;
    return i;
}

static u32 find_convention(const IrSymbol *function)
{
    const char *name = function && function->is_function ? function->convention : "";
    u32 i = 0;

    while (i < COUNT(conventions) && !equals(name, conventions[i].convention))
        i++;
    return i;
}

static bool keeps_sgpr(u32 keeps, Release release, u32 number)
{
    if (keeps & KEEPS_GFX_SGPRS)
        return (number >= 4 && number <= 31) || number >= 64;
    if (!(keeps & KEEPS_C_SGPRS))
        return keeps & KEEPS_ALL_SGPRS;
    if (release_predates(release, SINCE_STRIPED_SGPRS))
        return number >= 30;
    /* s30 to s39, then every other stripe, the last of which runs to the end. */
    return number >= 30 && (number < 40 || number >= 96 || number / STRIPE % 2 == 0);
}

static bool keeps_vgpr(u32 keeps, u32 number)
{
    if (keeps & KEEPS_VGPR_STRIPES)
        return number >= 40 && number / STRIPE % 2;
    return keeps & KEEPS_ALL_VGPRS || (keeps & KEEPS_CHAIN_VGPRS && number >= 8);
}

static bool is_vcc(u32 unit) { return phys_covers(phys_reg(UNIT_VCC, 64), unit); }

/* No mask speaks for reserved registers, which a function that returns hands back as it found them. */
static bool is_reserved(u32 unit)
{
    const bool is_special = unit >= SGPR_COUNT && unit < UNIT_VGPR;
    return unit == STACK_POINTER || unit == FRAME_POINTER ||
           (is_special && !is_vcc(unit) && unit != UNIT_M0 && unit != UNIT_SCC);
}

static bool keeps_unit(u32 keeps, Release release, u32 unit)
{
    if (unit >= UNIT_AGPR)
        return keeps & KEEPS_ALL_AGPRS || (keeps & KEEPS_HIGH_AGPRS && unit >= UNIT_AGPR + 32);
    if (unit >= UNIT_VGPR)
        return keeps_vgpr(keeps, unit - UNIT_VGPR);
    if (unit < SGPR_COUNT)
        return keeps_sgpr(keeps, release, unit);
    return is_vcc(unit) && keeps & KEEPS_ALL_SGPRS;
}

static const Operand *mask_operand(const Inst *call)
{
    EACH_OPERAND(operand, call)
        if (operand->kind == OPERAND_OTHER && (operand->custom_mask || find_mask(operand->text) < COUNT(masks)))
            return operand;
    return NULL;
}

const char *call_mask(const Inst *call)
{
    const Operand *mask = mask_operand(call);

    if (!mask)
        return masks[0].name;
    return mask->custom_mask ? mask->custom_mask->convention_mask : mask->text;
}

bool call_preserves(const Function *caller, const Inst *call, u32 unit)
{
    const Operand *mask = mask_operand(call);

    if (is_reserved(unit))
        return true;
    if (mask && mask->custom_mask)
        return bit_test(mask->custom_mask->preserved.bits, unit);
    return keeps_unit(masks[mask ? find_mask(mask->text) : 0].keeps, caller->release, unit);
}

const char *convention_mask(const IrSymbol *function)
{
    const u32 convention = find_convention(function);
    return convention < COUNT(conventions) ? conventions[convention].mask : "csr_amdgpu_noregs";
}

bool function_preserves(const Function *function, u32 unit)
{
    const u32 convention = find_convention(function->ir);

    if (convention == COUNT(conventions) || function->is_entry)
        return false;
    const bool returns = conventions[convention].returns;
    if (returns && is_reserved(unit))
        return true;
    if (function->listed_saves)
        return bit_test(function->listed_saves->bits, unit);

    const u32 agprs = returns && target_has(function->target, HAS_GFX90A) ? KEEPS_HIGH_AGPRS : 0;
    return keeps_unit(masks[find_mask(conventions[convention].mask)].keeps | agprs, function->release, unit);
}
