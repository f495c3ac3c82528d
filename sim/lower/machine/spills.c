/* The pseudos that save registers to stack objects and restore them. */
#include "isa/mir/query.h"
#include "sim/lower/build/emit.h"
#include "sim/lower/build/registers.h"
#include "sim/lower/build/wide.h"
#include "sim/lower/lowerings.h"
#include "sim/lower/memory/access.h"

void lower_scalar_spill(Lower *l, const Inst *inst)
{
    const Operand *reg = operand_at(l, 0), *slot = operand_at(l, 1);
    const Wide value = inst->results ? wide_zero(l, operand_bits(l->function, reg)) : read_bits(l, reg);

    if (slot->kind != OPERAND_FRAME || value.bits > MOST_TUPLE_BITS) {
        unsupported(l, "%s with no stack object", inst->opcode->name);
        return;
    }
    u32 **slots = &l->routine->spill_slots[slot->index];
    if (!*slots)
        *slots = NEW(&l->scratch, u32, MOST_TUPLE_WORDS);
    for (u32 i = 0; i < words_for(value.bits); i++) {
        if (!(*slots)[i]) {
            (*slots)[i] = new_slots(l, SCALAR, 1);
            PUSH(l->arena, l->program->undefined_places, {(*slots)[i], false});
            PUSH(&l->scratch, l->routine->places, {(*slots)[i], false});
        }
        if (inst->results)
            value.words[i] = scalar_at((*slots)[i]);
        else
            queue_write(l, scalar_at((*slots)[i]), value.words[i]);
    }
    if (inst->results)
        write_bits(l, reg, value);
}

void lower_vector_spill(Lower *l, const Inst *inst)
{
    const Operand *reg = operand_at(l, 0);
    const u32 bytes = operand_bits(l->function, reg) / 8;
    const Address address = {MEMORY_PRIVATE, .base = low(value_of(l, 1)), .offset = (i32)immediate_at(l, 3),
                             .align = 1};

    if (inst->opcode->traits & CROSS_LANE)
        l->exec = SLOT_ALL;
    if (inst->results)
        write_bits(l, reg, load_from(l, address, bytes));
    else
        store_to(l, address, read_bits(l, reg), bytes);
}
