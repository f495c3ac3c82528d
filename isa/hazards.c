#include "isa/hazards.h"

#include "isa/costs.h"

static const Hazard hazards[HAZARD_COUNT] = {
#define HAZARD(name, where, what, source, ...) {#name, where, what, source, {__VA_ARGS__}},
#include "isa/hazards.def"
#undef HAZARD
};

/* clang-format off */
/* The first whose feature a processor has. */
static const struct {
    Feature feature;
    u16 on;
} generations[] = {
    {HAS_GFX12,            ON_GFX1200},
    {HAS_TRANS_USE_HAZARD, ON_GFX1100},
    {HAS_GFX11,            ON_GFX1150},
    {HAS_GFX950,           ON_GFX950},
    {HAS_GFX940,           ON_GFX942},
    {HAS_GFX90A,           ON_GFX90A},
};

/* What does not follow from a row's other columns. These take the place of the kind that its cost class gives. */
static const Kinds listed_kinds[OP_UNKNOWN] = {
    [OP_V_DOT2_F32_F16]   = KIND_DOT, [OP_V_DOT2C_F32_F16]  = KIND_DOT, [OP_V_DOT2_F16_F16]   = KIND_DOT,
    [OP_V_DOT2_F32_BF16]  = KIND_DOT, [OP_V_DOT2C_F32_BF16] = KIND_DOT, [OP_V_DOT2_BF16_BF16] = KIND_DOT,
    [OP_V_DOT2_I32_I16]   = KIND_DOT, [OP_V_DOT2_U32_U16]   = KIND_DOT, [OP_V_DOT2C_I32_I16]  = KIND_DOT,
    [OP_V_DOT4_I32_I8]    = KIND_DOT, [OP_V_DOT4_U32_U8]    = KIND_DOT, [OP_V_DOT4C_I32_I8]   = KIND_DOT,
    [OP_V_DOT8_I32_I4]    = KIND_DOT, [OP_V_DOT8_U32_U4]    = KIND_DOT, [OP_V_DOT8C_I32_I4]   = KIND_DOT,
    [OP_V_DOT4_I32_IU8]   = KIND_DOT, [OP_V_DOT8_I32_IU4]   = KIND_DOT,

    [OP_V_READLANE_B32]           = KIND_PLAIN | KIND_READLANE,
    [OP_SI_RESTORE_S32_FROM_VGPR] = KIND_PLAIN | KIND_READLANE,
    [OP_V_READFIRSTLANE_B32]      = KIND_PLAIN | KIND_READFIRSTLANE,
    [OP_V_WRITELANE_B32]          = KIND_PLAIN | KIND_WRITELANE,
    [OP_SI_SPILL_S32_TO_VGPR]     = KIND_PLAIN | KIND_WRITELANE,
    [OP_V_PERMLANE16_B32_e64]     = KIND_PLAIN | KIND_PERMLANE,
    [OP_V_PERMLANEX16_B32_e64]    = KIND_PLAIN | KIND_PERMLANE,
    [OP_V_PERMLANE64_B32]         = KIND_PLAIN | KIND_PERMLANE,
    [OP_V_PERMLANE16_SWAP_B32]    = KIND_PLAIN | KIND_PERMLANE,
    [OP_V_PERMLANE32_SWAP_B32]    = KIND_PLAIN | KIND_PERMLANE,
    [OP_V_DIV_FMAS_F32]           = KIND_PLAIN | KIND_DIV_FMAS,
    [OP_V_DIV_FMAS_F64]           = KIND_PLAIN | KIND_DIV_FMAS,
    [OP_V_CVT_PK_FP8_F32]         = KIND_PLAIN | KIND_PACKS_FP8,
    [OP_V_CVT_PK_BF8_F32]         = KIND_PLAIN | KIND_PACKS_FP8,
    [OP_V_CVT_SR_FP8_F32]         = KIND_PLAIN | KIND_PACKS_FP8,
    [OP_V_CVT_SR_BF8_F32]         = KIND_PLAIN | KIND_PACKS_FP8,

    [OP_V_PERMLANE16_VAR_B32_e64]  = KIND_PLAIN | KIND_PERMLANE,
    [OP_V_PERMLANEX16_VAR_B32_e64] = KIND_PLAIN | KIND_PERMLANE,

    [OP_S_SENDMSG]     = KIND_SALU | KIND_READS_M0_EARLY,
    [OP_S_SENDMSGHALT] = KIND_SALU | KIND_READS_M0_EARLY,
    [OP_S_MOVRELS_B32] = KIND_SALU | KIND_READS_M0_EARLY,
    [OP_S_MOVRELS_B64] = KIND_SALU | KIND_READS_M0_EARLY,
    [OP_S_MOVRELD_B32] = KIND_SALU | KIND_READS_M0_EARLY,
    [OP_S_MOVRELD_B64] = KIND_SALU | KIND_READS_M0_EARLY,
    [OP_S_TTRACEDATA]  = KIND_SALU | KIND_READS_M0_EARLY,

    [OP_S_DCACHE_INV]    = KIND_SMEM, [OP_S_DCACHE_INV_VOL]   = KIND_SMEM, [OP_S_GL1_INV]   = KIND_SMEM,
    [OP_S_DCACHE_WB]     = KIND_SMEM, [OP_S_DCACHE_WB_VOL]    = KIND_SMEM,
    [OP_BUFFER_WBINVL1]  = KIND_VMEM, [OP_BUFFER_WBINVL1_VOL] = KIND_VMEM, [OP_BUFFER_WBL2] = KIND_VMEM,
    [OP_BUFFER_GL0_INV]  = KIND_VMEM, [OP_BUFFER_GL1_INV]     = KIND_VMEM, [OP_BUFFER_INV]  = KIND_VMEM,
    [OP_GLOBAL_INV]      = KIND_VMEM, [OP_GLOBAL_WB]          = KIND_VMEM, [OP_GLOBAL_WBINV] = KIND_VMEM,
    [OP_BUFFER_INVL2]    = KIND_VMEM,
    [OP_DS_NOP]          = KIND_DS,

    [OP_S_PREFETCH_DATA]        = KIND_SMEM, [OP_S_PREFETCH_DATA_PC_REL] = KIND_SMEM,
    [OP_S_PREFETCH_INST]        = KIND_SMEM, [OP_S_PREFETCH_INST_PC_REL] = KIND_SMEM,
    [OP_S_BUFFER_PREFETCH_DATA] = KIND_SMEM,
};

