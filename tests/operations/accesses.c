#include "tests/operations/accesses.h"

#define REFERENCES "tests/operations/atomics.def"
#include "tests/operations/reference_table.h"

Lanewise lanewise_for_atomic(const char *name, u32 bits, u32 elements)
{
    const Reference *reference = find_reference(references, COUNT(references), name);

    cr_assert(reference, "%s has no reference", name);
    Lanewise lanewise = {reference, .result_type = T_I32, .result_bits = bits / elements, .elements = elements,
                         .is_signed = reference->traits & AS_SIGNED};
    if (reference->is_real || reference->traits & ON_FLOATS)
        lanewise.result_type = ends_with(name, "BF16") ? T_BF16 : float_of_size(lanewise.result_bits);
    for (u32 i = 0; i < 3; i++)
        lanewise.sources[i] = source_of(i, lanewise.result_type, lanewise.result_bits);
    return lanewise;
}

void choose_slots(Check *c, u32 *starts)
{
    const u32 step = draw(c, LANES) | 1, first = draw(c, LANES);

    EACH_IN_WAVE(lane, c)
        starts[lane] = c->memory_kind == IN_SCRATCH ? lane * (MEMORY_BYTES / c->lanes)
                                                    : (first + lane * step) % LANES * SLOT_BYTES;
}

void expect_load(Check *c, const u32 *addresses, u32 bytes, bool is_signed, u32 result_bits)
{
    EACH_ACTIVE(lane, c) {
        const Integer value = memory(c, addresses[lane], bytes);
        expect_vector(c, RESULT, lane, result_bits, is_signed ? signed_field(value, 0, bytes * 8) : value);
    }
}

void expect_store(Check *c, const u32 *addresses, u32 bytes, u32 vgpr, u32 first_bit)
{
    EACH_ACTIVE(lane, c)
        expect_memory(c, addresses[lane], bytes, vector(c, vgpr, lane, first_bit + bytes * 8) >> first_bit);
}

void expect_atomic(Check *c, Lanewise *lanewise, const u32 *addresses, bool returns)
{
    const u32 bits = lanewise->result_bits * lanewise->elements;

    draw_lanes(c, lanewise);
    EACH_ACTIVE(lane, c) {
        give_memory(c, addresses[lane], bits / 8, vector(c, A, lane, bits));
        expect_memory(c, addresses[lane], bits / 8, lanewise->results[lane]);
        if (returns)
            expect_vector(c, RESULT, lane, bits, vector(c, A, lane, bits));
    }
}

void pair_data(Check *c, u32 bits)
{
    EACH_IN_WAVE(lane, c)
        give_vector(c, PAIRED_DATA, lane, 2 * bits, joined(vector(c, B, lane, bits), vector(c, C, lane, bits), bits));
}
