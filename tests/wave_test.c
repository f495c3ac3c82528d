/* What involves more than one lane or instruction: cross-lane moves, memory, matrices and control flow. */
#include "sim/exec/handlers.h"
#include "sim/exec/rows.h"
#include "tests/support.h"

static Execution ran(const char *cpu, const char *code)
{
    Execution execution = {cpu, TEXT("%s\nS_ENDPGM 0, implicit $vgpr6", code)};

    execute(&execution);
    cr_assert_null(execution.outcome.error, "%s", execution.outcome.error);
    return execution;
}

#define EXPECT_LANES(cpu, code, count, value) \
    do { \
        const Execution e = ran(cpu, code); \
        for (u32 lane = 0; lane < (count); lane++) \
            cr_assert_eq(e.result[lane], (u32)(value), "lane %u has %u, not %u, after\n%s", lane, (u32)e.result[lane], \
                         (u32)(value), code); \
    } while (0)

#define OFFSETS "$vgpr1 = V_LSHLREV_B32_e32 2, $vgpr10\n"

Test(wave, moves_between_lanes)
{
    EXPECT_LANES("gfx90a", "$vgpr6 = V_MOV_B32_dpp $vgpr6, $vgpr10, 27, 15, 15, 0", 64, lane ^ 3);
    EXPECT_LANES("gfx90a", "$vgpr6 = V_MOV_B32_e32 77\n$vgpr6 = V_MOV_B32_dpp $vgpr6, $vgpr10, 274, 15, 15, 0", 64,
                 lane % 16 < 2 ? 77 : lane - 2);
    EXPECT_LANES("gfx1100", "$vgpr6 = V_MOV_B32_dpp8 $vgpr6, $vgpr10, 342391, 0", 32, lane ^ 7);
    EXPECT_LANES("gfx90a", "$vgpr1 = V_MAD_U32_U24_e64 $vgpr10, 4, 20, 0\n$vgpr6 = DS_BPERMUTE_B32 $vgpr1, $vgpr10, 0",
                 64, (lane + 5) % 64);
    EXPECT_LANES("gfx1100+wavefrontsize64", "$vgpr6 = V_PERMLANE64_B32 $vgpr10", 64, lane ^ 32);
    EXPECT_LANES("gfx90a", "$sgpr0 = V_READLANE_B32 $vgpr10, 41\n$vgpr6 = V_WRITELANE_B32 $sgpr0, 3, $vgpr6", 64,
                 lane == 3 ? 41 : 0);
    EXPECT_LANES("gfx1100", "$vgpr6 = V_MBCNT_LO_U32_B32_e64 1431655765, 0", 32, (lane + 1) / 2);
    EXPECT_LANES(
        "gfx1100",
        "$m0 = S_MOV_B32 2\n$vgpr6 = V_MOVRELS_B32_e32 $vgpr8, implicit $m0, implicit $vgpr8_vgpr9_vgpr10_vgpr11", 32,
        lane);
}

Test(wave, memory)
{
    EXPECT_LANES("gfx90a", OFFSETS "$vgpr6 = GLOBAL_LOAD_DWORD_SADDR $sgpr8_sgpr9, $vgpr1, 40, 0", 64, lane + 10);
    EXPECT_LANES("gfx90a", "$vgpr1 = V_MOV_B32_e32 400\n$vgpr6 = GLOBAL_LOAD_DWORD_SADDR $sgpr8_sgpr9, $vgpr1, 8092, 0",
                 64, 75);
    EXPECT_LANES("gfx90a", OFFSETS "$vgpr6 = GLOBAL_LOAD_SBYTE_SADDR $sgpr8_sgpr9, $vgpr1, 400, 0", 64,
                 (i8)(lane + 100));
    EXPECT_LANES("gfx1100",
                 OFFSETS
                 "$vgpr6 = V_MOV_B32_e32 9\n$vgpr6 = GLOBAL_LOAD_SHORT_D16_HI_SADDR $sgpr8_sgpr9, $vgpr1, 0, 0, $vgpr6",
                 32, lane << 16 | 9);
    EXPECT_LANES("gfx90a", "$sgpr0_sgpr1 = S_LOAD_DWORDX2_IMM $sgpr8_sgpr9, 16, 0\n$vgpr6 = COPY $sgpr1", 64, 5);
    EXPECT_LANES("gfx90a",
                 "$sgpr10 = S_MOV_B32 40\n" OFFSETS
                 "$vgpr6 = BUFFER_LOAD_DWORD_OFFEN $vgpr1, $sgpr8_sgpr9_sgpr10_sgpr11, 0, 0, 0, 0",
                 64, lane < 10 ? lane : 0);
    EXPECT_LANES("gfx90a", "$vgpr6 = GLOBAL_ATOMIC_ADD_SADDR_RTN $vgpr0, $vgpr10, $sgpr8_sgpr9, 28, 1", 64,
                 7 + lane * (lane - 1) / 2);
    EXPECT_LANES("gfx90a",
                 OFFSETS "DS_WRITE_B32_gfx9 $vgpr1, $vgpr10, 0, 0\n$vgpr2_vgpr3 = COPY $src_shared_base\n$vgpr2 = "
                         "V_XOR_B32_e32 4, $vgpr1\n"
                         "$vgpr6 = FLAT_LOAD_DWORD $vgpr2_vgpr3, 0, 0",
                 64, lane ^ 1);
    EXPECT_LANES("gfx942",
                 "stack: [{ id: 0, size: 8, alignment: 4 }]\nbb.0:\nSI_SPILL_V32_SAVE $vgpr10, %stack.0, $sgpr32, 4\n"
                 "$vgpr6 = SCRATCH_LOAD_DWORD_SADDR %stack.0, 4, 0",
                 64, lane);
}

