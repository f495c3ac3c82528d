/* Generic opcodes that arrange bits: constants, merges, vectors and pointer casts. */
#include "sim/lower/operations.h"

#include <stdlib.h>

enum { MOST_SOURCES = 5, MOST_RESULTS = 2 };

Wide wide_undefined_if(Lower *l, Wide value, Val condition, ExcuseId excuse)
{
    const Wide result = wide_zero(l, value.bits);

    for (u32 i = 0; i < words_for(value.bits); i++)
        result.words[i] = undefined_bits_if(l, value.words[i], (u32)low_bits(value.bits - i * 32), condition, excuse);
    return result;
}

/* A word that no step computes, such as one that an extension adds or a mask clears, takes on poison all the same. */
static Wide inheriting_poison(Lower *l, Wide result, const Wide *sources, u32 count)
{
    const Wide marked = wide_slice(l, result, 0, result.bits);

    for (u32 i = 0; i < words_for(result.bits); i++) {
        const Val word = result.words[i];
        if (!is_constant(word) && !(word.shape[0] == SCALAR && word.at[0] == SLOT_UNDEF))
            continue;
        for (u32 source = 0; source < count; source++)
            if (!is_constant(word_of(sources[source], 0)))
                marked.words[i] = OP2(inherit_poison, marked.words[i], word_of(sources[source], 0));
    }
    return marked;
}

void for_each_element(Lower *l, OperationId id, u32 first_source, ElementFunction *function)
{
    const Inst *inst = l->inst;
    const Llt type = type_of(l, operand_at(l, 0));
    const u32 result_count = MIN(inst->results, MOST_RESULTS);
    const u32 poisoning_sources = id == OP_G_SELECT ? 1 : MOST_SOURCES;
    Wide sources[MOST_SOURCES] = {{0}}, results[MOST_RESULTS] = {{0}};
    u32 element_bits[MOST_SOURCES] = {0};

    for (u32 i = 0; i < MOST_SOURCES && first_source + i < inst->explicit_count; i++) {
        const Operand *operand = &inst->operands[first_source + i];
        const Llt source = type_of(l, operand);
        sources[i] = read_generic(l, operand);
        element_bits[i] = source.count && source.count == type.count ? source.bits : 0;
    }
    for (u32 i = 0; i < result_count; i++)
        results[i] = wide_zero(l, llt_bits(type_of(l, &inst->operands[i])));
    for (u32 element = 0; element < llt_elements(type) && !l->unsupported; element++) {
        Wide in[MOST_SOURCES], out[MOST_RESULTS] = {{0}};
        for (u32 i = 0; i < MOST_SOURCES; i++)
            in[i] =
                element_bits[i] ? wide_slice(l, sources[i], element * element_bits[i], element_bits[i]) : sources[i];
        for (u32 i = 0; i < result_count; i++)
            out[i].bits = type_of(l, &inst->operands[i]).bits;
        const u32 widths[] = {out[0].bits, out[1].bits};
        if (!in[0].bits || !out[0].bits)
            operand_at(l, inst->explicit_count);
        else
            function(l, id, in, out);
        for (u32 i = 0; i < result_count && out[i].words; i++) {
            const Wide result = wide_resize(l, out[i], widths[i], EXTEND_ZERO);
            wide_place(l, results[i], inheriting_poison(l, result, in, poisoning_sources), element * widths[i]);
        }
    }
    for (u32 i = 0; i < result_count; i++)
        write_generic(l, &inst->operands[i], results[i]);
}

