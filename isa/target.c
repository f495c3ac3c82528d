#include "isa/target.h"

#define F(name) (1U << HAS_##name)
#define GFX9 (F(BASE) | F(GCN) | F(SDWA) | F(GFX9) | F(GFX9_ONLY))
#define CDNA (GFX9 | F(FMAC) | F(SIGNED_DOT) | F(MAI))
#define CDNA3 (CDNA | F(GFX90A) | F(GFX940) | F(FMAAK) | F(PACKED_IDS) | F(SCRATCH_SVS))
#define RDNA (F(BASE) | F(GFX9) | F(GFX10) | F(FMAC) | F(FMAAK) | F(MOVREL))
#define RDNA3 (RDNA | F(GFX11) | F(PACKED_IDS) | F(SCRATCH_SVS))

/* clang-format off */
static const Processor processors[] = {
    {"gfx803", " fiji polaris10 polaris11 tonga iceland carrizo stoney gfx801 gfx802 gfx805 gfx810 ",
     F(BASE) | F(GCN) | F(SDWA) | F(MAD_MAC) | F(MOVREL),                64, 10, 256, 4,  64 << 10},
    {"gfx900", " gfx902 gfx909 gfx90c ", GFX9 | F(MAD_MAC) | F(MAD_MIX), 64, 10, 256, 4,  64 << 10},
    {"gfx908", "", CDNA | F(MAD_MAC) | F(OLD_MAI),                       64, 10, 256, 4,  64 << 10},
    {"gfx90a", "", CDNA | F(MAD_MAC) | F(OLD_MAI) | F(GFX90A) | F(PACKED_IDS),
                                                                         64, 8,  512, 8,  64 << 10},
    {"gfx942", " gfx940 gfx941 ", CDNA3 | F(XF32),                       64, 8,  512, 8,  64 << 10},
    {"gfx950", "", CDNA3 | F(GFX950),                                    64, 8,  512, 8,  160 << 10},
    {"gfx1030", " gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036 ",
     RDNA | F(SDWA) | F(SIGNED_DOT),                                     32, 16, 512, 8,  128 << 10},
    {"gfx1100", " gfx1101 gfx1102 gfx1103 ", RDNA3,                      32, 16, 768, 12, 128 << 10},
};
/* clang-format on */

const Processor *processor_at(u32 index) { return index < COUNT(processors) ? &processors[index] : NULL; }

const Processor *processor_find(const char *name)
{
    const size_t length = strlen(name);

    for (u32 i = 0; length && i < COUNT(processors); i++) {
        const char *siblings = processors[i].siblings, *found = strstr(siblings, name);
        if (equals(name, processors[i].name) || (found && found > siblings && found[-1] == ' ' && found[length] == ' '))
            return &processors[i];
    }
    return NULL;
}

Target target_default(const Processor *processor)
{
    return (Target){processor, processor->default_lanes, .flat_scratch = processor->features & F(SCRATCH_SVS)};
}

void target_apply_attributes(Target *target, const char *attributes)
{
    target->flat_scratch |= attributes && strstr(attributes, "+enable-flat-scratch") && target_has(*target, HAS_GFX9);
    if (!attributes || !target_has(*target, HAS_GFX10))
        return;
    if (strstr(attributes, "+wavefrontsize32"))
        target->lanes = 32;
    if (strstr(attributes, "+wavefrontsize64"))
        target->lanes = 64;
    target->cu_mode |= strstr(attributes, "+cumode") != NULL;
}

const char *target_attributes(Arena *arena, Target target)
{
    const bool asks_flat_scratch = target.flat_scratch && !target_default(target.processor).flat_scratch;
    return arena_printf(arena, "+wavefrontsize%u%s%s", target.lanes, target.cu_mode ? ",+cumode" : "",
                        asks_flat_scratch ? ",+enable-flat-scratch" : "");
}
