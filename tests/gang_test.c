/* Waves that run together must leave what they leave when each runs as far as it can. */
#include "sim/exec/journal.h"
#include "sim/exec/rows.h"
#include "sim/lower/program.h"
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

static Execution launch(const char *cpu, const char *code, u32 groups, u32 items, const RowHandlers *gang_level)
{
    const u32 grid[] = {groups, 1, 1}, block[] = {items, 1, 1};
    Execution execution = {cpu,
                           TEXT("%s%s", prologue, code),
                           .grid = grid,
                           .block = block,
                           .rows = gang_level,
                           .may_interleave = gang_level};

    for (u32 lane = 0; lane < MAX_LANES; lane++)
        execution.inputs[0][lane] = items;
    execute(&execution);
    execution.grid = execution.block = NULL;
    return execution;
}

static Execution expect_same_on(const char *cpu, const char *code, u32 groups, u32 items)
{
    const Execution alone = launch(cpu, code, groups, items, NULL);

    for (u32 level = 0; row_handlers_at(level); level++) {
        const Execution together = launch(cpu, code, groups, items, row_handlers_at(level));
        cr_assert_str_eq(together.outcome.error ?: "", alone.outcome.error ?: "");
        if (!alone.outcome.error) {
            cr_assert_eq(together.outcome.instructions, alone.outcome.instructions);
            cr_assert_arr_eq(together.buffer, alone.buffer, BUFFER_WORDS * sizeof(u32));
        }
    }
    return alone;
}

/* For both sizes of wave. Gives the outcome for 64 lanes. */
static Execution expect_same(const char *code, u32 groups, u32 items)
{
    expect_same_on("gfx1100", code, groups, items);
    return expect_same_on("gfx942", code, groups, items);
}

static bool keeps_nothing(const void *context, const Program *program, const Step *step)
{
    (void)context, (void)program, (void)step;
    return false;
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
    static const u32 sizes[] = {32, 64, 100, 256, 320};

    for (u32 i = 0; i < COUNT(sizes); i++)
        cr_assert_eq(expect_same(code, 11, sizes[i]).buffer[1], 3);
}

