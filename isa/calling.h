/* Calling conventions, and the register masks that go with them (LLVM's AMDGPUCallingConv.td). */
#pragma once

#include "isa/base.h"

/* The sets that masks are made of. */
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

/* The sets of a mask such as csr_amdgpu; false where no mask has the name. */
bool mask_parse(const char *name, u32 *keeps);

typedef enum {
    CONVENTION_C, /* fastcc and coldcc too */
    CONVENTION_KERNEL,
    CONVENTION_GFX,
    CONVENTION_GFX_WHOLE_WAVE,
    CONVENTION_CS,
    CONVENTION_CS_CHAIN,
    CONVENTION_CS_CHAIN_PRESERVE,
    CONVENTION_VS,
    CONVENTION_LS,
    CONVENTION_HS,
    CONVENTION_ES,
    CONVENTION_GS,
    CONVENTION_PS,
    CONVENTION_UNKNOWN, /* any other of AMDGPU's own, which is taken for a compute shader */
} Convention;

typedef enum {
    STARTED_BY_CALL,
    STARTED_BY_LAUNCH,
    STARTED_BY_CHAIN, /* a jump that never comes back */
} Start;

typedef struct {
    const char *name;
    Start start;
    u32 keeps;
    /* Arguments go in the SGPRs from the first up to the end, and in so many VGPRs. */
    u8 first_sgpr, sgpr_end, vgprs;
    bool has_ieee_mode; /* by default */
    bool is_one_wave;   /* its workgroup, by default */
} ConventionRow;

const ConventionRow *convention_row(Convention convention);
/* Takes one word of a function's header; false where it names none of AMDGPU's conventions. */
bool convention_parse(const char *word, size_t length, Convention *convention);
