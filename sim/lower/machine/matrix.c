#include "sim/lower/machine/matrix.h"

#include "sim/lower/build/emit.h"
#include "sim/lower/build/registers.h"
#include "sim/lower/build/wide.h"
#include "sim/lower/lowerings.h"

Wide multiply_matrices(Lower *l, MatrixProduct product, Wide a, Wide b, Wide c, Val index)
{
    const Operation *row = product.row;
    const u32 sum_bits = matrix_sum_bits(row, is_wmma(&product) ? l->target.lanes : MFMA_LANES);
    const Wide result = wide_zero(l, sum_bits);

    if (!is_wmma(&product) && l->target.lanes != MFMA_LANES)
        unsupported(l, "%s in wave32", row->name);
    l->program->writes_idle_lanes |= l->inst->results && register_of(l, l->inst->operands);
    product.byte_format = target_has(l->target, HAS_GFX950) ? K_OCP : 0;
    /* From gfx940 on, the BLGP field of an f64 product negates its sources. */
    if (row->result == T_F64 && target_has(l->target, HAS_GFX940)) {
        product.a_mods = product.blgp & 1;
        product.b_mods = product.blgp >> 1 & 1;
        product.c_mods = product.blgp >> 2 & 1;
    }
    const char *layout = arena_printf(&l->scratch, "%s %u %u %u %u", row->name, product.cbsz, product.abid,
                                      product.blgp, product.c_mods);
    product.spots = names_get(&l->constants, layout);
    if (!product.spots) {
        product.spots = matrix_spots(l->arena, &product, l->target.lanes);
        names_add(&l->scratch, &l->constants, layout, strlen(layout), (void *)product.spots);
    }
    product.sum_words = words_for(sum_bits);
    product.index = row_slot(l, index);
    for (u32 i = 0; i < COUNT(product.a); i++) {
        product.a[i] = row_slot(l, word_of(a, i));
        product.b[i] = row_slot(l, word_of(b, i));
    }
    for (u32 i = 0; i < product.sum_words; i++) {
        product.c[i] = row_slot(l, word_of(c, i));
        result.words[i] = new_temp(l, ROW);
        product.result[i] = result.words[i].at[0];
    }
    emit_step(l, STEP_MATRIX)->product = arena_copy(l->arena, &product, sizeof product);
    return result;
}

void lower_matrix(Lower *l, const Inst *inst)
{
    const Operation *row = inst->opcode->row;
    const Operand *sum = operand_for(l, ROLE_SRC2), *index = inst_operand(inst, ROLE_SPARSE_INDEX);
    const MatrixProduct product = {row,
                                   .cbsz = inst_field(inst, ROLE_CBSZ),
                                   .abid = inst_field(inst, ROLE_ABID),
                                   .blgp = inst_field(inst, ROLE_BLGP),
                                   .a_mods = inst_field(inst, ROLE_MODS0),
                                   .b_mods = inst_field(inst, ROLE_MODS1),
                                   .c_mods = inst_field(inst, ROLE_MODS2),
                                   .clamps = inst_field(inst, ROLE_CLAMP)};
    Wide c = read_bits(l, sum);

    if (sum->kind == OPERAND_IMMEDIATE) {
        const u32 bits = type_bits(row->result);
        const Wide element = wide_slice(l, c, 0, bits);
        c = wide_zero(l, MOST_TUPLE_BITS);
        for (u32 at = 0; at < c.bits; at += bits)
            wide_place(l, c, element, at);
    }
    const Wide a = read_bits(l, operand_for(l, ROLE_SRC0)), b = read_bits(l, operand_for(l, ROLE_SRC1));
    write_bits(l, operand_at(l, 0),
               multiply_matrices(l, product, a, b, c, index ? low(narrow(read_bits(l, index))) : NOTHING));
}
