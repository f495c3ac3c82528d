#include "isa/target.h"

#include <strings.h>

#define F(name) (1ULL << HAS_##name)
#define UP_TO_GFX10 (F(BASE) | F(BEFORE_GFX11) | F(BEFORE_GFX12) | F(SDWA))
#define GFX8_1 (UP_TO_GFX10 | F(GCN) | F(SCALAR_STORES) | F(MAD_MAC) | F(MOVREL))
#define GFX8 (GFX8_1 | F(UNPACKED_D16))
#define GFX9 (UP_TO_GFX10 | F(GCN) | F(SCALAR_STORES) | F(GFX9) | F(GFX9_ONLY) | F(XNACK))
#define VEGA (GFX9 | F(MAD_MAC))
#define DEEP_LEARNING (F(FMA_MIX) | F(FMAC) | F(DOT) | F(SIGNED_DOT) | F(SRAM_ECC))
#define CDNA (GFX9 | DEEP_LEARNING | F(PK_FMAC) | F(DOT2C) | F(DOT4C) | F(MAI))
#define CDNA1 (CDNA | F(MAD_MAC) | F(OLD_MAI))
#define CDNA2 (CDNA1 | F(GFX90A) | F(PACKED_IDS))
#define ARCHITECTED (F(PACKED_IDS) | F(SCRATCH_SVS) | F(ATOMIC_F32_DENORMALS))
#define GFX9_4 (CDNA | ARCHITECTED | F(GFX90A) | F(GFX940) | F(FMAAK))
#define CDNA3 (GFX9_4 | F(FP8) | F(FP8_MAI) | F(XF32))
#define CDNA4 (GFX9_4 | F(FP8) | F(FP8_MAI) | F(OCP_FP8) | F(GFX950) | F(BF16_DOT) | F(MINIMUM3))
#define RDNA (F(GFX9) | F(GFX10) | F(FMA_MIX) | F(FMAC) | F(PK_FMAC) | F(FMAAK) | F(MOVREL))
#define RDNA_DOTS (F(DOT) | F(SIGNED_DOT) | F(DOT2C) | F(DOT4C))
#define RDNA1 (RDNA | UP_TO_GFX10 | F(GFX10_1_ONLY) | F(SCALAR_STORES) | F(MAD_MAC) | F(XNACK))
#define RDNA2 (RDNA | UP_TO_GFX10 | F(GFX10_3) | RDNA_DOTS)
#define FROM_GFX11 (F(BASE) | RDNA | ARCHITECTED | F(GFX10_3) | F(GFX11) | F(DOT) | F(BF16_DOT))
#define GFX11 (FROM_GFX11 | F(GFX11_ONLY) | F(BEFORE_GFX12) | F(DOT2C))
#define RDNA3 (GFX11 | F(TRANS_USE_HAZARD))
#define RDNA3_5 (GFX11 | F(SALU_FLOAT))
#define RDNA4 (FROM_GFX11 | F(MORE_VGPRS) | F(GFX12) | F(SALU_FLOAT) | F(FP8) | F(OCP_FP8) | F(MINIMUM3))

/* clang-format off */
/*                     lanes waves VGPRs, granule  LDS,       granule */
#define GCN_UNIT       64,   10,   256,   4,       64 << 10,  512
#define CDNA2_UNIT     64,   8,    512,   8,       64 << 10,  512
#define CDNA4_UNIT     64,   8,    512,   8,       160 << 10, 1280
#define RDNA1_UNIT     32,   20,   512,   4,       128 << 10, 512
#define RDNA_UNIT      32,   16,   512,   8,       128 << 10, 1024
#define RDNA_WIDE_UNIT 32,   16,   768,   12,      128 << 10, 1024
#define SIBLING .is_sibling = true

