/* The matrix intrinsics. */
#include "sim/lower/machine/matrix.h"
#include "sim/lower/build/freedoms.h"
#include "sim/lower/build/masks.h"
#include "sim/lower/build/registers.h"
#include "sim/lower/intrinsics/arguments.h"
#include "sim/lower/lowerings.h"

/* The three numbers say which arguments are the factors and the addend. */
static void multiply_arguments(Lower *l, MatrixProduct product, u32 a_at, u32 b_at, u32 c_at)
{
    const Wide a = argument(l, a_at), b = argument(l, b_at), c = argument(l, c_at);
    const Val index = product.row->traits & SPARSE ? value(l, c_at + 1) : NOTHING;
    const Wide sums = multiply_matrices(l, product, a, b, c, index);
    const Val lanes_off = mask_op(l, LANE_xor, exec_mask(l), constant(target_all_lanes(l->target)));

    write_generic(l, l->inst->operands, wide_undefined_if(l, sums, any_set(l, lanes_off), EXCUSE_matrix_lanes_off));
}

void lower_mfma(Lower *l, const Inst *inst)
{
    MatrixProduct product = {operation(inst_intrinsic(inst)->operation)};
    const bool is_sparse = product.row->traits & SPARSE;
    const u32 fields = is_sparse ? 4 : 3;

    product.cbsz = field(l, fields);
    product.abid = field(l, fields + 1);
    product.blgp = is_sparse ? 0 : field(l, fields + 2);
    multiply_arguments(l, product, 0, 1, 2);
}

void lower_wmma(Lower *l, const Inst *inst)
{
    MatrixProduct product = {operation(inst_intrinsic(inst)->operation)};

    if (type_is_float(product.row->result)) {
        product.c_mods = has_argument(l, 3) && field(l, 3) ? MOD_OP_SEL : 0;
        multiply_arguments(l, product, 0, 1, 2);
        return;
    }
    /* Each integer factor follows a flag that makes it signed. */
    product.a_mods = field(l, 0) ? MOD_NEG : 0;
    product.b_mods = field(l, 2) ? MOD_NEG : 0;
    product.clamps = field(l, 5);
    multiply_arguments(l, product, 1, 3, 4);
}
