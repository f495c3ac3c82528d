#include "sim/driver/measure.h"
#include "tests/support.h"

Test(occupancy, names_the_limit_and_what_would_gain_a_wave)
{
    static const struct {
        const char *cpu;
        Demand demand;
        Occupancy expected;
    } cases[] = {
        {"gfx90a", {0, 64, 0, 0, 1, 256}, {8, "hardware", 0}},
        {"gfx90a", {0, 65, 0, 0, 1, 256}, {7, "vgprs", 1}},
        {"gfx942", {0, 61, 36, 0, 1, 256}, {4, "vgprs", 4}},
        {"gfx908", {0, 61, 36, 0, 1, 256}, {4, "vgprs", 13}},
        {"gfx1100", {0, 97, 0, 0, 1, 256}, {12, "vgprs", 1}},
        {"gfx1102", {0, 96, 0, 0, 1, 256}, {10, "vgprs", 16}},
        {"gfx1010", {0, 48, 0, 0, 1, 256}, {20, "hardware", 0}},
        {"gfx1010", {0, 49, 0, 0, 1, 256}, {18, "vgprs", 1}},
        {"gfx1150", {0, 96, 0, 0, 1, 256}, {10, "vgprs", 16}},
        {"gfx1151", {0, 96, 0, 0, 1, 256}, {16, "hardware", 0}},
        {"gfx1200", {0, 121, 0, 0, 1, 256}, {10, "vgprs", 1}},
        {"gfx900", {90, 1, 0, 0, 1, 256}, {8, "sgprs", 6}},
        {"gfx900", {90, 1, 0, 0, 1, 256, .uses_flat_scratch = true}, {8, "sgprs", 8}},
        {"gfx803", {80, 1, 0, 0, 1, 256}, {10, "hardware", 0}},
        {"gfx803", {80, 1, 0, 0, 1, 256, .uses_vcc = true}, {9, "sgprs", 2}},
        {"gfx90a", {96, 1, 0, 0, 1, 256}, {8, "hardware", 0}},
        {"gfx942", {96, 1, 0, 0, 1, 256}, {7, "sgprs", 2}},
        {"tonga", {11, 1, 0, 0, 1, 256}, {8, "sgprs", 0}},
        {"gfx950", {0, 1, 0, 32768, 256, 256}, {4, "lds", 768}},
        {"gfx1100", {0, 1, 0, 10752, 128, 128}, {11, "lds", 512}},
        {"gfx90a", {0, 1, 0, 13000, 256, 256}, {4, "lds", 200}},
        {"gfx90a", {0, 1, 0, 0, 768, 768}, {6, "workgroup size", 0}},
    };

    for (u32 i = 0; i < COUNT(cases); i++) {
        const Occupancy got = occupancy_of(target_default(processor_find(cases[i].cpu)), cases[i].demand),
                        expected = cases[i].expected;
        cr_expect(got.waves == expected.waves && equals(got.limit, expected.limit) && got.excess == expected.excess,
                  "case %u: %u, %s, %u", i, got.waves, got.limit, got.excess);
    }
}

static json_int_t launch_cycles(const char *text)
{
    write_file(scratch("k.mir"), text);
    const Ran ran = MIRSIM("run", scratch("k.mir"), "--grid", "256", "--block", "64", "--arg",
                           TEXT("out:%s:65536", scratch("o")), "--arg", "f32:2", "--timing", "--json");
    json_t *object = json_loads(ran.output, 0, NULL);
    const json_int_t cycles = json_integer_value(json_object_get(object, "cycles"));

    json_decref(object);
    EXPECT_STATUS(ran, 0);
    return cycles;
}

Test(timing, lost_occupancy_is_lost_time_on_a_memory_bound_kernel)
{
    const char *lean = file_text("docs/examples/scale.mir");
    const char *greedy =
        replaced(replaced(lean, "$vgpr0 = V_LSHL_OR", "$vgpr250 = V_LSHL_OR"), "e32 2, $vgpr0", "e32 2, $vgpr250");

    cr_expect_lt(launch_cycles(lean) * 2, launch_cycles(greedy));
}
