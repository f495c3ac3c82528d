/* Generic opcodes that arrange bits: constants, merges and vectors. */
#include "sim/lower/build/emit.h"
#include "sim/lower/build/freedoms.h"
#include "sim/lower/build/masks.h"
#include "sim/lower/build/registers.h"
#include "sim/lower/build/wide.h"
#include "sim/lower/generic/elements.h"
#include "sim/lower/lowerings.h"
#include "sim/lower/machine/indexed.h"

#include <stdlib.h>

void lower_constant(Lower *l, const Inst *inst)
{
    const Operand *value = operand_at(l, 1);

    if (value->kind != OPERAND_TYPED_CONSTANT && value->kind != OPERAND_IMMEDIATE)
        unsupported(l, "%s of this type", inst->opcode->name);
    set_result(l, 0, constant((u64)value->value));
}

/* Poison is followed by the word. So elements that share one are only undefined, and each can still be replaced. */
void lower_poison(Lower *l, const Inst *inst)
{
    const Llt type = type_of(l, operand_at(l, 0));
    const Wide value = wide_undef(l, llt_bits(type));

    write_generic(l, inst->operands,
                  type.count && type.bits % 32 ? value : wide_poison_if(l, value, constant(1), EXCUSE_undefined_value));
}

void lower_freeze(Lower *l, const Inst *inst)
{
    const Wide value = source_at(l, 1), frozen = wide_zero(l, value.bits);

    for (u32 i = 0; i < words_for(value.bits); i++)
        frozen.words[i] = OP1(freeze, value.words[i]);
    write_generic(l, inst->operands, frozen);
}

static void assert_element(Lower *l, OperationId id, const Wide *in, Wide *out)
{
    const u32 claim = word_of(in[1], 0).at[0];
    const Wide promised = id == OP_G_ASSERT_ALIGN
                              ? wide_bitwise(l, LANE_andn2, in[0], wide(l, constant(claim - 1), 32))
                              : wide_resize(l, wide_slice(l, in[0], 0, MIN(claim, in[0].bits)), in[0].bits,
                                            id == OP_G_ASSERT_SEXT ? EXTEND_SIGN : EXTEND_ZERO);

    *out = wide_poison_if(l, in[0], wide_compare(l, in[0], LESS | GREATER, promised, false), EXCUSE_false_assertion);
}

void lower_assertion(Lower *l, const Inst *inst) { for_each_element(l, inst->opcode->id, 1, assert_element); }

void lower_condition_copy(Lower *l, const Inst *inst)
{
    const Operand *from = operand_at(l, 1);

    if (inst_is(inst, OP_G_AMDGPU_COPY_SCC_VCC))
        set_result(l, 0, any_set(l, mask_op(l, LANE_and, read_mask(l, from), exec_mask(l))));
    else
        set_result(l, 0, any_set(l, narrow(read_generic(l, from))));
}

void lower_merge(Lower *l, const Inst *inst)
{
    const Wide whole = wide_zero(l, llt_bits(type_of(l, operand_at(l, 0))));
    const u32 bits = whole.bits / MAX(inst->explicit_count - 1, 1U);

    for (u32 i = 1; i < inst->explicit_count; i++)
        wide_place(l, whole, wide_resize(l, source_at(l, i), bits, EXTEND_ANY), (i - 1) * bits);
    write_generic(l, operand_at(l, 0), whole);
}

void lower_unmerge(Lower *l, const Inst *inst)
{
    const Wide whole = source_at(l, inst->results);

    for (u32 i = 0, offset = 0; i < inst->results; i++) {
        const u32 bits = llt_bits(type_of(l, &inst->operands[i]));
        write_generic(l, &inst->operands[i], wide_slice(l, whole, offset, bits));
        offset += bits;
    }
}

/* A subvector's counts elements, and any other's bits. */
static u32 offset_at(Lower *l, u32 index)
{
    const bool counts_elements = inst_is(l->inst, OP_G_EXTRACT_SUBVECTOR) || inst_is(l->inst, OP_G_INSERT_SUBVECTOR);
    const u64 unit = counts_elements ? type_of(l, operand_at(l, 1)).bits : 1;

    return (u32)MIN(immediate_at(l, index) * unit, MIR_MAX_TYPE_BITS);
}

void lower_extract(Lower *l, const Inst *inst)
{
    const u32 offset = offset_at(l, 2), bits = llt_bits(type_of(l, operand_at(l, 0)));
    write_generic(l, inst->operands, wide_slice(l, source_at(l, 1), offset, bits));
}

void lower_insert(Lower *l, const Inst *inst)
{
    const Wide old = source_at(l, 1), whole = wide_slice(l, old, 0, old.bits);

    wide_place(l, whole, source_at(l, 2), offset_at(l, 3));
    write_generic(l, inst->operands, whole);
}

/* One too large for 64 bits stays too large. */
static Val element_index(Lower *l, Wide index)
{
    if (index.bits <= 64)
        return narrow(index);
    const Wide largest = wide(l, constant(UINT64_MAX), 64);
    return choose(l, wide_compare(l, index, GREATER, largest, false), narrow(largest), narrow(index));
}

static Wide poison_past_end(Lower *l, Wide result, Val index, Llt vector)
{
    return wide_poison_if(l, result, COMPARE(u64, index, EQUAL | GREATER, constant(llt_elements(vector))),
                          EXCUSE_element_index);
}

void lower_extract_element(Lower *l, const Inst *inst)
{
    const Llt type = type_of(l, operand_at(l, 1));
    const Val index = element_index(l, source_at(l, 2));
    const Wide element = indexed_element(l, source_at(l, 1), type.bits, index);

    write_generic(l, inst->operands, poison_past_end(l, element, index, type));
}

void lower_insert_element(Lower *l, const Inst *inst)
{
    const Llt type = type_of(l, operand_at(l, 1));
    const Val index = element_index(l, source_at(l, 3));
    const Wide element = wide_resize(l, source_at(l, 2), type.bits, EXTEND_ANY);
    const Wide vector = with_indexed_element(l, source_at(l, 1), element, index);

    write_generic(l, inst->operands, poison_past_end(l, vector, index, type));
}

/* Poison is followed by the word, and would take with it the elements that share one. */
static Wide omitted_element(Lower *l, u32 bits)
{
    if (bits % 32)
        return wide_undefined_if(l, wide_undef(l, bits), constant(1), EXCUSE_shuffle_mask);
    return wide_poison_if(l, wide_undef(l, bits), constant(1), EXCUSE_shuffle_mask);
}

void lower_shuffle(Lower *l, const Inst *inst)
{
    const Llt type = type_of(l, operand_at(l, 0));
    const Wide sides[] = {source_at(l, 1), source_at(l, 2)}, whole = wide_zero(l, llt_bits(type));
    const u32 count = llt_elements(type_of(l, operand_at(l, 1)));
    const char *at = operand_at(l, 3)->kind == OPERAND_OTHER ? strchr(operand_at(l, 3)->text, '(') : NULL;

    for (u32 i = 0; i < llt_elements(type) && at; i++) {
        char *end;
        const u64 chosen = strtoull(at + 1, &end, 10);
        const bool is_defined = end != at + 1 && chosen < 2ULL * count;
        const Wide element = is_defined
                                 ? wide_slice(l, sides[chosen / count], (u32)(chosen % count) * type.bits, type.bits)
                                 : omitted_element(l, type.bits);
        wide_place(l, whole, element, i * type.bits);
        at = strchr(at + 1, ',');
    }
    write_generic(l, inst->operands, whole);
}