Test(wave, matrices)
{
    /* In each block of four lanes, row 0 of the outer product is the first lane's a times each lane's b. */
    EXPECT_LANES("gfx90a",
                 "$vgpr0 = V_CVT_F32_U32_e32 $vgpr10\n$agpr0_agpr1_agpr2_agpr3 = V_MFMA_F32_4X4X1F32_e64 $vgpr0, "
                 "$vgpr0, 1065353216, 0, 0, 0\n"
                 "$vgpr0 = V_ACCVGPR_READ_B32_e64 $agpr2\n$vgpr6 = V_CVT_U32_F32_e32 $vgpr0",
                 64, (lane / 4 * 4 + 2) * lane + 1);
    /* a[i][0] = i and b[0][j] = j, so the second register holds rows 2 and 3 of i * j. */
    EXPECT_LANES("gfx1100",
                 "$vgpr16 = V_AND_B32_e32 15, $vgpr10\n$vgpr24_vgpr25_vgpr26_vgpr27_vgpr28_vgpr29_vgpr30_vgpr31 = "
                 "V_WMMA_I32_16X16X16_IU8_threeaddr_w32 8, "
                 "$vgpr16_vgpr17_vgpr18_vgpr19, 8, $vgpr16_vgpr17_vgpr18_vgpr19, 8, 0, 0, 0, 0\n$vgpr6 = COPY $vgpr25",
                 32, (2 + lane / 16) * (lane % 16));
}

Test(wave, structured_control_flow)
{
    EXPECT_LANES("gfx90a",
                 "bb.0:\n%0:sreg_64 = V_CMP_LT_U32_e64 $vgpr10, 20\n%1:vgpr_32 = V_MOV_B32_e32 1\n%2:sreg_64 = SI_IF "
                 "%0, %bb.2\nS_BRANCH %bb.1\n"
                 "bb.1:\n%3:vgpr_32 = V_MOV_B32_e32 2\n"
                 "bb.2:\n%4:vgpr_32 = PHI %1, %bb.0, %3, %bb.1\nSI_END_CF %2\n$vgpr6 = COPY %4",
                 64, lane < 20 ? 2 : 1);
}

Test(wave, generic_loops_reconverge)
{
    EXPECT_LANES(
        "gfx1100",
        "bb.0:\n%n:_(s32) = COPY $vgpr10\n%zero:_(s32) = G_CONSTANT i32 0\n%one:_(s32) = G_CONSTANT i32 1\n"
        "bb.1:\n%i:_(s32) = G_PHI %zero, %bb.0, %next, %bb.1\n%sum:_(s32) = G_PHI %zero, %bb.0, %total, "
        "%bb.1\n%total:_(s32) = G_ADD %sum, %i\n"
        "%next:_(s32) = G_ADD %i, %one\n%more:_(s1) = G_ICMP intpred(ult), %i, %n\nG_BRCOND %more, %bb.1\nG_BR %bb.2\n"
        "bb.2:\n$vgpr6 = COPY %total",
        32, lane * (lane + 1) / 2);
}

Test(wave, a_generic_phi_of_masks_keeps_each_lanes_own_bit)
{
    EXPECT_LANES(
        "gfx1100",
        "bb.0:\n%n:_(s32) = COPY $vgpr10\n%odd:sreg_32(s1) = G_TRUNC %n\n%no:_(s1) = G_CONSTANT i1 false\n%yes:_(s1) = "
        "G_CONSTANT i1 true\n"
        "%m:sreg_32(s32) = SI_IF %odd, %bb.2\nG_BR %bb.1\nbb.1:\nG_BR %bb.2\n"
        "bb.2:\n%p:sreg_32(s1) = G_PHI %yes, %bb.0, %no, %bb.1\nSI_END_CF %m\n%r:_(s32) = G_ZEXT %p\n$vgpr6 = COPY %r",
        32, lane % 2 == 0);
}

Test(wave, a_barrier_holds_until_every_wave_has_stored)
{
    Execution e = {"gfx90a",
                   "$vgpr1 = V_MOV_B32_e32 1\nDS_ADD_U32_gfx9 $vgpr0, $vgpr1, 0, 0\nS_BARRIER\n$vgpr6 = "
                   "DS_READ_B32_gfx9 $vgpr0, 0, 0\nS_ENDPGM 0, implicit $vgpr6",
                   .items = 200};

    execute(&e);
    cr_expect_eq(e.result[0], 200);
    cr_expect_eq(e.outcome.instructions, 20);
}