Test(gang, those_who_leave_a_loop_wait_for_the_rest_wherever_its_exit_stands)
{
    Program *program =
        lower_alone(function_of("gfx90a", "bb.0:\nS_BRANCH %bb.2\n"
                                          "bb.1:\nS_ENDPGM 0\n"
                                          "bb.2:\nS_CBRANCH_SCC1 %bb.2, implicit undef $scc\nS_BRANCH %bb.1"));
    Executable *executable =
        bind_program(program, (BindOptions){keeps_nothing, .is_launch = true, .is_for_gangs = true});
    const Label first = program->functions.at->first_block;

    cr_expect_lt(step_rank(executable, executable->targets[first + 2].step),
                 step_rank(executable, executable->targets[first + 1].step));
    executable_free(executable);
    program_free(program);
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

Test(gang, workgroups_update_a_buffer_in_place_whether_or_not_they_overlap)
{
    const char *code = "    $vgpr21 = V_AND_B32_e32 %u, $vgpr21\n"
                       "    $vgpr22 = GLOBAL_LOAD_DWORD_SADDR $sgpr8_sgpr9, $vgpr21, 0, 0\n"
                       "    $vgpr22 = V_MAD_U32_U24_e64 $vgpr22, 3, $sgpr20, 0\n"
                       "    GLOBAL_STORE_DWORD_SADDR $vgpr21, $vgpr22, $sgpr8_sgpr9, 0, 0\n"
                       "    $vgpr23 = GLOBAL_LOAD_DWORD_SADDR $sgpr8_sgpr9, $vgpr21, 0, 0\n"
                       "    $vgpr23 = V_ADD_U32_e32 1, $vgpr23\n"
                       "    GLOBAL_STORE_DWORD_SADDR $vgpr21, $vgpr23, $sgpr8_sgpr9, 0, 0\n"
                       "    S_ENDPGM 0\n";

    cr_assert_eq(expect_same(TEXT(code, 0xffff), 40, 64).buffer[700], 700 * 3 + 10 + 1);
    cr_assert_eq(expect_same(TEXT(code, 0x2ff), 4, 64).buffer[130], (130 * 3 + 2 + 1) * 3 + 3 + 1);
    expect_same(TEXT(code, 0x1eff), 40, 64);
}

Test(gang, members_keep_their_own_lanes_and_scratch)
{
    const char *code = "    $vgpr22 = V_MUL_LO_U32_e64 20, $vgpr20\n"
                       "    $vgpr23 = DS_BPERMUTE_B32 $vgpr22, $vgpr20, 0\n"
                       "    $vgpr24 = DS_PERMUTE_B32 $vgpr22, $vgpr23, 0\n"
                       "    $sgpr22 = V_READLANE_B32 $vgpr23, $sgpr20\n"
                       "    $vgpr22 = V_AND_B32_e32 12, $vgpr21\n"
                       "    SCRATCH_STORE_DWORDX4_ST $vgpr20_vgpr21_vgpr22_vgpr23, 0, 0\n"
                       "    SCRATCH_STORE_DWORD_ST $vgpr24, 2, 0\n"
                       "    $vgpr25 = SCRATCH_LOAD_DWORD $vgpr22, 0, 0\n"
                       "    $vgpr26 = V_CVT_F32_U32_e32 $vgpr20\n"
                       "    $vgpr26 = V_CUBEMA_F32_e64 0, $vgpr26, 0, $vgpr26, 0, $vgpr26, 0, 0\n"
                       "    $vgpr25 = V_ADD3_U32_e64 $vgpr25, $sgpr22, $vgpr26\n"
                       "    GLOBAL_STORE_DWORD_SADDR $vgpr21, $vgpr25, $sgpr8_sgpr9, 0, 0\n"
                       "    S_ENDPGM 0\n"
                       "frameInfo:\n"
                       "  stackSize: 16\n";

    cr_assert_null(expect_same(code, 13, 64).outcome.error);
    cr_assert_null(expect_same(code, 3, 700).outcome.error);
}

Test(gang, members_load_scalars_from_their_own_places)
{
    const char *code = "    $sgpr22 = S_LOAD_DWORD_IMM $sgpr8_sgpr9, 16000, 0\n"
                       "    $sgpr23 = S_LOAD_DWORD_SGPR_IMM $sgpr8_sgpr9, $sgpr21, 8192, 0\n"
                       "    $vgpr22 = V_ADD3_U32_e64 $sgpr22, $sgpr23, 0\n"
                       "    GLOBAL_STORE_DWORD_SADDR $vgpr21, $vgpr22, $sgpr8_sgpr9, 0, 0\n"
                       "    S_ENDPGM 0\n";

    cr_assert_eq(expect_same(code, 3, 256).buffer[700], 4000 + 2048 + 640 / 4);
    expect_same(code, 20, 64);
}

Test(gang, only_a_member_that_never_ends_reaches_the_step_limit)
{
    const char *code = "  bb.1:\n"
                       "    S_CMP_EQ_U32 $sgpr21, 320, implicit-def $scc\n"
                       "    S_CBRANCH_SCC1 %bb.1, implicit $scc\n"
                       "  bb.2:\n"
                       "    S_ENDPGM 0\n";

    cr_assert(strstr(expect_same(code, 2, 256).outcome.error ?: "", "workgroup 1, wave 1"));
    cr_assert_null(expect_same(code, 1, 256).outcome.error);
}

Test(gang, members_return_to_their_own_callers_with_their_own_registers)
{
    const char *code = "    $vgpr40 = V_MOV_B32_e32 $vgpr20\n"
                       "    S_BITCMP1_B32 $sgpr21, 6, implicit-def $scc\n"
                       "    S_CBRANCH_SCC1 %bb.2, implicit $scc\n"
                       "  bb.1:\n"
                       "    $sgpr30_sgpr31 = SI_CALL undef $sgpr4_sgpr5, @g, csr_amdgpu\n"
                       "    $vgpr40 = V_ADD_U32_e32 1000, $vgpr40\n"
                       "  bb.2:\n"
                       "    $sgpr30_sgpr31 = SI_CALL undef $sgpr4_sgpr5, @g, csr_amdgpu\n"
                       "    $vgpr21 = V_LSHLREV_B32_e32 2, $vgpr20\n"
                       "    GLOBAL_STORE_DWORD_SADDR $vgpr21, $vgpr40, $sgpr8_sgpr9, 0, 0\n"
                       "    S_ENDPGM 0\n"
                       "...\n---\nname: g\nbody: |\n  bb.0:\n"
                       "    $vgpr40 = V_MOV_B32_e32 7\n"
                       "    SI_RETURN\n";
    const Execution together = expect_same(code, 3, 256);

    cr_assert_null(together.outcome.error, "%s", together.outcome.error);
    cr_assert_eq(together.buffer[10], 1010);
    cr_assert_eq(together.buffer[70], 70);
}

Test(gang, more_stores_than_a_journal_holds)
{
    _Static_assert(700 * GANG_CHUNKS > JOURNAL_ROOM, "the loop must be longer");
    const char *code = "    $sgpr22 = S_MOV_B32 700\n"
                       "  bb.1:\n"
                       "    $vgpr20 = V_ADD_U32_e32 1, $vgpr20\n"
                       "    GLOBAL_STORE_DWORD_SADDR $vgpr21, $vgpr20, $sgpr8_sgpr9, 0, 0\n"
                       "    $sgpr22 = S_SUB_U32 $sgpr22, 1, implicit-def $scc\n"
                       "    S_CBRANCH_SCC0 %bb.1, implicit $scc\n"
                       "  bb.2:\n"
                       "    S_ENDPGM 0\n";

    cr_assert_eq(expect_same(code, 17, 64).buffer[400], 1101);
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

    cr_assert_null(launch("gfx942", code, 1, 256, row_handlers_best()).outcome.error);
}

Test(gang, and_may_part_and_meet_while_they_wait)
{
    const char *code = "    $vgpr22 = V_MOV_B32_e32 0\n"
                       "    S_CMP_EQ_U32 $sgpr21, 0, implicit-def $scc\n"
                       "    S_CBRANCH_SCC1 %bb.4, implicit $scc\n"
                       "  bb.1:\n"
                       "    S_BITCMP1_B32 $sgpr21, 6, implicit-def $scc\n"
                       "    S_CBRANCH_SCC1 %bb.3, implicit $scc\n"
                       "  bb.2:\n"
                       "    $vgpr20 = V_ADD_U32_e32 1, $vgpr20\n"
                       "  bb.3:\n"
                       "    $vgpr23 = DS_READ_B32_gfx9 $vgpr22, 0, 0\n"
                       "    V_CMP_EQ_U32_e32 0, $vgpr23\n"
                       "    S_CBRANCH_VCCNZ %bb.1, implicit $vcc\n"
                       "  bb.4:\n"
                       "    DS_WRITE_B32_gfx9 $vgpr22, $vgpr0, 0, 0\n"
                       "    S_ENDPGM 0\n";

    cr_assert_null(launch("gfx942", code, 1, 256, row_handlers_best()).outcome.error);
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

Test(gang, stores_to_the_fields_of_structures_land_in_the_order_of_the_workgroups)
{
    const char *code = "    $vgpr22 = V_AND_B32_e32 %u, $vgpr20\n"
                       "    $vgpr22 = V_MUL_LO_U32_e64 %u, $vgpr22\n"
                       "    GLOBAL_STORE_DWORDX2_SADDR $vgpr22, $vgpr20_vgpr21, $sgpr8_sgpr9, 0, 0\n"
                       "    GLOBAL_STORE_SHORT_SADDR $vgpr22, $vgpr19, $sgpr8_sgpr9, 8, 0\n"
                       "    GLOBAL_STORE_DWORD_SADDR $vgpr22, $vgpr21, $sgpr8_sgpr9, 768, 0\n"
                       "    S_ENDPGM 0\n";

    cr_assert_eq(expect_same(TEXT(code, 0xffff, 12), 17, 64).buffer[700 * 3], 700);
    cr_assert_eq(expect_same(TEXT(code, 0x7f, 12), 17, 64).buffer[5 * 3], 16 * 64 + 5);
    cr_assert_not_null(expect_same(TEXT(code, 0xffff, BUFFER_WORDS / 256), 17, 64).outcome.error);
}

/* The buffer has room for 64 workgroups of 256 bytes. A mask on the address makes them overlap. */
Test(gang, large_workgroups_share_a_gang_and_keep_their_order)
{
    const char *in_place = "    $vgpr21 = V_AND_B32_e32 %u, $vgpr20\n"
                           "    $vgpr22 = GLOBAL_LOAD_UBYTE_SADDR $sgpr8_sgpr9, $vgpr21, 0, 0\n"
                           "    $vgpr22 = V_MAD_U32_U24_e64 $vgpr22, 3, $sgpr20, 0\n"
                           "    GLOBAL_STORE_BYTE_SADDR $vgpr21, $vgpr22, $sgpr8_sgpr9, %u, 0\n"
                           "    S_ENDPGM 0\n";
    const char *twice = "    $vgpr21 = V_AND_B32_e32 %u, $vgpr20\n"
                        "    $vgpr22 = V_MOV_B32_e32 $sgpr20\n"
                        "    GLOBAL_STORE_BYTE_SADDR $vgpr21, $vgpr22, $sgpr8_sgpr9, 0, 0\n"
                        "    GLOBAL_STORE_BYTE_SADDR $vgpr21, $vgpr19, $sgpr8_sgpr9, %u, 0\n"
                        "    S_ENDPGM 0\n";
    static const u32 cases[][2] = {{0x3fff, 0}, {0x1fff, 0}, {0x1fff, 256}, {0x1ff, 512}, {0xff, 0}, {0x3fff, 256}};

    for (u32 i = 0; i < COUNT(cases); i++) {
        expect_same(TEXT(in_place, cases[i][0], cases[i][1]), 64, 256);
        expect_same(TEXT(twice, cases[i][0], cases[i][1]), 64, 256);
    }
    cr_assert_eq(expect_same(TEXT(twice, 0x1fff, 256), 64, 256).buffer[5 * 64], 37 * 0x01010101);
}

Test(gang, a_line_that_only_some_workgroups_take_waits_for_their_turns)
{
    const char *code = "    $sgpr22 = S_AND_B32 $sgpr20, 7, implicit-def $scc\n"
                       "    S_CMP_%s_U32 $sgpr22, 4, implicit-def $scc\n"
                       "    S_CBRANCH_SCC1 %%bb.2, implicit $scc\n"
                       "  bb.1:\n"
                       "    GLOBAL_STORE_DWORD_SADDR $vgpr21, $vgpr19, $sgpr8_sgpr9, 512, 0\n"
                       "  bb.2:\n"
                       "    GLOBAL_STORE_DWORD_SADDR $vgpr21, $vgpr20, $sgpr8_sgpr9, 0, 0\n"
                       "    S_ENDPGM 0\n";

    cr_assert_eq(expect_same(TEXT(code, "GE"), 40, 64).buffer[1200], 1200);
    cr_assert_eq(expect_same(TEXT(code, "LT"), 40, 64).buffer[1200], 1200);
}

Test(gang, each_member_has_the_ids_of_its_workgroup)
{
    const char *body = "name: f\n"
                       "machineFunctionInfo:\n"
                       "  isEntryFunction: true\n"
                       "  argumentInfo:\n"
                       "    workGroupIDX: { reg: '$sgpr20' }\n"
                       "    workGroupIDY: { reg: '$sgpr21' }\n"
                       "    workGroupIDZ: { reg: '$sgpr22' }\n"
                       "body: |\n"
                       "  bb.0:\n"
                       "    $vgpr20 = V_MAD_U32_U24_e64 $sgpr22, 3, 0, 0\n"
                       "    $vgpr20 = V_ADD_U32_e32 $sgpr21, $vgpr20\n"
                       "    $vgpr20 = V_MAD_U32_U24_e64 $vgpr20, 21, $sgpr20, 0\n"
                       "    $vgpr21 = V_LSHLREV_B32_e32 2, $vgpr20\n"
                       "    $vgpr20 = V_SUB_U32_e32 0, $vgpr20\n"
                       "    GLOBAL_STORE_DWORD_SADDR $vgpr21, $vgpr20, $sgpr8_sgpr9, 0, 0\n"
                       "    S_ENDPGM 0\n";
    Execution execution = {"gfx942", body, .grid = (const u32[]){21, 3, 2}, .may_interleave = true};

    execute(&execution);
    for (u32 group = 0; group < 21 * 3 * 2; group++)
        cr_assert_eq(execution.buffer[group], -group);
}
