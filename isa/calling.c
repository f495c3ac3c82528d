#include "isa/calling.h"

enum { KEEPS_C = KEEPS_C_SGPRS | KEEPS_VGPR_STRIPES, KEEPS_GFX = KEEPS_GFX_SGPRS | KEEPS_VGPR_STRIPES };

static const struct {
    const char *name;
    u32 keeps;
} masks[] = {
    {"csr_amdgpu", KEEPS_C},
    {"csr_amdgpu_gfx90ainsts", KEEPS_C | KEEPS_HIGH_AGPRS},
    {"csr_amdgpu_si_gfx", KEEPS_GFX},
    {"csr_amdgpu_si_gfx_gfx90ainsts", KEEPS_GFX | KEEPS_HIGH_AGPRS},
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

/* A pixel shader lists no registers for arguments, since it skips those that it does not use. */
/* clang-format off */
static const ConventionRow conventions[] = {
    /*                                                            start              keeps              SGPRs  VGPRs IEEE   one wave */
    [CONVENTION_C]                 = {"ccc",                      STARTED_BY_CALL,   KEEPS_C,           0, 30, 31,   true,  false},
    [CONVENTION_KERNEL]            = {"amdgpu_kernel",            STARTED_BY_LAUNCH, 0,                 0, 32, 32,   true,  false},
    [CONVENTION_GFX]               = {"amdgpu_gfx",               STARTED_BY_CALL,   KEEPS_GFX,         4, 30, 32,   true,  false},
    [CONVENTION_GFX_WHOLE_WAVE]    = {"amdgpu_gfx_whole_wave",    STARTED_BY_CALL,   KEEPS_GFX,         4, 30, 32,   false, false},
    [CONVENTION_CS]                = {"amdgpu_cs",                STARTED_BY_LAUNCH, 0,                 0, 32, 32,   false, false},
    [CONVENTION_CS_CHAIN]          = {"amdgpu_cs_chain",          STARTED_BY_CHAIN,  0,                 0, 0,  0,    false, false},
    [CONVENTION_CS_CHAIN_PRESERVE] = {"amdgpu_cs_chain_preserve", STARTED_BY_CHAIN,  KEEPS_CHAIN_VGPRS, 0, 0,  0,    false, false},
    [CONVENTION_VS]                = {"amdgpu_vs",                STARTED_BY_LAUNCH, 0,                 0, 32, 32,   false, true},
    [CONVENTION_LS]                = {"amdgpu_ls",                STARTED_BY_LAUNCH, 0,                 0, 32, 32,   false, true},
    [CONVENTION_HS]                = {"amdgpu_hs",                STARTED_BY_LAUNCH, 0,                 0, 32, 32,   false, true},
    [CONVENTION_ES]                = {"amdgpu_es",                STARTED_BY_LAUNCH, 0,                 0, 32, 32,   false, true},
    [CONVENTION_GS]                = {"amdgpu_gs",                STARTED_BY_LAUNCH, 0,                 0, 32, 32,   false, true},
    [CONVENTION_PS]                = {"amdgpu_ps",                STARTED_BY_LAUNCH, 0,                 0, 0,  0,    false, true},
    [CONVENTION_UNKNOWN]           = {"",                         STARTED_BY_LAUNCH, 0,                 0, 32, 32,   false, false},
};
/* clang-format on */

bool mask_parse(const char *name, u32 *keeps)
{
    for (u32 i = 0; i < COUNT(masks); i++) {
        if (equals(name, masks[i].name)) {
            *keeps = masks[i].keeps;
            return true;
        }
    }
    return false;
}

const ConventionRow *convention_row(Convention convention) { return &conventions[convention]; }

bool convention_parse(const char *word, size_t length, Convention *convention)
{
    if (starts_with(word, "spir_kernel")) {
        *convention = CONVENTION_KERNEL;
        return true;
    }
    if (!starts_with(word, "amdgpu_"))
        return false;
    *convention = CONVENTION_UNKNOWN;
    for (Convention known = 0; known < CONVENTION_UNKNOWN; known++)
        if (strlen(conventions[known].name) == length && starts_with(word, conventions[known].name))
            *convention = known;
    return true;
}
