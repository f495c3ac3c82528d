#include "sim/timing/parameters.h"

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
    return target_has(target, HAS_GFX10)    ? &rdna
           : target_has(target, HAS_GFX940) ? &gfx942
           : target_has(target, HAS_GFX90A) ? &gfx90a
                                            : &gcn;
}

Cost matrix_cost(Target target, const Operation *row)
{
    const ValueType factor = row->sources[0];
    const bool is_cdna3 = target_has(target, HAS_GFX940), is_double = factor == T_F64;

    if (row->feature == HAS_GFX11)
        return factor == T_I4 ? (Cost){16, 16} : (Cost){32, 32};
    const bool is_halved = is_cdna3 && row->blocks == 1 && factor != T_F32 && !is_double;
    const u16 cycles = (u16)(row->size == 4 ? (is_double ? 16 : 8) : row->size * 2 >> is_halved);
    return (Cost){is_double || (is_cdna3 && factor == T_F32) ? cycles
                  : starts_with(row->name, "V_SMFMAC")       ? 8
                                                             : 4,
                  cycles};
}