Test(wave, faults_name_the_instruction_wave_and_lane)
{
    Execution outside = {"gfx90a", "$vgpr1 = V_LSHLREV_B32_e32 10, $vgpr10\n$vgpr6 = GLOBAL_LOAD_DWORD_SADDR "
                                   "$sgpr8_sgpr9, $vgpr1, 0, 0\nS_ENDPGM 0"};
    Execution endless = {"gfx90a", "bb.0:\nS_BRANCH %bb.0"}, image = {"gfx90a", "EXP_DONE 0\nS_ENDPGM 0"};

    execute(&outside);
    execute(&endless);
    execute(&image);
    EXPECT_CONTAINS(outside.outcome.error, "outside every buffer\n  $vgpr6 = GLOBAL_LOAD_DWORD_SADDR");
    EXPECT_CONTAINS(outside.outcome.error, "wave 0, lane 16");
    EXPECT_CONTAINS(endless.outcome.error, "step limit");
    cr_expect(image.outcome.is_unsupported && strstr(image.outcome.error, "EXP_DONE"));
}

static u32 interesting_word(Random *random)
{
    static const u32 special[] = {0,      1,          ~0U,        31,         32,
                                  64,     0x7f800000, 0xffc00001, 0x7fa00000, 0x80000000,
                                  0x7c00, 0xfe01,     0x7ff00000, 0x3f800000, 0x4f000000};
    return one_in(random, 2) ? PICK(random, special) : (u32)random_bits(random);
}

static void check_handler(Wave *wave, const RowHandlers *rows, LaneId id, Random *random)
{
    enum { FIRST = 4 * MAX_LANES };
    const Lane *function = lane_of(id);
    Step step = {
        .dst = {FIRST + 6 * MAX_LANES, FIRST + 7 * MAX_LANES}, .mask = SLOT_ALL, .k = 1, .lane_function = (u16)id};
    u32 *file = wave->file;

    for (u32 i = 0; i < 6; i++)
        step.src[i / 2][i % 2] =
            lane_type_bits(function->operands[i / 2]) > i % 2 * 32 ? FIRST + i * MAX_LANES : SLOT_ZERO;
    for (u32 slot = FIRST; slot < FIRST + 6 * MAX_LANES; slot++)
        file[slot] = interesting_word(random);
    rows->lanes[id](wave, &(BoundStep){step}.step);
    for (u32 lane = 0; lane < MAX_LANES; lane++) {
        u64 in[3];
        for (u32 i = 0; i < 3; i++)
            in[i] = file[step.src[i][0] + lane] | (u64)file[step.src[i][1] + lane] << 32;
        const u64 got = file[step.dst[0] + lane] |
                        (lane_type_bits(function->result) == 64 ? (u64)file[step.dst[1] + lane] << 32 : 0);
        cr_assert_eq(got, function->compute(in[0], in[1], in[2], step.k), "lane function %u at %s", id, rows->name);
    }
}

Test(wave, every_simd_level_gives_the_bits_of_the_scalar_function)
{
    const Program program = {.lanes = MAX_LANES, .slot_count = 12 * MAX_LANES};
    const Executable executable = {.program = &program};
    Wave *wave = wave_new(&executable);
    Random random = {1};

    for (u32 level = 0; row_handlers_at(level); level++)
        for (LaneId id = 0; id < LANE_COUNT; id++)
            for (u32 round = 0; round < 4 && row_handlers_at(level)->lanes[id] &&
                                row_handlers_at(level)->lanes[id] != run_lane_by_lane;
                 round++)
                check_handler(wave, row_handlers_at(level), id, &random);
    wave_free(wave);
}

Test(wave, simd_levels_and_shortcuts_do_not_change_a_launch)
{
    const char *code =
        "$vgpr12, $sgpr12_sgpr13 = V_ADD_CO_U32_e64 $sgpr0, $vgpr2, 0\n$vgpr13, $vcc = V_ADDC_U32_e64 0, $vgpr4, "
        "$sgpr12_sgpr13, 0\n"
        "V_CMP_LT_F32_e32 $sgpr2, $vgpr13\n$sgpr14_sgpr15 = S_AND_SAVEEXEC_B64 $vcc\n$vgpr12 = V_FMA_F32_e64 0, "
        "$sgpr4, 0, $vgpr12, 0, $vgpr13, 0, 0\n"
        "$vgpr1 = V_AND_B32_e32 $sgpr1, $vgpr0\n$vgpr13 = GLOBAL_LOAD_DWORD_SADDR $sgpr8_sgpr9, $vgpr1, 0, 0\n$exec = "
        "S_MOV_B64 -1\n" OFFSETS
        "GLOBAL_STORE_DWORD_SADDR $vgpr1, $vgpr12, $sgpr8_sgpr9, 0, 0\nS_ENDPGM 0, implicit $vgpr12_vgpr13";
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
