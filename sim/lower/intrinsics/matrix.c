/* The matrix intrinsics. */
#include "sim/lower/machine/matrix.h"
#include "sim/lower/build/freedoms.h"
#include "sim/lower/build/masks.h"
#include "sim/lower/build/registers.h"
#include "sim/lower/intrinsics/arguments.h"
#include "sim/lower/lowerings.h"

/* The three numbers say which arguments are the factors and the addend. A sparse product's index follows that. */
static MatrixOperands operands_at(Lower *l, const Operation *row, u32 a_at, u32 b_at, u32 c_at)
{
    const Wide a = argument(l, a_at), b = argument(l, b_at), c = argument(l, c_at);
    return (MatrixOperands){{a, b}, c, {row->traits & SPARSE ? low(value(l, c_at + 1)) : NOTHING}};
}

static void multiply(Lower *l, MatrixProduct product, MatrixOperands operands)
{
    const Wide sums = multiply_matrices(l, product, operands);
    const Val lanes_off = mask_op(l, LANE_xor, exec_mask(l), constant(target_all_lanes(l->target)));

    write_generic(l, l->inst->operands, wide_undefined_if(l, sums, any_set(l, lanes_off), EXCUSE_matrix_lanes_off));
}

static bool is_written_as_zero(Lower *l, const Operand *operand)
{
    enum { MOST_COPIES = 8 };

    for (u32 copies = 0; copies < MOST_COPIES; copies++) {
        const Register *reg = register_of(l, operand);
        if (!reg || reg->def_count != 1 || reg->def->explicit_count != 2)
            return false;
        operand = &reg->def->operands[1];
        if (inst_is(reg->def, OP_G_CONSTANT))
            return !operand->value;
        if (!inst_is(reg->def, OP_COPY))
            return false;
    }
    return false;
}

/* Two scales that are the constant 0 ask for no scaling: LLVM selects the plain instruction, and Triton counts on it.
 */
static void add_scales(Lower *l, MatrixProduct *product, MatrixOperands *operands, u32 first)
{
    for (u32 side = 0; side < 2; side++) {
        const u32 at = first + 2 * side;
        operands->parts[side] = field(l, at);
        operands->steering[side] = low(value(l, at + 1));
        product->is_scaled |= !is_written_as_zero(l, operand_at(l, argument_place(l, at + 1)));
    }
}

void lower_mfma(Lower *l, const Inst *inst)
{
    const Operation *row = operation(inst_intrinsic(inst)->operation);
    MatrixProduct product = {row};
    MatrixOperands operands = operands_at(l, row, 0, 1, 2);
    u32 next = row->traits & SPARSE ? 4 : 3;

    product.cbsz = field(l, next++);
    if (!(row->traits & PICKS_FORMATS))
        product.abid = field(l, next++);
    if (!(row->traits & SPARSE))
        product.blgp = field(l, next++);
    if (row->traits & SCALED)
        add_scales(l, &product, &operands, next);
    multiply(l, product, operands);
}

void lower_wmma(Lower *l, const Inst *inst)
{
    const Operation *row = operation(inst_intrinsic(inst)->operation);
    const bool is_sparse = row->traits & SPARSE;
    MatrixProduct product = {row};

    if (type_is_float(row->result)) {
        product.c_mods = !is_sparse && has_argument(l, 3) && field(l, 3) ? MOD_OP_SEL : 0;
        multiply(l, product, operands_at(l, row, 0, 1, 2));
        return;
    }
    /* Each integer factor follows a flag that makes it signed. */
    product.a_mods = field(l, 0) ? MOD_NEG : 0;
    product.b_mods = field(l, 2) ? MOD_NEG : 0;
    product.clamps = field(l, is_sparse ? 6 : 5);
    multiply(l, product, operands_at(l, row, 1, 3, 4));
}