static const Processor processors[] = {
    {"gfx803",          GFX8,                    GCN_UNIT},
    {"gfx900",          VEGA | F(MAD_MIX),       GCN_UNIT},
    {"gfx908",          CDNA1,                   GCN_UNIT},
    {"gfx90a",          CDNA2,                   CDNA2_UNIT},
    {"gfx942",          CDNA3,                   CDNA2_UNIT},
    {"gfx950",          CDNA4,                   CDNA4_UNIT},
    {"gfx1030",         RDNA2,                   RDNA_UNIT},
    {"gfx1100",         RDNA3 | F(MORE_VGPRS),   RDNA_WIDE_UNIT},
    {"gfx906",          VEGA | DEEP_LEARNING,    GCN_UNIT},
    {"gfx1010",         RDNA1,                   RDNA1_UNIT},
    {"gfx1150",         RDNA3_5,                 RDNA_UNIT},
    {"gfx1200",         RDNA4,                   RDNA_WIDE_UNIT},

    {"gfx801",          GFX8 | F(XNACK),         GCN_UNIT,       SIBLING},
    {"carrizo",         GFX8 | F(XNACK),         GCN_UNIT,       SIBLING},
    {"gfx802",          GFX8 | F(SGPR_INIT_BUG), GCN_UNIT,       SIBLING},
    {"iceland",         GFX8 | F(SGPR_INIT_BUG), GCN_UNIT,       SIBLING},
    {"tonga",           GFX8 | F(SGPR_INIT_BUG), GCN_UNIT,       SIBLING},
    {"fiji",            GFX8,                    GCN_UNIT,       SIBLING},
    {"polaris10",       GFX8,                    GCN_UNIT,       SIBLING},
    {"polaris11",       GFX8,                    GCN_UNIT,       SIBLING},
    {"gfx805",          GFX8 | F(SGPR_INIT_BUG), GCN_UNIT,       SIBLING},
    {"tongapro",        GFX8 | F(SGPR_INIT_BUG), GCN_UNIT,       SIBLING},
    {"gfx810",          GFX8_1 | F(XNACK),       GCN_UNIT,       SIBLING},
    {"stoney",          GFX8_1 | F(XNACK),       GCN_UNIT,       SIBLING},
    {"gfx902",          VEGA | F(MAD_MIX),       GCN_UNIT,       SIBLING},
    {"gfx904",          VEGA | F(FMA_MIX),       GCN_UNIT,       SIBLING},
    {"gfx909",          VEGA | F(MAD_MIX),       GCN_UNIT,       SIBLING},
    {"gfx90c",          VEGA | F(MAD_MIX),       GCN_UNIT,       SIBLING},
    {"gfx9-generic",    VEGA,                    GCN_UNIT,       SIBLING},
    {"gfx940",          CDNA3,                   CDNA2_UNIT,     SIBLING},
    {"gfx941",          CDNA3,                   CDNA2_UNIT,     SIBLING},
    {"gfx9-4-generic",  GFX9_4,                  CDNA2_UNIT,     SIBLING},
    {"gfx1011",         RDNA1 | RDNA_DOTS,       RDNA1_UNIT,     SIBLING},
    {"gfx1012",         RDNA1 | RDNA_DOTS,       RDNA1_UNIT,     SIBLING},
    {"gfx1013",         RDNA1,                   RDNA1_UNIT,     SIBLING},
    {"gfx10-1-generic", RDNA1,                   RDNA1_UNIT,     SIBLING},
    {"gfx1031",         RDNA2,                   RDNA_UNIT,      SIBLING},
    {"gfx1032",         RDNA2,                   RDNA_UNIT,      SIBLING},
    {"gfx1033",         RDNA2,                   RDNA_UNIT,      SIBLING},
    {"gfx1034",         RDNA2,                   RDNA_UNIT,      SIBLING},
    {"gfx1035",         RDNA2,                   RDNA_UNIT,      SIBLING},
    {"gfx1036",         RDNA2,                   RDNA_UNIT,      SIBLING},
    {"gfx10-3-generic", RDNA2,                   RDNA_UNIT,      SIBLING},
    {"gfx1101",         RDNA3 | F(MORE_VGPRS),   RDNA_WIDE_UNIT, SIBLING},
    {"gfx1102",         RDNA3,                   RDNA_UNIT,      SIBLING},
    {"gfx1103",         RDNA3,                   RDNA_UNIT,      SIBLING},
    {"gfx11-generic",   RDNA3,                   RDNA_UNIT,      SIBLING},
    {"gfx1151",         RDNA3_5 | F(MORE_VGPRS), RDNA_WIDE_UNIT, SIBLING},
    {"gfx1152",         RDNA3_5,                 RDNA_UNIT,      SIBLING},
    {"gfx1153",         RDNA3_5,                 RDNA_UNIT,      SIBLING},
    {"gfx1201",         RDNA4,                   RDNA_WIDE_UNIT, SIBLING},
    {"gfx12-generic",   RDNA4,                   RDNA_WIDE_UNIT, SIBLING},
};
/* clang-format on */

const Processor *processor_at(u32 index) { return index < COUNT(processors) ? &processors[index] : NULL; }

const Processor *processor_find(const char *name)
{
    for (u32 i = 0; i < COUNT(processors); i++)
        if (equals(name, processors[i].name))
            return &processors[i];
    return NULL;
}