static const Kinds kinds_of_cost[COST_COUNT] = {
    [COST_VALU]  = KIND_PLAIN, [COST_CONVERT]   = KIND_PLAIN, [COST_MULTIPLY] = KIND_PLAIN, [COST_F64] = KIND_PLAIN,
    [COST_TRANS] = KIND_TRANS, [COST_F64_TRANS] = KIND_TRANS,
    [COST_SALU]  = KIND_SALU,  [COST_BRANCH]    = KIND_SALU,
    [COST_SMEM]  = KIND_SMEM,  [COST_VMEM]      = KIND_VMEM,  [COST_LDS]      = KIND_DS,
};

/* Mesa, parse_depctr_wait. The narrowest wait comes first. */
static const DependencyCounter dependency_counters[] = {
    {CURE_SA_SDST, 0x0001, "sa_sdst"},
    {CURE_VA_VCC,  0x0002, "va_vcc"},
    {CURE_VA_SDST, 0x0e00, "va_sdst"},
    {CURE_VA_VDST, 0xf000, "va_vdst"},
};
/* clang-format on */

const Hazard *hazard(HazardId id) { return &hazards[id]; }

static u16 generation_of(Target target)
{
    for (u32 i = 0; i < COUNT(generations); i++)
        if (target_has(target, generations[i].feature))
            return generations[i].on;
    return 0;
}

bool hazard_holds_on(HazardId id, Target target)
{
    const u16 where = hazards[id].where;

    if ((where & IF_WAVE64 && target.lanes != 64) || (where & IF_XNACK && !target.xnack))
        return false;
    return where & generation_of(target);
}

u32 mfma_passes(const Operation *row, Target target, u32 cbsz, u32 blgp)
{
    enum { CYCLES_PER_PASS = 4 };
    return matrix_cost(target, row, cbsz, blgp).latency / CYCLES_PER_PASS;
}

static Kinds matrix_kinds(const Operation *row, Target target)
{
    const bool is_smallest = row->size == 4;

    if (row->traits & WMMA)
        return KIND_WMMA;
    if (row->sources[0] == T_F64)
        return is_smallest ? KIND_DGEMM_4X4 : KIND_DGEMM_16X16;
    if (row->sources[0] == T_F32 && target_has(target, HAS_GFX940))
        return is_smallest ? KIND_SGEMM_2_PASS : KIND_SGEMM_LONGER;

    const Kinds age = row->feature == HAS_GFX950 ? KIND_XDL_GFX950 : KIND_XDL_OLDER;
    return age | (is_smallest ? KIND_XDL_2_PASS : KIND_XDL_LONGER);
}

static Kinds memory_kinds(const Opcode *opcode)
{
    const Operation *row = opcode->row;
    const bool only_loads = (row->access & ATOMIC) == LOADS;

    if ((row->family == FAMILY_DS && row->access & BY_LANE) || opcode->form & FORM_TO_LDS)
        return KIND_READS_M0_EARLY;
    if (!only_loads || row->family == FAMILY_DS)
        return 0;
    return row->family == FAMILY_SMEM ? KIND_SCALAR_LOAD : KIND_VECTOR_LOAD;
}

Kinds opcode_kinds(const Opcode *opcode, Target target)
{
    const Operation *row = opcode->row;

    if (row->family == FAMILY_UNKNOWN || row->family == FAMILY_GENERIC)
        return 0;
    if (row->family == FAMILY_MATRIX)
        return matrix_kinds(row, target);

    Kinds kinds = listed_kinds[opcode->id] ?: kinds_of_cost[row->cost];
    if (opcode->form & (FORM_DPP | FORM_DPP8))
        kinds |= KIND_DPP;
    if (opcode_is_memory(opcode))
        kinds |= memory_kinds(opcode);
    return kinds;
}

u8 dependency_wait_cures(u32 immediate)
{
    u8 cures = 0;

    for (u32 i = 0; i < COUNT(dependency_counters); i++)
        if (!(immediate & dependency_counters[i].mask))
            cures |= dependency_counters[i].cure;
    return cures;
}

const DependencyCounter *dependency_counter_for(u8 cures)
{
    for (u32 i = 0; i < COUNT(dependency_counters); i++)
        if (cures & dependency_counters[i].cure)
            return &dependency_counters[i];
    return NULL;
}
