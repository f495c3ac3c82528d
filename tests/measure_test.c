#include "sim/driver/measure.h"
#include "tests/support.h"

#include <inttypes.h>

Test(pressure, counts_words_and_halves_and_not_whole_tuples)
{
    const Function *tuple = function_of(
        "gfx90a",
        "%0:vreg_128_align2 = IMPLICIT_DEF\n%1:sreg_64 = IMPLICIT_DEF\n%2:areg_128_align2 = COPY %0\n"
        "%3:vreg_128_align2 = IMPLICIT_DEF\nS_ENDPGM 0, implicit %0.sub1, implicit %1, implicit %2, implicit %3");
    const Function *halves = function_of(
        "gfx1100", "undef %0.lo16:vreg_64 = COPY $vgpr0_lo16\n%1:vgpr_32 = IMPLICIT_DEF\nS_NOP 0, implicit %1\n"
                   "%0.sub1_lo16:vreg_64 = COPY $vgpr0_lo16\nS_ENDPGM 0, implicit %0");
    const Pressure peak = function_resources(tuple).registers;

    cr_expect(peak.sgprs == 2 && peak.vgprs == 5 && peak.agprs == 4);
    cr_expect_eq(function_resources(halves).registers.vgprs, 2);
    cr_expect_eq(function_resources(function_of("gfx90a", "$vgpr17 = COPY $sgpr0\nS_ENDPGM 0")).registers.vgprs, 18);
}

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

static u64 cycles_of(const char *cpu, const char *code)
{
    const char *prologue =
        "stack: [{ id: 0, size: 4, alignment: 4 }]\nbb.0:\n$exec = S_MOV_B64 -1\n$sgpr8_sgpr9 = S_MOV_B64 0\n"
        "$vgpr10 = V_MBCNT_LO_U32_B32_e64 -1, 0\n$vgpr10 = V_MBCNT_HI_U32_B32_e64 -1, $vgpr10";
    Comparison *comparison =
        comparison_new(function_of(cpu, TEXT("%s\n%sS_ENDPGM 0", prologue, code)), NULL, (VerifyOptions){1});
    Cycles cycles;

    comparison_judge(comparison, test_arena());
    cr_assert(measure_cycles(comparison, false, &cycles), "%s", code);
    comparison_free(comparison);
    return cycles.total;
}

#define SHIFTED(bits) "$vgpr1 = V_LSHLREV_B32_e32 " #bits ", $vgpr10\n"
#define LOAD(reg, offset) "$vgpr" #reg " = GLOBAL_LOAD_DWORD_SADDR $sgpr8_sgpr9, $vgpr1, " #offset ", 0\n"
#define READ "$vgpr2 = DS_READ_B32_gfx9 $vgpr1, 0, 0\n"
#define USE(reg) "$vgpr5 = V_ADD_U32_e32 $vgpr" #reg ", $vgpr5\n"

Test(timing, orders_known_pairs)
{
    const struct {
        const char *name, *fast, *slow;
    } pairs[] = {
        {"coalescing", SHIFTED(2) LOAD(2, 0) USE(2), SHIFTED(8) LOAD(2, 0) USE(2)},
        {"bank conflicts", SHIFTED(2) READ USE(2), SHIFTED(7) READ USE(2)},
        {"hoisting", SHIFTED(2) LOAD(2, 0) LOAD(3, 2048) USE(2) USE(3),
         SHIFTED(2) LOAD(2, 0) USE(2) LOAD(3, 2048) USE(3)},
        {"packing", repeated("$vgpr2_vgpr3 = V_PK_MUL_F32 8, $vgpr4_vgpr5, 8, $vgpr6_vgpr7, 0, 0, 0, 0, 0\n", 8),
         repeated("$vgpr2 = V_MUL_F32_e32 $vgpr4, $vgpr6\n$vgpr3 = V_MUL_F32_e32 $vgpr5, $vgpr7\n", 8)},
        {"spilling", "$vgpr2 = COPY $vgpr10\n" USE(2),
         "SI_SPILL_V32_SAVE $vgpr10, %stack.0, $sgpr32, 0\n$vgpr2 = SI_SPILL_V32_RESTORE %stack.0, $sgpr32, 0\n" USE(
             2)},
        {"waiting", "S_NOP 0\n", "S_NOP 7\n"},
    };

    for (u32 i = 0; i < COUNT(pairs); i++) {
        const u64 fast = cycles_of("gfx942", pairs[i].fast), slow = cycles_of("gfx942", pairs[i].slow);
        cr_expect_lt(fast, slow, "%s: %" PRIu64 " against %" PRIu64, pairs[i].name, fast, slow);
    }
}

Test(timing, a_dependent_chain_waits_where_latency_exceeds_issue)
{
    const char *chained = "$vgpr0 = V_ADD_F32_e32 $vgpr0, $vgpr1\n", *rdna = "gfx1100+wavefrontsize64";

    cr_expect_eq(cycles_of("gfx90a", repeated(chained, 20)) - cycles_of("gfx90a", repeated(chained, 10)), 40);
    cr_expect_lt(cycles_of(rdna, repeated("$vgpr2 = V_ADD_F32_e32 $vgpr0, $vgpr1\n", 20)),
                 cycles_of(rdna, repeated(chained, 20)));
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
    cr_expect_lt(
        launch_cycles(lean) * 2,
        launch_cycles(replaced(
            lean,
            "$vgpr0 = V_LSHL_OR_B32_e64 $sgpr2, 6, $vgpr0, implicit $exec\n    $vgpr0 = V_LSHLREV_B32_e32 2, $vgpr0",
            "$vgpr250 = V_LSHL_OR_B32_e64 $sgpr2, 6, $vgpr0, implicit $exec\n    $vgpr0 = V_LSHLREV_B32_e32 2, "
            "$vgpr250")));
}