/* The features that change what code means, or what it takes of the machine. */
typedef enum {
    SETTING_WAVE64,
    SETTING_CU_MODE,
    SETTING_FLAT_SCRATCH,
    SETTING_SRAM_ECC,
    SETTING_XNACK,
    SETTING_UNALIGNED_ACCESS,
    SETTING_ARCHITECTED_SGPRS,
    SETTING_TRAP_HANDLER,
    SETTING_TG_SPLIT,
    SETTING_COUNT,
} Setting;

static const struct {
    const char *name;
    Feature needs, fixed_by; /* it can be chosen on processors that have the first and lack the second */
} settings[SETTING_COUNT] = {
    [SETTING_WAVE64] = {"wavefrontsize64", HAS_GFX10, HAS_OTHER},
    [SETTING_CU_MODE] = {"cumode", HAS_GFX10, HAS_OTHER},
    [SETTING_FLAT_SCRATCH] = {"enable-flat-scratch", HAS_GFX9, HAS_SCRATCH_SVS},
    [SETTING_SRAM_ECC] = {"sramecc", HAS_SRAM_ECC, HAS_OTHER},
    [SETTING_XNACK] = {"xnack", HAS_XNACK, HAS_OTHER},
    [SETTING_UNALIGNED_ACCESS] = {"unaligned-access-mode", HAS_BASE, HAS_OTHER},
    [SETTING_ARCHITECTED_SGPRS] = {"architected-sgprs", HAS_BASE, HAS_GFX12},
    [SETTING_TRAP_HANDLER] = {"trap-handler", HAS_BASE, HAS_OTHER},
    [SETTING_TG_SPLIT] = {"tgsplit", HAS_GFX90A, HAS_OTHER},
};

/* A bit for each setting that is on. */
static u32 settings_of(Target target)
{
    return (u32)(target.lanes == 64) << SETTING_WAVE64 | (u32)target.cu_mode << SETTING_CU_MODE |
           (u32)target.flat_scratch << SETTING_FLAT_SCRATCH | (u32)target.sram_ecc << SETTING_SRAM_ECC |
           (u32)target.xnack << SETTING_XNACK | (u32)target.unaligned_access << SETTING_UNALIGNED_ACCESS |
           (u32)target.architected_sgprs << SETTING_ARCHITECTED_SGPRS |
           (u32)target.trap_handler << SETTING_TRAP_HANDLER | (u32)target.tg_split << SETTING_TG_SPLIT;
}

static void set_settings(Target *target, u32 on)
{
    target->lanes = on >> SETTING_WAVE64 & 1 ? 64 : 32;
    target->cu_mode = on >> SETTING_CU_MODE & 1;
    target->flat_scratch = on >> SETTING_FLAT_SCRATCH & 1;
    target->sram_ecc = on >> SETTING_SRAM_ECC & 1;
    target->xnack = on >> SETTING_XNACK & 1;
    target->unaligned_access = on >> SETTING_UNALIGNED_ACCESS & 1;
    target->architected_sgprs = on >> SETTING_ARCHITECTED_SGPRS & 1;
    target->trap_handler = on >> SETTING_TRAP_HANDLER & 1;
    target->tg_split = on >> SETTING_TG_SPLIT & 1;
}

Target target_default(const Processor *processor)
{
    return (Target){processor,
                    processor->default_lanes,
                    .flat_scratch = processor->features & F(SCRATCH_SVS),
                    .sram_ecc = processor->features & F(SRAM_ECC),
                    .xnack = processor->features & F(XNACK),
                    .unaligned_access = true,
                    .architected_sgprs = processor->features & F(GFX12),
                    .trap_handler = true};
}

typedef struct {
    const char *name;
    size_t length;
    bool is_on;
} Mention;

/* As in llc, a name without a sign is switched on. */
static Mention next_mention(const char **at)
{
    Mention mention = {.is_on = !skip_prefix(at, "-")};

    if (mention.is_on)
        skip_prefix(at, "+");
    mention.name = *at;
    mention.length = strcspn(*at, ",");
    *at += mention.length;
    skip_prefix(at, ",");
    return mention;
}

static bool is_mention_of(Mention mention, const char *name)
{
    return strlen(name) == mention.length && !strncasecmp(mention.name, name, mention.length);
}

/* wavefrontsize32 is only what holds without wavefrontsize64. Architected flat scratch differs from the other kind only
 * in who sets up its base. */
