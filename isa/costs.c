#include "isa/costs.h"

/* clang-format off */
#define CDNA_COSTS(f64, lds, vmem) { \
    [COST_VALU] = {4, 4},    [COST_CONVERT] = {16, 16}, [COST_MULTIPLY] = {4, 4},     [COST_TRANS] = {16, 16}, \
    [COST_F64] = {f64, f64}, [COST_F64_TRANS] = {64, 64}, [COST_SALU] = {4, 4},       [COST_BRANCH] = {8, 8}, \
    [COST_WAIT] = {4, 4},    [COST_SMEM] = {4, 48},     [COST_VMEM] = {4, vmem},      [COST_LDS] = {4, lds}}
#define RDNA_COSTS { \
    [COST_VALU] = {1, 5},    [COST_CONVERT] = {1, 5},     [COST_MULTIPLY] = {4, 8}, [COST_TRANS] = {1, 10}, \
    [COST_F64] = {32, 38},   [COST_F64_TRANS] = {32, 38}, [COST_SALU] = {1, 2},     [COST_BRANCH] = {4, 4}, \
    [COST_WAIT] = {1, 1},    [COST_SMEM] = {1, 20},       [COST_VMEM] = {1, 73},    [COST_LDS] = {1, 20}}

/*                                                    side  L2   memory  line     L1    L2 lines  lanes banks */
static const Parameters gcn    = {CDNA_COSTS(32, 48, 124), 0, 292, 684,  64, 4,   256,  1 << 16,  64,   32};
static const Parameters gfx90a = {CDNA_COSTS(4, 48, 124),  0, 292, 684,  64, 4,   256,  1 << 17,  64,   32};
static const Parameters gfx942 = {CDNA_COSTS(4, 52, 116),  0, 288, 876,  128, 4,  256,  1 << 15,  64,   32};
static const Parameters gfx950 = {CDNA_COSTS(4, 52, 116),  0, 288, 876,  128, 4,  256,  1 << 15,  64,   64};
static const Parameters rdna   = {RDNA_COSTS,              4, 221, 320,  128, 2,  256,  1 << 15,  32,   32};
/* clang-format on */

const Parameters *parameters_for(Target target)
{
    if (target_has(target, HAS_GFX10))
        return &rdna;
    if (target_has(target, HAS_GFX950))
        return &gfx950;
    if (target_has(target, HAS_GFX940))
        return &gfx942;
    return target_has(target, HAS_GFX90A) ? &gfx90a : &gcn;
}

Cost row_cost(Target target, const Operation *row, CostClass class)
{
    enum { SCALAR_FLOAT_LATENCY = 4, PSEUDO_SCALAR_LATENCY = 7 };
    Cost cost = parameters_for(target)->costs[class];

    if (row->family == FAMILY_SALU && operation_has_floats(row))
        cost.latency = SCALAR_FLOAT_LATENCY;
    else if (row->traits & PSEUDO_SCALAR)
        cost.latency = PSEUDO_SCALAR_LATENCY;
    return cost;
}

static u16 mfma_cycles(Target target, const Operation *row, u32 factor_bits)
{
    enum { SMALLEST_SIZE = 4 };
    const ValueType factor = row->sources[0];
    const bool is_halved = target_has(target, HAS_GFX940) && row->blocks == 1 && factor != T_F32 && factor != T_F64;

    if (row->size == SMALLEST_SIZE)
        return factor == T_F64 ? 4 * SMALLEST_SIZE : 2 * SMALLEST_SIZE;
    return is_halved && !(row->traits & PICKS_FORMATS && factor_bits == 8) ? row->size : 2 * row->size;
}

static u16 wmma_cycles(Target target, u32 factor_bits)
{
    if (target_has(target, HAS_GFX12))
        return factor_bits == 16 ? 16 : 8;
    return factor_bits == 4 ? 16 : 32;
}

static u32 widest_factor_bits(const Operation *row, u32 cbsz, u32 blgp)
{
    if (!(row->traits & PICKS_FORMATS))
        return type_bits(row->sources[0]);
    return MAX(type_bits(matrix_format(cbsz)), type_bits(matrix_format(blgp)));
}

Cost matrix_cost(Target target, const Operation *row, u32 cbsz, u32 blgp)
{
    enum { MFMA_ISSUE = 4, SPARSE_ISSUE = 8 };
    const ValueType factor = row->sources[0];
    const u32 factor_bits = widest_factor_bits(row, cbsz, blgp);
    const u16 cycles = row->traits & WMMA ? wmma_cycles(target, factor_bits) : mfma_cycles(target, row, factor_bits);

    /* These keep other vector work out until they end. */
    if (row->traits & WMMA || factor == T_F64 || (factor == T_F32 && target_has(target, HAS_GFX940)))
        return (Cost){cycles, cycles};
    return (Cost){row->traits & SPARSE ? SPARSE_ISSUE : MFMA_ISSUE, cycles};
}