void lower_constant(Lower *l, const Inst *inst)
{
    const Operand *value = operand_at(l, 1);

    if (value->kind != OPERAND_TYPED_CONSTANT && value->kind != OPERAND_IMMEDIATE)
        unsupported(l, "%s of this type", inst->opcode->name);
    set_result(l, 0, constant((u64)value->value));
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

void lower_extract(Lower *l, const Inst *inst)
{
    const u32 offset = immediate_at(l, 2), bits = llt_bits(type_of(l, operand_at(l, 0)));
    write_generic(l, inst->operands, wide_slice(l, source_at(l, 1), MIN(offset, MIR_MAX_TYPE_BITS), bits));
}

void lower_insert(Lower *l, const Inst *inst)
{
    const Wide old = source_at(l, 1), whole = wide_slice(l, old, 0, old.bits);

    wide_place(l, whole, source_at(l, 2), immediate_at(l, 3));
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
    return (bits % 32 ? wide_undefined_if : wide_poison_if)(l, wide_undef(l, bits), constant(1), EXCUSE_shuffle_mask);
}

void lower_shuffle(Lower *l, const Inst *inst)
{
    const Llt type = type_of(l, operand_at(l, 0));
    const Wide sides[] = {source_at(l, 1), source_at(l, 2)}, whole = wide_zero(l, llt_bits(type));
    const u32 count = llt_elements(type_of(l, operand_at(l, 1)));
    const char *at = operand_at(l, 3)->kind == OPERAND_OTHER ? strchr(operand_at(l, 3)->text, '(') : NULL;

    for (u32 i = 0; i < llt_elements(type) && at; i++, at = strchr(at + 1, ',')) {
        char *end;
        const u64 chosen = strtoull(at + 1, &end, 10);
        const bool is_defined = end != at + 1 && chosen < 2ULL * count;
        const Wide element = is_defined
                                 ? wide_slice(l, sides[chosen / count], (u32)(chosen % count) * type.bits, type.bits)
                                 : omitted_element(l, type.bits);
        wide_place(l, whole, element, i * type.bits);
    }
    write_generic(l, inst->operands, whole);
}

Wide cast_address(Lower *l, Wide pointer, u32 from, u32 to, bool may_be_null)
{
    const bool from_segment = from == SPACE_LDS || from == SPACE_PRIVATE,
               to_segment = to == SPACE_LDS || to == SPACE_PRIVATE;
    const Val value = narrow(pointer), segment_null = constant(~0U);

    if (from_segment && to == SPACE_FLAT) {
        /* gfx8 has no aperture registers, and its code reads them from memory through these. */
        if (!target_has(l->target, HAS_GFX9)) {
            launch_value(l, ARG_QUEUE_PTR);
            launch_value(l, ARG_IMPLICIT_PTR);
        }
        l->program->uses_apertures = true;
        const Val flat = pair(value, constant(from == SPACE_LDS ? APERTURE_SHARED : APERTURE_PRIVATE));
        return wide(l, may_be_null ? choose(l, COMPARE(u32, value, EQUAL, segment_null), NOTHING, flat) : flat, 64);
    }
    if (from == SPACE_FLAT && to_segment)
        return wide(l, may_be_null ? choose(l, any_set(l, value), low(value), segment_null) : low(value), 32);
    if (from_segment || to_segment || from == SPACE_REGION || to == SPACE_REGION)
        return wide_poison_if(l, wide_undef(l, 64), constant(1), EXCUSE_invalid_cast);
    if (pointer.bits > 64 || to - 7 <= 2)
        unsupported(l, "a cast of a buffer pointer");
    return wide(l, from == SPACE_CONSTANT32 ? pair(value, constant(l->function->high_address_bits)) : value, 64);
}

static void cast_element(Lower *l, OperationId id, const Wide *in, Wide *out)
{
    (void)id;
    const Register *source = register_of(l, operand_at(l, 1));
    *out = cast_address(l, in[0], type_of(l, operand_at(l, 1)).space, type_of(l, operand_at(l, 0)).space, true);
    if (source && source->def_count == 1 && inst_is(source->def, OP_G_IMPLICIT_DEF))
        *out = wide_undefined_if(l, *out, constant(1), EXCUSE_cast_of_undefined);
}

void lower_address_cast(Lower *l, const Inst *inst) { for_each_element(l, inst->opcode->id, 1, cast_element); }

void lower_reduction(Lower *l, const Inst *inst)
{
    const OperationId id = l->argument;
    const Operand *vector = operand_at(l, inst->explicit_count - 1);
    const Llt type = type_of(l, vector);
    const Wide whole = read_generic(l, vector);
    const bool has_start = inst->explicit_count > 2;
    Wide total = has_start ? source_at(l, 1) : wide_slice(l, whole, 0, type.bits);

    /* Without SEQ in its name, a float reduction may go in any order. */
    l->regroups_itself = inst_is(inst, OP_G_VECREDUCE_FADD) || inst_is(inst, OP_G_VECREDUCE_FMUL);
    for (u32 i = !has_start; i < llt_elements(type) && type.bits && !l->unsupported; i++) {
        const Wide in[MOST_SOURCES] = {total, wide_slice(l, whole, i * type.bits, type.bits)};
        Wide out[MOST_RESULTS] = {{.bits = type.bits}};
        (float_lane(id) ? float_element : integer_element)(l, id, in, out);
        total = out[0].words ? out[0] : total;
    }
    l->regroups_itself = false;
    write_generic(l, operand_at(l, 0), wide_resize(l, total, llt_bits(type_of(l, operand_at(l, 0))), EXTEND_ANY));
}

void lower_as_valu(Lower *l, const Inst *inst)
{
    Val carry;
    Computation computation = {l->argument, .carry = inst->results > 1 ? &carry : NULL};

    for (u32 i = 0; i < 3 && operation(computation.id)->sources[i]; i++)
        computation.sources[i] = narrow(source_at(l, inst->results + i));
    set_result(l, 0, compute_row(l, computation));
    if (computation.carry)
        set_result(l, 1, carry);
}