void target_apply_attributes(Target *target, const char *attributes)
{
    u32 on = settings_of(*target);

    for (const char *at = attributes ?: ""; *at;) {
        const Mention mention = next_mention(&at);
        const bool architects_scratch = mention.is_on && is_mention_of(mention, "architected-flat-scratch");
        for (Setting i = 0; i < SETTING_COUNT; i++) {
            const bool is_named =
                is_mention_of(mention, settings[i].name) || (architects_scratch && i == SETTING_FLAT_SCRATCH);
            if (is_named && target_has(*target, settings[i].needs) && !target_has(*target, settings[i].fixed_by))
                on = (on & ~(1U << i)) | (u32)mention.is_on << i;
        }
    }
    set_settings(target, on);
}

/* clang-format off */
/* These change what code means or takes as well, but belong to the processor. Each may be switched on where a processor
 * has the first feature, and off where it lacks the second. */
static const struct {
    const char *name;
    Feature on_with, off_without;
} fixed_features[] = {
    {"architected-flat-scratch",   HAS_GFX9,          HAS_SCRATCH_SVS},
    {"architected-sgprs",          HAS_BASE,          HAS_GFX12},
    {"packed-tid",                 HAS_PACKED_IDS,    HAS_PACKED_IDS},
    {"sgpr-init-bug",              HAS_SGPR_INIT_BUG, HAS_SGPR_INIT_BUG},
    {"allocate1_5xvgprs",          HAS_MORE_VGPRS,    HAS_MORE_VGPRS},
    {"unpacked-d16-vmem",          HAS_UNPACKED_D16,  HAS_UNPACKED_D16},
    {"mad-mac-f32-insts",          HAS_MAD_MAC,       HAS_OTHER},
    {"mad-mix-insts",              HAS_MAD_MIX,       HAS_OTHER},
    {"fma-mix-insts",              HAS_FMA_MIX,       HAS_OTHER},
    {"aperture-regs",              HAS_GFX9,          HAS_OTHER},
    {"dynamic-vgpr",               HAS_OTHER,         HAS_OTHER},
    {"dynamic-vgpr-block-size-32", HAS_OTHER,         HAS_OTHER},
    {"64-bit-literals",            HAS_OTHER,         HAS_OTHER},
    {"fp8e5m3-insts",              HAS_OTHER,         HAS_OTHER},
    {"wavefrontsize16",            HAS_OTHER,         HAS_OTHER},
    {"southern-islands",           HAS_OTHER,         HAS_OTHER},
    {"sea-islands",                HAS_OTHER,         HAS_OTHER},
    {"volcanic-islands",           HAS_GCN,           HAS_OTHER},
    {"gfx9",                       HAS_GFX9,          HAS_OTHER},
    {"gfx10",                      HAS_GFX10,         HAS_OTHER},
    {"gfx11",                      HAS_GFX11,         HAS_OTHER},
    {"gfx12",                      HAS_GFX12,         HAS_OTHER},
};
/* clang-format on */

bool feature_is_fixed(const char *feature)
{
    const Mention mention = next_mention(&feature);

    for (u32 i = 0; i < COUNT(fixed_features); i++)
        if (is_mention_of(mention, fixed_features[i].name))
            return true;
    return false;
}

const char *target_refused_feature(Target target, const char *attributes)
{
    for (u32 i = 0; i < COUNT(fixed_features); i++) {
        bool is_refused = false;
        for (const char *at = attributes ?: ""; *at;) {
            const Mention mention = next_mention(&at);
            if (is_mention_of(mention, fixed_features[i].name))
                is_refused = mention.is_on ? !target_has(target, fixed_features[i].on_with)
                                           : target_has(target, fixed_features[i].off_without);
        }
        if (is_refused)
            return fixed_features[i].name;
    }
    return NULL;
}

void target_override(Target *target, const char *attributes)
{
    const u32 own = settings_of(*target);

    target_apply_attributes(target, attributes);
    target->overridden = (u16)(own ^ settings_of(*target));
}

const char *target_attributes(Arena *arena, Target target)
{
    const u32 on = settings_of(target);
    const u32 unusual = (on ^ settings_of(target_default(target.processor))) | target.overridden;
    const char *list = arena_printf(arena, "+wavefrontsize%u", target.lanes);

    for (Setting i = 0; i < SETTING_COUNT; i++) {
        const bool is_on = on >> i & 1, is_listed = i == SETTING_WAVE64 && is_on;
        if (unusual >> i & 1 && !is_listed)
            list = arena_printf(arena, "%s,%c%s", list, is_on ? '+' : '-', settings[i].name);
    }
    return list;
}
