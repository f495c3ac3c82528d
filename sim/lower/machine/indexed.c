#include "sim/lower/machine/indexed.h"

#include "sim/lower/build/emit.h"
#include "sim/lower/build/freedoms.h"
#include "sim/lower/build/masks.h"
#include "sim/lower/build/registers.h"
#include "sim/lower/build/wide.h"
#include "sim/lower/lowerings.h"
#include "sim/lower/machine/copies.h"

Wide indexed_element(Lower *l, Wide vector, u32 bits, Val index)
{
    const u32 count = bits ? vector.bits / bits : 0;
    Wide result = wide_undef(l, bits);

    if (is_constant(index))
        return constant_value(index) < count ? wide_slice(l, vector, index.at[0] * bits, bits) : result;
    for (u32 i = 0; i < count; i++) {
        const Val is_chosen = COMPARE(u32, index, EQUAL, constant(i));
        result = wide_select(l, is_chosen, wide_slice(l, vector, i * bits, bits), result);
    }
    return result;
}

Wide with_indexed_element(Lower *l, Wide vector, Wide element, Val index)
{
    const u32 count = element.bits ? vector.bits / element.bits : 0;
    const Wide result = wide_slice(l, vector, 0, vector.bits);

    for (u32 i = 0; i < count; i++) {
        const Val is_chosen = COMPARE(u32, index, EQUAL, constant(i));
        if (!is_constant(is_chosen) || is_chosen.at[0])
            wide_place(l, result,
                       wide_select(l, is_chosen, element, wide_slice(l, vector, i * element.bits, element.bits)),
                       i * element.bits);
    }
    return result;
}

/* Whether an access of `bits` at this word leaves the tuple, or splits one of its pairs. */
static Val strays(Lower *l, Val word, Wide tuple, u32 bits)
{
    const u32 last = words_for(tuple.bits) - MIN(words_for(bits), words_for(tuple.bits));
    const Val is_outside = OP2(or, COMPARE(u32, word, GREATER, constant(last)), OP2(and, word, constant(bits / 64)));

    if (l->function->emission && !l->function->emission->source)
        stop_if(l, is_outside, STEP_UNSUPPORTED, "an index past 32 registers, in emitted code,");
    return is_outside;
}

static Wide read_tuple(Lower *l, Wide tuple, u32 first, Val index, u32 bits)
{
    const Val word = OP2(add, index, constant(first));
    const Wide element = indexed_element(l, tuple, bits, OP2(lshr, word, constant(bits / 64)));

    return wide_undefined_if(l, element, strays(l, word, tuple, bits), EXCUSE_read_outside_tuple);
}

static Wide written_tuple(Lower *l, Wide tuple, u32 first, Val index, Wide element)
{
    const Val word = OP2(add, index, constant(first));

    undefined_if(l, strays(l, word, tuple, element.bits), EXCUSE_write_outside_tuple);
    return with_indexed_element(l, tuple, element, OP2(lshr, word, constant(element.bits / 64)));
}

static Val relative_index(Lower *l) { return bit_field(l, read_unit(l, UNIT_M0), 0, l->argument, false); }

/* The implicit operand that holds the whole tuple, and the word of it that `part` names. */
static const Operand *enclosing_tuple(Lower *l, const Inst *inst, const Operand *part, u32 *first)
{
    for (const Operand *operand = inst->operands + inst->explicit_count; operand < inst->operands + inst->count;
         operand++) {
        const bool is_virtual = part->kind == OPERAND_VIRTUAL;
        if (operand->kind != part->kind || operand->flags & IS_DEF ||
            !(is_virtual ? operand->index == part->index : phys_covers(operand->phys, part->phys.unit)))
            continue;
        *first = is_virtual ? (u32)(part->sub.offset - operand->sub.offset) / 32
                            : (u32)(part->phys.unit - operand->phys.unit);
        return operand;
    }
    unsupported(l, "%s with no tuple to index", inst->opcode->name);
    return part;
}

void lower_relative_read(Lower *l, const Inst *inst)
{
    const u32 bits = inst->opcode->operands[0].class.bits;
    u32 first = 0;
    const Wide tuple = read_bits(l, enclosing_tuple(l, inst, operand_at(l, 1), &first));

    write_bits(l, operand_at(l, 0), read_tuple(l, tuple, first, relative_index(l), bits));
}

