/* Waves that run together must leave what they leave when each runs as far as it can. */
#include "tests/support.h"

/* $vgpr20 is the work-item's number in the launch, $vgpr21 four times that, and $sgpr21 the first lane's. */
static const char prologue[] = "name: f\n"
                               "machineFunctionInfo:\n"
                               "  isEntryFunction: true\n"
                               "  argumentInfo:\n"
                               "    workGroupIDX: { reg: '$sgpr20' }\n"
                               "    workItemIDX: { reg: '$vgpr19' }\n"
                               "body: |\n"
                               "  bb.0:\n"
                               "    $vgpr20 = V_MAD_U32_U24_e64 $sgpr20, $vgpr0, $vgpr19, 0\n"
                               "    $vgpr21 = V_LSHLREV_B32_e32 2, $vgpr20\n"
                               "    $sgpr21 = V_READFIRSTLANE_B32 $vgpr20\n";

static Execution launch(const char *code, u32 groups, u32 items, bool may_interleave)
{
    const u32 grid[] = {groups, 1, 1}, block[] = {items, 1, 1};
    Execution execution = {"gfx90a", TEXT("%s%s", prologue, code), .grid = grid, .block = block,
                           .may_interleave = may_interleave};

    for (u32 lane = 0; lane < MAX_LANES; lane++)
        execution.inputs[0][lane] = items;
    execute(&execution);
    execution.grid = execution.block = NULL;
    return execution;
}

static Execution expect_same(const char *code, u32 groups, u32 items)
{
    const Execution alone = launch(code, groups, items, false), together = launch(code, groups, items, true);

    cr_assert_str_eq(together.outcome.error ?: "", alone.outcome.error ?: "");
    if (!alone.outcome.error) {
        cr_assert_eq(together.outcome.instructions, alone.outcome.instructions);
        cr_assert_arr_eq(together.buffer, alone.buffer, BUFFER_WORDS * sizeof(u32));
    }
    return together;
}

Test(gang, waves_that_part_and_meet)
{
    const char *code = "    $sgpr22 = S_BFE_U32 $sgpr21, 196614, implicit-def $scc\n"
                       "  bb.1:\n"
                       "    $vgpr20 = V_MUL_LO_U32_e64 3, $vgpr20\n"
                       "    S_BITCMP1_B32 $sgpr22, 0, implicit-def $scc\n"
                       "    S_CBRANCH_SCC1 %bb.3, implicit $scc\n"
                       "  bb.2:\n"
                       "    $vgpr20 = V_ADD_U32_e32 $sgpr22, $vgpr20\n"
                       "  bb.3:\n"
                       "    $sgpr22 = S_SUB_U32 $sgpr22, 1, implicit-def $scc\n"
                       "    S_CBRANCH_SCC0 %bb.1, implicit $scc\n"
                       "  bb.4:\n"
                       "    GLOBAL_STORE_DWORD_SADDR $vgpr21, $vgpr20, $sgpr8_sgpr9, 0, 0\n"
                       "    S_ENDPGM 0\n";
    static const u32 sizes[] = {64, 100, 256, 320};

    for (u32 i = 0; i < COUNT(sizes); i++)
        cr_assert_eq(expect_same(code, 11, sizes[i]).buffer[1], 3);
}

Test(gang, each_workgroup_has_its_own_lds_and_barriers)
{
    const char *code = "    $vgpr22 = V_LSHLREV_B32_e32 2, $vgpr19\n"
                       "    DS_WRITE_B32_gfx9 $vgpr22, $vgpr20, 0, 0\n"
                       "    S_BARRIER\n"
                       "    $vgpr22 = V_XOR_B32_e32 256, $vgpr22\n"
                       "    $vgpr23 = DS_READ_B32_gfx9 $vgpr22, 0, 0\n"
                       "    GLOBAL_STORE_DWORD_SADDR $vgpr21, $vgpr23, $sgpr8_sgpr9, 0, 0\n"
                       "    S_ENDPGM 0\n";

    cr_assert_eq(expect_same(code, 7, 128).buffer[700], 700 ^ 64);
    cr_assert_eq(expect_same(code, 3, 1024).buffer[3000], 3000 ^ 64);
}

