/* Processors, as rows of a feature table. */
#pragma once

#include "isa/base.h"

typedef enum {
    HAS_BASE,
    HAS_GFX9,    /* and later */
    HAS_GFX10,   /* and later */
    HAS_GFX10_3, /* and later */
    HAS_GFX11,   /* and later */
    HAS_GFX12,
    HAS_GCN, /* before gfx10 */
    HAS_BEFORE_GFX11,
    HAS_BEFORE_GFX12,
    HAS_GFX9_ONLY,
    HAS_GFX10_1_ONLY,
    HAS_GFX11_ONLY,
    HAS_SDWA,
    HAS_MAD_MAC,
    HAS_MAD_MIX,
    HAS_FMA_MIX,
    HAS_FMAC, /* with V_XNOR_B32 */
    HAS_PK_FMAC,
    HAS_FMAAK,
    HAS_DOT, /* of halves, and of unsigned bytes and nibbles */
    HAS_SIGNED_DOT,
    HAS_DOT2C,
    HAS_DOT4C,
    HAS_BF16_DOT,
    HAS_FP8, /* conversions */
    HAS_FP8_MAI,
    HAS_OCP_FP8, /* the 8-bit floats have infinities or two zeros, and one less bias */
    HAS_MINIMUM3,
    HAS_SALU_FLOAT,    /* with a scalar as DPP's second source */
    HAS_SCALAR_STORES, /* and scalar atomics, from gfx9 on */
    HAS_MOVREL,
    HAS_MAI,
    HAS_GFX90A, /* and later CDNA: one vector file, aligned tuples, packed f32 */
    HAS_OLD_MAI,
    HAS_GFX940, /* and later CDNA */
    HAS_XF32,
    HAS_GFX950,
    HAS_PACKED_IDS,
    HAS_SCRATCH_SVS,
    HAS_ATOMIC_F32_DENORMALS, /* memory atomics that add f32 keep denormals */
    HAS_SRAM_ECC,
    HAS_XNACK,
    HAS_SGPR_INIT_BUG, /* every wave is given the same number of SGPRs */
    HAS_TRANS_USE_HAZARD,
    HAS_MORE_VGPRS,   /* half as many again */
    HAS_UNPACKED_D16, /* a 16-bit component of a format takes a whole register */
    HAS_OTHER,        /* generations that mirsim has no row for */
} Feature;

typedef struct {
    const char *name;
    u64 features;
    u8 default_lanes, max_waves;
    u16 vgpr_file, vgpr_granule; /* in wave64; wave32 doubles both */
    u32 lds_bytes;               /* shared by four SIMDs */
    u16 lds_granule;
    bool is_sibling; /* it has the instructions of an earlier row */
} Processor;

typedef struct {
    const Processor *processor; /* NULL until a target is known */
    u8 lanes;
    bool cu_mode;
    bool flat_scratch;      /* else the stack pointer counts bytes for the whole wave */
    bool sram_ecc;          /* on or unspecified: a 16-bit load clears the register's other half */
    bool xnack;             /* on or unspecified */
    bool unaligned_access;  /* code may count on it; the default under HSA only */
    bool architected_sgprs; /* workgroup ids arrive in TTMP9 and TTMP7 */
    bool trap_handler;      /* without one, or outside HSA, a trap just ends the program */
    bool tg_split;          /* the waves of a workgroup may run on different compute units */
    u16 overridden;         /* which settings differ from what the function's own file gives; see target_override */
} Target;

const Processor *processor_find(const char *name);
const Processor *processor_at(u32 index); /* NULL past the last */

/* As under HSA. */
Target target_default(const Processor *processor);
/* Applies a list such as "+wavefrontsize64,-xnack", or NULL. A feature's last mention wins. */
void target_apply_attributes(Target *target, const char *attributes);
/* The same for a list from outside the function's file, which target_attributes must then repeat. */
void target_override(Target *target, const char *attributes);
/* The name of a feature in the list that would make the processor another one, or NULL. */
const char *target_refused_feature(Target target, const char *attributes);
/* Whether it is one of those that must be as the processor has them. */
bool feature_is_fixed(const char *feature);

/* The list that gives this target when applied to the processor's default, or on top of the function's own features. */
const char *target_attributes(Arena *arena, Target target);

static inline bool target_has(Target target, Feature feature) { return target.processor->features >> feature & 1; }
static inline u32 target_waves_for(Target target, u32 work_items) { return (work_items - 1) / target.lanes + 1; }
static inline u64 target_all_lanes(Target target) { return low_bits(target.lanes); }