void lower_relative_write(Lower *l, const Inst *inst)
{
    const u32 bits = inst->opcode->operands[0].class.bits;
    u32 first = 0;
    const Operand *whole = enclosing_tuple(l, inst, operand_at(l, 0), &first);
    const Wide tuple = read_bits(l, whole);

    write_bits(l, whole, written_tuple(l, tuple, first, relative_index(l), wide(l, value_of(l, 1), bits)));
}

static Val destination_index(Lower *l)
{
    return bit_field(l, read_unit(l, UNIT_M0), l->argument == SPLIT_INDEX_BITS ? SPLIT_INDEX_DESTINATION : 0,
                     l->argument, false);
}

void lower_relative_move(Lower *l, const Inst *inst)
{
    u32 from = 0, to = 0;
    const Wide source = read_bits(l, enclosing_tuple(l, inst, operand_at(l, 1), &from));
    const Operand *whole = enclosing_tuple(l, inst, operand_at(l, 0), &to);
    const Wide element = read_tuple(l, source, from, relative_index(l), 32), old = read_bits(l, whole);

    write_bits(l, whole, written_tuple(l, old, to, destination_index(l), element));
}

/* The two tuples may be the same, so the second write sees the first. */
void lower_relative_swap(Lower *l, const Inst *inst)
{
    const Val indexes[] = {destination_index(l), relative_index(l)};
    const Operand *wholes[2];
    u32 firsts[2] = {0};
    Wide elements[2];

    for (u32 i = 0; i < 2; i++) {
        wholes[i] = enclosing_tuple(l, inst, operand_at(l, i), &firsts[i]);
        elements[i] = read_tuple(l, read_bits(l, wholes[i]), firsts[i], indexes[i], 32);
    }
    Wide tuple = written_tuple(l, read_bits(l, wholes[0]), firsts[0], indexes[0], elements[1]);
    if (wholes[0] != wholes[1]) {
        write_bits(l, wholes[0], tuple);
        tuple = read_bits(l, wholes[1]);
    }
    write_bits(l, wholes[1], written_tuple(l, tuple, firsts[1], indexes[1], elements[0]));
}

void lower_index_mode(Lower *l, const Inst *inst)
{
    l->index_mode = inst_is(inst, OP_S_SET_GPR_IDX_ON);
    if (l->index_mode)
        write_unit(l, UNIT_M0,
                   with_field(l, with_field(l, read_unit(l, UNIT_M0), value_of(l, 0), 0, GPR_INDEX_BITS),
                              constant(immediate_at(l, 1)), GPR_INDEX_OPERANDS, GPR_INDEX_OPERAND_BITS));
}

void lower_indexed_read(Lower *l, const Inst *inst)
{
    const Wide tuple = read_bits(l, operand_at(l, 1));
    const u32 first = inst_is(inst, OP_SI_INDIRECT_SRC) ? immediate_at(l, 3) : subreg_at(l, 3).offset / 32U;

    write_bits(l, operand_at(l, 0), read_tuple(l, tuple, first, value_of(l, 2), 32));
}

void lower_indexed_write(Lower *l, const Inst *inst)
{
    const bool is_unexpanded = inst_is(inst, OP_SI_INDIRECT_DST),
               names_index = inst_is(inst, OP_V_INDIRECT_REG_WRITE_GPR_IDX_B32);
    const u32 bits = inst_is(inst, OP_S_INDIRECT_REG_WRITE_MOVREL_B64) ? 64 : 32;
    const u32 first = is_unexpanded ? immediate_at(l, 3) : subreg_at(l, 3U + names_index).offset / 32U;
    const Val index = is_unexpanded ? value_of(l, 2) : names_index ? value_of(l, 3) : read_unit(l, UNIT_M0);
    const Wide tuple = read_bits(l, operand_at(l, 1)), element = wide(l, value_of(l, is_unexpanded ? 4 : 2), bits);

    write_bits(l, operand_at(l, 0), written_tuple(l, tuple, first, index, element));
}