Test(gang, the_last_workgroup_to_store_to_a_place_wins)
{
    const char *code = "    GLOBAL_STORE_DWORD_SADDR $vgpr21, $vgpr20, $sgpr8_sgpr9, 0, 0\n"
                       "    GLOBAL_STORE_DWORD_SADDR $vgpr21, $vgpr20, $sgpr8_sgpr9, 256, 0\n"
                       "    S_ENDPGM 0\n";

    cr_assert_eq(expect_same(code, 14, 64).buffer[400], 400);
}

Test(gang, a_workgroup_sees_the_stores_of_those_before_it)
{
    const char *code = "    $vgpr22 = GLOBAL_LOAD_DWORD_SADDR $sgpr8_sgpr9, $vgpr21, 0, 0\n"
                       "    GLOBAL_STORE_DWORD_SADDR $vgpr21, $vgpr22, $sgpr8_sgpr9, 256, 0\n"
                       "    S_ENDPGM 0\n";

    cr_assert_eq(expect_same(code, 14, 64).buffer[800], 800 % 64);
}

Test(gang, more_stores_than_a_journal_holds)
{
    const char *code = "    $sgpr22 = S_MOV_B32 300\n"
                       "  bb.1:\n"
                       "    $vgpr20 = V_ADD_U32_e32 1, $vgpr20\n"
                       "    GLOBAL_STORE_DWORD_SADDR $vgpr21, $vgpr20, $sgpr8_sgpr9, 0, 0\n"
                       "    $sgpr22 = S_SUB_U32 $sgpr22, 1, implicit-def $scc\n"
                       "    S_CBRANCH_SCC0 %bb.1, implicit $scc\n"
                       "  bb.2:\n"
                       "    S_ENDPGM 0\n";

    cr_assert_eq(expect_same(code, 9, 64).buffer[400], 701);
}

Test(gang, the_first_wave_to_fault_is_named_even_if_a_later_one_does_so_sooner)
{
    const char *code = "    $vgpr21 = V_LSHLREV_B32_e32 3, $vgpr21\n"
                       "    GLOBAL_STORE_DWORD_SADDR $vgpr21, $vgpr20, $sgpr8_sgpr9, 2048, 0\n"
                       "    GLOBAL_STORE_DWORD_SADDR $vgpr21, $vgpr20, $sgpr8_sgpr9, 4000, 0\n"
                       "    S_ENDPGM 0\n";

    cr_assert(strstr(expect_same(code, 9, 64).outcome.error ?: "", "workgroup 6, wave 0, lane 3"));
    cr_assert(strstr(expect_same(code, 3, 256).outcome.error ?: "", "workgroup 1, wave 2, lane 3"));
}

Test(gang, waves_may_wait_for_an_earlier_one_that_is_further_on)
{
    const char *code = "    $vgpr22 = V_MOV_B32_e32 0\n"
                       "    S_CMP_EQ_U32 $sgpr21, 0, implicit-def $scc\n"
                       "    S_CBRANCH_SCC1 %bb.2, implicit $scc\n"
                       "  bb.1:\n"
                       "    $vgpr23 = DS_READ_B32_gfx9 $vgpr22, 0, 0\n"
                       "    V_CMP_EQ_U32_e32 0, $vgpr23\n"
                       "    S_CBRANCH_VCCNZ %bb.1, implicit $vcc\n"
                       "  bb.2:\n"
                       "    DS_WRITE_B32_gfx9 $vgpr22, $vgpr0, 0, 0\n"
                       "    S_ENDPGM 0\n";

    cr_assert_null(launch(code, 1, 256, true).outcome.error);
}

Test(gang, atomics_apply_in_the_order_of_the_waves)
{
    const char *code = "    $vgpr22 = V_MOV_B32_e32 0\n"
                       "    $vgpr23 = DS_ADD_RTN_U32_gfx9 $vgpr22, $vgpr0, 0, 0\n"
                       "    $vgpr23 = DS_ADD_RTN_U32_gfx9 $vgpr22, $vgpr0, 0, 0\n"
                       "    GLOBAL_STORE_DWORD_SADDR $vgpr21, $vgpr23, $sgpr8_sgpr9, 0, 0\n"
                       "    S_ENDPGM 0\n";

    cr_assert_eq(expect_same(code, 1, 256).buffer[0], 64 * 256);
}
