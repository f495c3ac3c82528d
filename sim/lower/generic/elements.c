#include "sim/lower/generic/elements.h"

#include "sim/lower/build/emit.h"
#include "sim/lower/build/registers.h"
#include "sim/lower/build/wide.h"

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
    for (u32 element = 0; element < llt_elements(type); element++) {
        if (l->unsupported)
            break;
        Wide in[MOST_SOURCES], out[MOST_RESULTS] = {{0}};
        for (u32 i = 0; i < MOST_SOURCES; i++)
            in[i] =
                element_bits[i] ? wide_slice(l, sources[i], element * element_bits[i], element_bits[i]) : sources[i];
        for (u32 i = 0; i < result_count; i++)
            out[i].bits = type_of(l, &inst->operands[i]).bits;
        const u32 widths[] = {out[0].bits, out[1].bits};
        if (!in[0].bits || !out[0].bits)
            missing_operand(l);
        else
            function(l, id, in, out);
        for (u32 i = 0; i < result_count; i++) {
            if (!out[i].words)
                break;
            const Wide result = wide_resize(l, out[i], widths[i], EXTEND_ZERO);
            wide_place(l, results[i], inheriting_poison(l, result, in, poisoning_sources), element * widths[i]);
        }
    }
    for (u32 i = 0; i < result_count; i++)
        write_generic(l, &inst->operands[i], results[i]);
}
