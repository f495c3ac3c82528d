#include "sim/lower/machine/matrix.h"

#include "sim/lower/build/emit.h"
#include "sim/lower/build/registers.h"
#include "sim/lower/build/wide.h"
#include "sim/lower/lowerings.h"

/* In most rows CBSZ, ABID and BLGP broadcast. This takes them for what they mean in the others. */
static void interpret_fields(Lower *l, MatrixProduct *product, MatrixOperands *operands)
{
    const Operation *row = product->row;

    for (u32 side = 0; side < 2; side++) {
        const u32 format = side ? product->blgp : product->cbsz;
        if (row->traits & PICKS_FORMATS && !matrix_format(format))
            unsupported(l, "%s of format %u", row->name, format);
        product->types[side] = (row->traits & PICKS_FORMATS ? matrix_format(format) : T_NONE) ?: row->sources[side];
    }
    if (row->traits & SPARSE && !is_wmma(product))
        operands->parts[0] = product->cbsz % 4 ? 0 : product->abid;
    /* From gfx940 on, the BLGP field of an f64 product negates its sources. */
    if (row->result == T_F64 && target_has(l->target, HAS_GFX940)) {
        product->a_mods = product->blgp & 1;
        product->b_mods = product->blgp >> 1 & 1;
        product->c_mods = product->blgp >> 2 & 1;
    }
    if (row->traits & (PICKS_FORMATS | SPARSE) || row->result == T_F64)
        product->cbsz = product->abid = product->blgp = 0;
}

static const PackedSpot *shared_spots(Lower *l, const MatrixProduct *product)
{
    const char *key = arena_printf(&l->values, "%s %u %u %u %u %u %u", product->row->name, product->types[0],
                                   product->types[1], product->cbsz, product->abid, product->blgp, product->c_mods);
    const PackedSpot *spots = names_get(&l->constants, key);

    if (!spots) {
        spots = matrix_spots(l->arena, product, l->target.lanes);
        names_add(&l->scratch, &l->constants, arena_text(&l->scratch, key, strlen(key)), strlen(key), (void *)spots);
    }
    return spots;
}

/* Bits that the product does not read are left out, since they may well be undefined. */
static void place_factor(Lower *l, MatrixProduct *product, const MatrixOperands *operands, u32 side)
{
    enum { PLACE_BITS = 2, SCALE_BITS = 8 };
    const u32 element_bits = type_bits(product->types[side]);
    const u32 bits = matrix_factor_bits(product->row, product->layout, l->target.lanes, side, element_bits);
    const u32 steering_bits = product->is_scaled ? SCALE_BITS : MIN(bits / element_bits * PLACE_BITS, 32U);
    u32 *rows = side ? product->b : product->a;

    for (u32 i = 0; i < COUNT(product->a); i++)
        rows[i] = row_slot(l, i < words_for(bits) ? word_of(operands->factors[side], i) : NOTHING);
    product->steering[side] = row_slot(
        l, bit_field(l, operands->steering[side], operands->parts[side] * steering_bits % 32, steering_bits, false));
}

Wide multiply_matrices(Lower *l, MatrixProduct product, MatrixOperands operands)
{
    const Operation *row = product.row;

    product.layout = matrix_layout(row, l->target);
    const Wide result =
        wide_zero(l, matrix_sum_bits(row, product.layout, is_wmma(&product) ? l->target.lanes : MFMA_LANES));
    if (!is_wmma(&product) && l->target.lanes != MFMA_LANES)
        unsupported(l, "%s in wave32", row->name);
    if (row->feature == HAS_GFX12 && product.layout != LAYOUT_RDNA4)
        unsupported(l, "%s before gfx12", row->name);
    interpret_fields(l, &product, &operands);
    if (l->unsupported)
        return result;
    l->program->writes_idle_lanes |= l->inst->results && register_of(l, l->inst->operands);
    product.spots = shared_spots(l, &product);
    product.sum_words = words_for(result.bits);
    for (u32 side = 0; side < 2; side++)
        place_factor(l, &product, &operands, side);
    for (u32 i = 0; i < product.sum_words; i++) {
        product.c[i] = row_slot(l, word_of(operands.sums, i));
        result.words[i] = new_temp(l, ROW);
        product.result[i] = result.words[i].at[0];
    }
    emit_step(l, STEP_MATRIX)->product = arena_copy(&l->program->steps.arena, &product, sizeof product);
    return result;
}

/* An inline constant stands for every element. */
static Wide read_sums(Lower *l, const Operation *row)
{
    const Operand *operand = operand_for(l, ROLE_SRC2);
    const u32 bits = type_bits(row->result);

    if (operand->kind != OPERAND_IMMEDIATE)
        return read_bits(l, operand);
    const Wide element = wide_slice(l, read_bits(l, operand), 0, bits), sums = wide_zero(l, MOST_TUPLE_BITS);
    for (u32 at = 0; at < sums.bits; at += bits)
        wide_place(l, sums, element, at);
    return sums;
}

/* An inline float gives its exponent, whichever byte is picked (AMD's emulator rocjitsu). */
static Val read_scales(Lower *l, u32 side)
{
    enum { EACH_BYTE = 0x01010101 };
    const Operand *operand = operand_for(l, ROLE_SCALE0 + side);

    if (operand->kind == OPERAND_IMMEDIATE && is_inline_constant(operand->value, T_F32) &&
        !is_inline_constant((i32)operand->value, T_I16))
        return constant((u64)exponent_field((u32)operand->value, FORMAT_f32) * EACH_BYTE);
    return low(read_as(l, operand, T_I32));
}

void lower_matrix(Lower *l, const Inst *inst)
{
    const Operation *row = inst->opcode->row;
    MatrixProduct product = {row,
                             .cbsz = inst_field(inst, ROLE_CBSZ),
                             .abid = inst_field(inst, ROLE_ABID),
                             .blgp = inst_field(inst, ROLE_BLGP),
                             .c_mods = inst_field(inst, ROLE_MODS2),
                             .clamps = inst_field(inst, ROLE_CLAMP),
                             .is_scaled = row->traits & SCALED};
    MatrixOperands operands = {.sums = read_sums(l, row)};

    for (u32 side = 0; side < 2; side++) {
        const u32 modifiers = inst_field(inst, ROLE_MODS0 + side);
        operands.factors[side] = read_bits(l, operand_for(l, ROLE_SRC0 + side));
        if (product.is_scaled) {
            operands.steering[side] = read_scales(l, side);
            operands.parts[side] = (modifiers & MOD_OP_SEL ? 1U : 0) + (modifiers & MOD_OP_SEL_HI ? 2U : 0);
        } else {
            *(side ? &product.b_mods : &product.a_mods) = modifiers;
        }
    }
    if (row->traits & SPARSE) {
        operands.steering[0] = low(read_as(l, operand_for(l, ROLE_SPARSE_INDEX), T_I32));
        operands.parts[0] = inst_field(inst, ROLE_INDEX_KEY);
    }
    write_bits(l, operand_at(l, 0), multiply_matrices(l, product, operands));
}
