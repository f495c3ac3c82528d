/* How a wave is run must not change what it computes. */
#include "sim/exec/rows.h"
#include "tests/support.h"

Test(wave, simd_levels_and_shortcuts_do_not_change_a_launch)
{
    const char *code = file_text("tests/fixtures/shortcuts.mir");
    Random random = {1};

    for (u32 round = 0; round < 32; round++) {
        Execution plain = {"gfx90a", code, .rows = row_handlers_at(0), .is_watched = true};
        for (u32 i = 0; i < 3 * MAX_LANES; i++)
            plain.inputs[i % 3][i / 3] = interesting_word(&random) | (round % 2 ? 0x7cULL : 0xfffULL) << 32;
        plain.inputs[0][0] &= round % 4 < 2 ? ~0ULL : ~0ULL << 32;
        execute(&plain);
        for (u32 level = 0; row_handlers_at(level); level++) {
            Execution fast = plain;
            fast.rows = row_handlers_at(level);
            fast.is_watched = false;
            fast.buffer = NULL;
            execute(&fast);
            cr_assert_null(fast.outcome.error);
            cr_assert_arr_eq(fast.result, plain.result, sizeof plain.result);
            cr_assert_arr_eq(fast.buffer, plain.buffer, BUFFER_WORDS * sizeof(u32));
        }
    }
}

Test(wave, a_comparison_keeps_its_sense_when_a_launch_swaps_its_operands)
{
    static const struct {
        const char *relation;
        bool of_less, of_equal, of_greater;
    } cases[] = {{"LT", 1, 0, 0}, {"LE", 1, 1, 0}, {"EQ", 0, 1, 0}, {"NE", 1, 0, 1}, {"GE", 0, 1, 1}, {"GT", 0, 0, 1}};

    for (u32 i = 0; i < COUNT(cases); i++) {
        const char *code = TEXT("$vcc = V_CMP_%s_U32_e64 $vgpr0, $sgpr2", cases[i].relation);
        cr_expect_eq(evaluate("gfx90a", code, "$vcc", 4, 5, 0) & 1, cases[i].of_less, "%s", code);
        cr_expect_eq(evaluate("gfx90a", code, "$vcc", 5, 5, 0) & 1, cases[i].of_equal, "%s", code);
        cr_expect_eq(evaluate("gfx90a", code, "$vcc", 6, 5, 0) & 1, cases[i].of_greater, "%s", code);
    }
}

Test(wave, a_mask_may_replace_a_scalar_that_it_is_computed_from)
{
    Execution execution = {"gfx90a",
                           "$sgpr0_sgpr1 = V_CMP_GT_U32_e64 $sgpr0, $vgpr10\nS_ENDPGM 0, implicit $sgpr0_sgpr1",
                           .inputs = {{40}}};

    execute(&execution);
    cr_expect_eq(execution.result[0], low_bits(40));
}

Test(wave, a_sum_may_replace_the_carry_that_it_reads)
{
    const char *code = "$vcc = S_MOV_B64 -1\n"
                       "$vgpr1 = V_ADDC_U32_e32 $vgpr0, $vgpr2, implicit-def $vcc, implicit $vcc\n"
                       "$vgpr1 = V_ADDC_U32_e32 $vgpr1, $vgpr4, implicit-def $vcc, implicit $vcc";

    cr_expect_eq(evaluate("gfx90a", code, "$vgpr1", 1, 2, 10), 14);
    cr_expect_eq(evaluate("gfx90a", code, "$vgpr1", ~0U, 2, 10), 13);
}

Test(wave, a_carry_is_kept_wherever_something_may_read_it)
{
    static const char sum[] = "$vgpr6, dead $vcc = V_ADD_CO_U32_e64 $vgpr0, $vgpr2, 0\n"
                              "$vgpr7, dead $sgpr20_sgpr21 = V_ADDC_U32_e64 $vgpr1, $vgpr3, killed $vcc, 0\n";
    static const char on_one_path[] =
        "S_CMP_EQ_U32 $sgpr4, 1, implicit-def $scc\nS_CBRANCH_SCC1 %bb.2, implicit $scc\n"
        "bb.1:\n$vcc = S_MOV_B64 0\nbb.2:\n$vgpr7 = V_CNDMASK_B32_e32 5, $vgpr7, implicit $vcc";
    const u64 a = 0x1ffffffff, b = 0x200000003;

    cr_expect_eq(evaluate("gfx90a", sum, "$vgpr6_vgpr7", a, b, 0), a + b);
    cr_expect_eq(evaluate("gfx90a", sum, "$vcc", a, b, 0), UINT64_MAX);
    cr_expect_eq(evaluate("gfx90a", sum, "$sgpr20_sgpr21", a, ~0ULL, 0), UINT64_MAX);
    cr_expect_eq(evaluate("gfx90a", TEXT("bb.0:\n%s%s", sum, on_one_path), "$vgpr7", a, b, 1), 4);
    cr_expect_eq(evaluate("gfx90a", TEXT("bb.0:\n%s%s", sum, on_one_path), "$vgpr7", a, b, 0), 5);
}

Test(wave, the_high_word_of_a_sum_reads_what_the_low_one_wrote)
{
    const char *code = "$vgpr1, $vcc = V_ADD_CO_U32_e64 $vgpr0, $vgpr2, 0\n"
                       "$vgpr2, $sgpr20_sgpr21 = V_ADDC_U32_e64 $vgpr1, $vgpr3, $vcc, 0";

    cr_expect_eq(evaluate("gfx90a", code, "$vgpr2", 0x7ffffffff, 0x200000003, 0), 2 + 2 + 1);
}

Test(wave, a_select_of_halves_keeps_the_other_half)
{
    static const char *const halves[] = {"lo16", "hi16"};
    const u32 first = 0x11112222, second = 0x33334444;

    for (u32 i = 0; i < 16; i++) {
        const u32 to = i & 1, kept = i >> 1 & 1, from = i >> 2 & 1, chooses = i >> 3;
        const char *code = TEXT("$vgpr0_%s = V_CNDMASK_B16_t16_e64 0, $vgpr0_%s, 0, $vgpr2_%s, $sgpr4, 0", halves[to],
                                halves[kept], halves[from]);
        const u32 half = (u16)(chooses ? second >> from * 16 : first >> kept * 16);
        cr_expect_eq(evaluate("gfx1100", code, "$vgpr0", first, second, chooses),
                     (first & 0xffff0000U >> to * 16) | half << to * 16, "%s", code);
    }
}

Test(wave, a_load_from_lds_uses_the_address_that_the_one_before_gave)
{
    const char *code = "DS_WRITE_B32_gfx9 $vgpr0, $vgpr2, 0, 0\n"
                       "DS_WRITE_B32_gfx9 $vgpr2, $vgpr4, 0, 0\n"
                       "$vgpr0 = DS_READ_B32_gfx9 $vgpr0, 0, 0\n"
                       "$vgpr1 = DS_READ_B32_gfx9 $vgpr0, 0, 0";

    cr_expect_eq(evaluate("gfx90a", code, "$vgpr1", 16, 128, 77), 77);
}
