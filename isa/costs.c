#include "isa/costs.h"

/* clang-format off */
#define CDNA_COSTS(f64, lds, vmem) { \
    [COST_VALU] = {4, 4},    [COST_CONVERT] = {16, 16}, [COST_MULTIPLY] = {4, 4},     [COST_TRANS] = {16, 16}, \
    [COST_F64] = {f64, f64}, [COST_F64_TRANS] = {64, 64}, [COST_SALU] = {4, 4},       [COST_BRANCH] = {8, 8}, \
    [COST_WAIT] = {4, 4},    [COST_SMEM] = {4, 48},     [COST_VMEM] = {4, vmem},      [COST_LDS] = {4, lds}}

/*                                                    side  L2   memory  line     L1    L2 lines  lanes */
static const Parameters gcn    = {CDNA_COSTS(32, 48, 124), 0, 292, 684,  64, 4,   256,  1 << 16,  64};
static const Parameters gfx90a = {CDNA_COSTS(4, 48, 124),  0, 292, 684,  64, 4,   256,  1 << 17,  64};
static const Parameters gfx942 = {CDNA_COSTS(4, 52, 116),  0, 288, 876,  128, 4,  256,  1 << 15,  64};
static const Parameters rdna = {{
    [COST_VALU] = {1, 5},    [COST_CONVERT] = {1, 5},     [COST_MULTIPLY] = {4, 8}, [COST_TRANS] = {1, 10},
    [COST_F64] = {32, 38},   [COST_F64_TRANS] = {32, 38}, [COST_SALU] = {1, 2},     [COST_BRANCH] = {4, 4},
    [COST_WAIT] = {1, 1},    [COST_SMEM] = {1, 20},       [COST_VMEM] = {1, 73},    [COST_LDS] = {1, 20}},
                                                           4, 221, 320,  128, 2,  256,  1 << 15,  32};
/* clang-format on */

const Parameters *parameters_for(Target target)
{
    if (target_has(target, HAS_GFX10))
        return &rdna;
    if (target_has(target, HAS_GFX940))
        return &gfx942;
    return target_has(target, HAS_GFX90A) ? &gfx90a : &gcn;
}

static u16 mfma_cycles(Target target, const Operation *row)
{
    enum { SMALLEST_SIZE = 4 };
    const ValueType factor = row->sources[0];
    const bool is_halved = target_has(target, HAS_GFX940) && row->blocks == 1 && factor != T_F32 && factor != T_F64;

    if (row->size == SMALLEST_SIZE)
        return factor == T_F64 ? 4 * SMALLEST_SIZE : 2 * SMALLEST_SIZE;
    return is_halved ? row->size : 2 * row->size;
}

Cost matrix_cost(Target target, const Operation *row)
{
    enum { WMMA_CYCLES = 32, WMMA_I4_CYCLES = 16, MFMA_ISSUE = 4, SPARSE_ISSUE = 8 };
    const ValueType factor = row->sources[0];

    if (row->traits & WMMA)
        return factor == T_I4 ? (Cost){WMMA_I4_CYCLES, WMMA_I4_CYCLES} : (Cost){WMMA_CYCLES, WMMA_CYCLES};
    const u16 cycles = mfma_cycles(target, row);
    /* These keep other vector work out until they end. */
    if (factor == T_F64 || (factor == T_F32 && target_has(target, HAS_GFX940)))
        return (Cost){cycles, cycles};
    return (Cost){row->traits & SPARSE ? SPARSE_ISSUE : MFMA_ISSUE, cycles};
}
