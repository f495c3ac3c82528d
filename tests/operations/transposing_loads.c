/* Loads that transpose: where in memory each element of each lane's result comes from. */
#include "tests/operations/accesses.h"

typedef struct {
    u32 lane, element;
} Origin;

typedef Origin Shuffle(u32 lane, u32 element);

static Origin four_by_sixteen(u32 lane, u32 element)
{
    return (Origin){(lane & 48) + (lane >> 2 & 3) + 4 * element, lane & 3};
}
static Origin eight_by_sixteen(u32 lane, u32 element)
{
    return (Origin){(lane & 48) + (lane >> 3 & 1) + 2 * element, lane & 7};
}
static Origin sixteen_by_sixteen(u32 lane, u32 element) { return (Origin){(lane & 48) + element, lane & 15}; }
/* In wave64, the upper lanes have the last four elements. */
static Origin eight_by_eight(u32 lane, u32 element)
{
    return (Origin){(lane & 24) + (lane >> 5) * 4 + element, lane & 7};
}

static const struct {
    const char *cpu, *opcode, *intrinsic;
    u32 result_bits, element_bits;
    Shuffle *shuffle;
} loads[] = {
    {"gfx950", "DS_READ_B64_TR_B16", "ds.read.tr16.b64", 64, 16, four_by_sixteen},
    {"gfx950", "DS_READ_B64_TR_B8", "ds.read.tr8.b64", 64, 8, eight_by_sixteen},
    {"gfx950", "DS_READ_B96_TR_B6", "ds.read.tr6.b96", 96, 6, sixteen_by_sixteen},
    {"gfx950", "DS_READ_B64_TR_B4", "ds.read.tr4.b64", 64, 4, sixteen_by_sixteen},
    {"gfx1200", "GLOBAL_LOAD_TR_B128_w32", "global.load.tr.b128", 128, 16, eight_by_eight},
    {"gfx1200", "GLOBAL_LOAD_TR_B64_w32", "global.load.tr.b64", 64, 8, eight_by_eight},
    {"gfx1200+wavefrontsize64", "GLOBAL_LOAD_TR_B128_w64", "global.load.tr.b128", 64, 16, eight_by_eight},
    {"gfx1200+wavefrontsize64", "GLOBAL_LOAD_TR_B64_w64", "global.load.tr.b64", 32, 8, eight_by_eight},
};

static void check_load(Check *c, u32 row, bool is_intrinsic)
{
    const bool is_in_lds = starts_with(loads[row].opcode, "DS_");
    const u32 bits = loads[row].element_bits, result_bits = loads[row].result_bits;
    u32 addresses[LANES];

    begin(c, loads[row].cpu);
    c->memory_kind = is_in_lds ? IN_LDS : IN_BUFFER;
    give_exec(c, all_lanes(c));
    choose_slots(c, addresses);
    EACH_IN_WAVE(lane, c) {
        give_vector(c, ADDRESS, lane, 64, addresses[lane] + (is_in_lds ? 0 : c->buffer));
        for (u32 element = 0; element < result_bits / bits; element++) {
            const Origin from = loads[row].shuffle(lane, element);
            const Integer bytes = memory(c, addresses[from.lane] + from.element * bits / 8, 4);
            expect_bits(c, RESULT, lane, element * bits, bits, field(bytes, from.element * bits % 8, bits));
        }
    }
    if (!is_intrinsic) {
        run(c, "%s = %s %s, 0, 0", registers('v', RESULT, result_bits), loads[row].opcode,
            registers('v', ADDRESS, is_in_lds ? 32 : 64));
        return;
    }
    take_generic(c, "p", is_in_lds ? "p3" : "p1", ADDRESS);
    return_generic(c, "r", TEXT("s%u", result_bits), RESULT);
    run(c, "%s", intrinsic_call(TEXT("%%r:_(s%u)", result_bits), loads[row].intrinsic, ", %p"));
}

void check_transposing_loads(Check *c)
{
    for (u32 row = 0; row < COUNT(loads); row++) {
        check_load(c, row, false);
        check_load(c, row, true);
    }
}
