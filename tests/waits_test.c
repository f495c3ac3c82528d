/* The rules of waits, one by one. Each exemption stands beside a twin that still needs its wait. */
#include "sim/hazards/waits.h"
#include "tests/operations/spelling.h"
#include "tests/support.h"

#include <stdlib.h>
#include <sys/stat.h>

#define LOAD(to) "v[" #to "] = GLOBAL_LOAD_DWORD v[8:9], 0, 0\n"
#define FLAT(to) "v[" #to "] = FLAT_LOAD_DWORD v[8:9], 0, 0"
#define READ(to) "v[" #to "] = DS_READ_B32_gfx9 v[8], 0, 0"
#define SCALAR(to) "s[" #to "] = S_LOAD_DWORD_IMM s[8:9], 0, 0\n"
#define STORE "GLOBAL_STORE_DWORD v[8:9], v[10], 0, 0\n"
#define TO_LDS "GLOBAL_LOAD_LDS_DWORD v[8:9], 0, 0, implicit $m0"
#define USE(from) "v[7] = V_MOV_B32_e32 v[" #from "]\n"
#define SCALAR_USE(from) "s[7] = S_MOV_B32 s[" #from "]\n"
#define CALL "s[30:31] = SI_CALL s[4:5], 0, csr_amdgpu, implicit v[0]\n"
#define RETURN "S_SETPC_B64_return undef s[30:31]\n"
/* Before gfx11, for counts below 16. */
#define VM_0 "S_WAITCNT 16240\n"
#define VM_1 "S_WAITCNT 16241\n"
#define LGKM_0 "S_WAITCNT 49279\n"
#define LGKM_1 "S_WAITCNT 49535\n"
#define ALL "S_WAITCNT 0\n"

typedef struct {
    const char *cpu, *code;
    const char *wanted; /* part of the only finding; NULL for none */
} Row;

static Function *function_with(const char *cpu, const char *code)
{
    return function_of(cpu, with_mir_registers(code, 64));
}

static void expect_row(Row row)
{
    const Findings found = survey_waits(test_arena(), function_with(row.cpu, row.code)).missing;

    cr_expect_eq(found.count, row.wanted != NULL, "%u findings on %s in:\n%s", found.count, row.cpu, row.code);
    if (found.count && row.wanted)
        cr_expect(strstr(found.at[0].message, row.wanted), "'%s' for:\n%s", found.at[0].message, row.code);
}

#define EXPECT_ROWS(...) \
    const Row rows[] = {__VA_ARGS__}; \
    for (u32 i = 0; i < COUNT(rows); i++) \
    expect_row(rows[i])

Test(waits, count_the_younger_operations_of_one_kind)
{
    EXPECT_ROWS({"gfx942", LOAD(0) USE(0),
                 "reads $vgpr0 while GLOBAL_LOAD_DWORD at line 5 may be in flight; a wait for vmcnt(0)"},
                {"gfx942", LOAD(0) LOAD(1) VM_1 USE(0)}, {"gfx942", LOAD(0) LOAD(1) VM_1 USE(1), "vmcnt(0)"},
                {"gfx942", LOAD(0) LOAD(1) LGKM_0 USE(0), "vmcnt(1)"}, {"gfx942", LOAD(0) STORE VM_1 USE(0)},
                {"gfx1030", LOAD(0) STORE VM_1 USE(0), "vmcnt(0)"},
                {"gfx1100", LOAD(0) LOAD(1) "S_WAITCNT 2039\n" USE(0)},
                {"gfx1100", LOAD(0) LOAD(1) "S_WAITCNT 3063\n" USE(0), "vmcnt(1)"},
                {"gfx1100", LOAD(0) "S_WAITCNT_VMCNT undef $sgpr_null, 0\n" USE(0)},
                {"gfx1100", LOAD(0) "S_WAITCNT_VSCNT undef $sgpr_null, 0\n" USE(0), "vmcnt(0)"},
                {"gfx1100", LOAD(0) "S_WAIT_IDLE\n" USE(0)},
                {"gfx942", "v[0] = GLOBAL_ATOMIC_ADD_RTN v[8:9], v[10], 0, 1\n" USE(0), "vmcnt(0)"},
                {"gfx942", "v[0] = DS_BPERMUTE_B32 v[8], v[9], 0\n" USE(0), "lgkmcnt(0)"},
                {"gfx942", "a[0:1] = GLOBAL_LOAD_DWORDX2 v[8:9], 0, 0\nv[0] = V_ACCVGPR_READ_B32_e64 a[1]", "$agpr1"},
                {"gfx942", LOAD(0) SCALAR(0) "v[7] = V_ADD_U32_e32 s[0], v[0]", "vmcnt(0) lgkmcnt(0)"});
}

Test(waits, trust_no_order_between_kinds_or_among_scalar_loads)
{
    EXPECT_ROWS({"gfx942", READ(0) "\n" READ(1) "\n" LGKM_1 USE(0)},
                {"gfx942", READ(0) "\n" READ(1) "\n" SCALAR(0) LGKM_1 USE(0)},
                {"gfx942", READ(0) "\n" SCALAR(0) LGKM_1 USE(0), "lgkmcnt(0)"},
                {"gfx90a", READ(0) "\nv[1] = DS_READ_B32_gfx9 v[8], 0, 1\n" LGKM_1 USE(0), "lgkmcnt(0)"},
                {"gfx942", SCALAR(0) SCALAR(1) LGKM_1 SCALAR_USE(0), "lgkmcnt(0)"},
                {"gfx942", SCALAR(0) SCALAR(1) LGKM_0 SCALAR_USE(0)});
}

Test(waits, take_a_count_of_all_ones_for_no_wait)
{
    const char *reads = TEXT(READ(0) "\n%s", repeated(READ(1) "\n", 20)),
               *loads = TEXT(LOAD(0) "%s", repeated(LOAD(1), 70));

    EXPECT_ROWS({"gfx942", TEXT("%s" VM_0 USE(0), reads), "lgkmcnt(14)"},
                {"gfx1030", TEXT("%s" VM_0 USE(0), reads), "lgkmcnt(20)"},
                {"gfx942", TEXT("%s" LGKM_0 USE(0), loads), "vmcnt(62)"},
                {"gfx942", TEXT("%sS_WAITCNT 49278\n" USE(0), loads)},
                {"gfx803", TEXT("%sS_WAITCNT 127\n" USE(0), loads), "vmcnt(14)"});
}

Test(waits, need_both_counters_for_a_flat_load_that_may_reach_lds)
{
    EXPECT_ROWS({"gfx942", FLAT(0) "\n" VM_0 USE(0), "lgkmcnt(0)"}, {"gfx942", FLAT(0) "\n" LGKM_0 USE(0), "vmcnt(0)"},
                {"gfx942", FLAT(0) " :: (load (s32), addrspace 1)\n" VM_0 USE(0)},
                {"gfx942+tgsplit", FLAT(0) "\n" VM_0 USE(0)},
                {"gfx942", FLAT(0) "\n" FLAT(1) "\n" VM_1 LGKM_1 USE(0), "vmcnt(0) lgkmcnt(0)"},
                {"gfx1030", FLAT(0) "\n" FLAT(1) "\n" VM_1 LGKM_1 USE(0)});
}

Test(waits, let_a_load_overwrite_only_one_of_its_kind)
{
    EXPECT_ROWS({"gfx942", LOAD(0) LOAD(0) VM_0 USE(0)}, {"gfx942", LOAD(0) LOAD(0) VM_1 USE(0), "line 6"},
                {"gfx942", LOAD(0) READ(0), "overwrites $vgpr0"}, {"gfx942", READ(0) "\n" READ(0)},
                {"gfx942", READ(0) "\n" LOAD(0), "lgkmcnt(0)"}, {"gfx942", SCALAR(0) SCALAR(0), "lgkmcnt(0)"},
                {"gfx942", LOAD(7) USE(1), "overwrites $vgpr7"}, {"gfx942", LOAD(8) LOAD(8), "reads $vgpr8_vgpr9"},
                {"gfx942", FLAT(0) "\n" LGKM_0 LOAD(0)}, {"gfx942", FLAT(0) "\n" LOAD(0), "lgkmcnt(0)"},
                {"gfx1030", LOAD(0) FLAT(0), "vmcnt(0)"});
}

Test(waits, take_a_half_for_its_whole_register)
{
#define HIGH "$vgpr0_hi16 = GLOBAL_LOAD_SHORT_D16_t16 v[8:9], 0, 0\n"
#define LOW "v[0] = GLOBAL_LOAD_SHORT_D16 v[8:9], 0, 0, v[0]\n"
    EXPECT_ROWS({"gfx1100", HIGH "$vgpr0_lo16 = V_MOV_B16_t16_e64 0, 1, 0", "overwrites $vgpr0_lo16"},
                {"gfx1100", HIGH "$vgpr1_lo16 = V_MOV_B16_t16_e64 0, 1, 0"},
                {"gfx900", LOW "v[0] = GLOBAL_LOAD_SHORT_D16_HI v[8:9], 0, 0, v[0]"},
                {"gfx900", LOW "v[0] = DS_READ_U16_D16_HI v[8], 0, 0, v[0]", "vmcnt(0)"},
                {"gfx900", LOAD(0) "v[0] = BUFFER_ATOMIC_ADD_OFFSET_RTN v[0], s[0:3], 0, 0, 1", "reads $vgpr0"});
}

Test(waits, tell_real_uses_from_notes_for_the_allocator)
{
    EXPECT_ROWS(
        {"gfx942", LOAD(1) "v[7] = V_MOV_B32_e32 v[0], implicit v[0:1]"},
        {"gfx1030", LOAD(1) "v[7] = V_MOVRELS_B32_e32 v[0], implicit $m0, implicit v[0:1]", "vmcnt(0)"},
        {"gfx942", LOAD(0) "KILL v[0]\nv[0] = IMPLICIT_DEF\nv[7] = V_MOV_B32_e32 undef v[0]"},
        {"gfx942", LOAD(0) "KILL v[0]\nv[0] = IMPLICIT_DEF\n" USE(0), "vmcnt(0)"},
        {"gfx942", LOAD(0) "S_ENDPGM 0, implicit v[0]"},
        {"gfx942", "$vcc_hi = S_LOAD_DWORD_IMM s[8:9], 0, 0\nv[7] = V_CNDMASK_B32_e32 0, v[0], implicit $vcc", "$vcc"},
        {"gfx1100", "$vcc_hi = S_LOAD_DWORD_IMM s[8:9], 0, 0\nv[7] = V_CNDMASK_B32_e32 0, v[0], implicit $vcc"});
}

Test(waits, give_what_they_cannot_read_the_benefit_of_the_doubt)
{
    EXPECT_ROWS({"gfx942", LOAD(0) "INLINEASM &\"s_waitcnt vmcnt(0)\", 1\n" USE(0)},
                {"gfx942", LOAD(0) "INLINEASM &\"s_nop 0\", 1\n" USE(0), "vmcnt(0)"},
                {"gfx90a", LOAD(0) "v[1] = IMAGE_LOAD_V1_V1 v[8]\n" VM_1 USE(0)},
                {"gfx90a", LOAD(0) "v[1] = IMAGE_LOAD_V1_V1 v[8]\n" USE(0), "vmcnt(1)"},
                {"gfx90a", LOAD(0) "v[0] = IMAGE_LOAD_V1_V1 v[8]"},
                {"gfx90a", LOAD(8) "v[0] = IMAGE_LOAD_V1_V1 v[8]", "reads $vgpr8"});
}

Test(waits, hold_lds_back_until_a_load_into_it_has_landed)
{
    EXPECT_ROWS({"gfx942", TO_LDS "\n" READ(0), "accesses LDS"},
                {"gfx942", TO_LDS "\nDS_WRITE_B32_gfx9 v[8], v[9], 0, 0", "vmcnt(0)"},
                {"gfx942", TO_LDS "\n" FLAT(0), "vmcnt(0)"},
                {"gfx942", TO_LDS "\n" LOAD(0) TO_LDS "\nv[1] = DS_BPERMUTE_B32 v[8], v[9], 0"},
                {"gfx942", TO_LDS "\n" LOAD(1) VM_1 READ(0)},
                {"gfx1030", TO_LDS "\nS_WAITCNT_VSCNT undef $sgpr_null, 0\n" READ(0), "vmcnt(0)"});
}

Test(waits, let_lds_be_used_where_no_load_into_it_can_land)
{
#define FILLS_256_TO_511 "$m0 = S_MOV_B32 256\n" TO_LDS "\n"
#define LANE_TIMES_4 "v[8] = V_AND_B32_e32 63, v[6]\nv[8] = V_LSHLREV_B32_e32 2, v[8]\n"
#define READ_AT(offset) "v[0] = DS_READ_B32_gfx9 v[8], " #offset ", 0\n"
    EXPECT_ROWS(
        {"gfx942", FILLS_256_TO_511 LANE_TIMES_4 READ_AT(0) READ_AT(512)},
        {"gfx942", FILLS_256_TO_511 LANE_TIMES_4 READ_AT(1), "accesses LDS"},
        {"gfx942", FILLS_256_TO_511 LANE_TIMES_4 READ_AT(511), "accesses LDS"},
        {"gfx942", FILLS_256_TO_511 LANE_TIMES_4 "v[0:1] = DS_READ2ST64_B32_gfx9 v[8], 0, 1, 0", "accesses LDS"},
        {"gfx942", FILLS_256_TO_511 "v[8] = V_LSHLREV_B32_e32 2, v[6]\n" READ_AT(512), "accesses LDS"},
        {"gfx942", FILLS_256_TO_511 LANE_TIMES_4 "v[8] = V_ADD_U32_e32 -4, v[8]\n" READ_AT(512), "accesses LDS"},
        {"gfx950", "$m0 = S_MOV_B32 256\nGLOBAL_LOAD_LDS_DWORDX4 v[8:9], 0, 0\n" LANE_TIMES_4 READ_AT(512),
         "accesses LDS"},
        {"gfx942", "bb.0:\n" LANE_TIMES_4 "bb.1:\n" FILLS_256_TO_511 READ_AT(0) "S_CBRANCH_SCC0 %bb.1"},
        {"gfx942",
         "bb.0:\n" LANE_TIMES_4
         "bb.1:\n" FILLS_256_TO_511 READ_AT(0) "v[8] = V_ADD_U32_e32 4, v[8]\nS_CBRANCH_SCC0 %bb.1",
         "accesses LDS"});
}

Test(waits, follow_the_calling_convention)
{
    EXPECT_ROWS({"gfx942", ALL USE(0) RETURN}, {"gfx942", VM_0 USE(0) ALL RETURN, "what the caller loaded"},
                {"gfx942", LGKM_0 SCALAR_USE(0) ALL RETURN},
                {"gfx942", LGKM_0 SCALAR_USE(0) RETURN, "returns while what the caller"},
                {"gfx942", USE(0) "S_ENDPGM 0"}, {"gfx942", ALL LOAD(0) RETURN, "returns while GLOBAL_LOAD_DWORD"},
                {"gfx942", ALL STORE RETURN, "vmcnt(0)"}, {"gfx1100", ALL STORE RETURN},
                {"gfx942", LOAD(0) CALL USE(0)}, {"gfx942", SCALAR(4) CALL, "reads $sgpr4_sgpr5"},
                {"gfx942", SCALAR(30) CALL, "overwrites $sgpr30_sgpr31"});
}

Test(waits, hold_on_every_path)
{
    EXPECT_ROWS({"gfx942", "bb.0:\n" LOAD(0) "S_CBRANCH_SCC0 %bb.2\nbb.1:\n" VM_0 "bb.2:\n" USE(0), "vmcnt(0)"},
                {"gfx942", "bb.0:\n" LOAD(0) "S_CBRANCH_SCC0 %bb.2\nbb.1:\n" LOAD(1) "bb.2:\n" VM_1 USE(0), "vmcnt(0)"},
                {"gfx942", "bb.0:\n" LOAD(0) LOAD(2) "S_CBRANCH_SCC0 %bb.2\nbb.1:\n" LOAD(1) "bb.2:\n" VM_1 USE(0)},
                {"gfx942", "bb.0:\nbb.1:\n" USE(0) LOAD(0) "S_CBRANCH_SCC0 %bb.1", "vmcnt(0)"},
                {"gfx942", "bb.0:\nS_ENDPGM 0\nbb.1:\n" LOAD(0) USE(0)});
}

/* Each block but the first is entered from the one after it, and 200 results stay in flight throughout. */
Test(waits, take_linear_time_over_many_blocks, .timeout = 30)
{
    enum { BLOCKS = 20000, RESULTS = 200, FIRST_RESULT = 20 };
    char *buffer;
    size_t size;
    FILE *out = open_memstream(&buffer, &size);

    fputs("bb.0:\n", out);
    for (u32 i = 0; i < RESULTS; i++)
        fprintf(out, "v[%u] = GLOBAL_LOAD_DWORD v[8:9], 0, 0\n", FIRST_RESULT + i);
    fprintf(out, "S_BRANCH %%bb.%u\nbb.1:\n" USE(219) "S_ENDPGM 0\n", BLOCKS);
    for (u32 i = 2; i <= BLOCKS; i++)
        fprintf(out, "bb.%u:\n" USE(0) "S_CBRANCH_SCC0 %%bb.%u\nS_BRANCH %%bb.%u\n", i, BLOCKS, i - 1);
    fclose(out);
    expect_row((Row){"gfx942", buffer, "reads $vgpr219"});
    free(buffer);
}

static const char *strong_waits(const char *code)
{
    const Function *function = function_with("gfx942", TEXT("%sS_ENDPGM 0", code));
    const StrongWaits found = find_strong_waits(test_arena(), function);
    const char *text = "";

    EACH(wait, found)
        text =
            TEXT("%s%u:%s(%u) ", text, wait->inst->line, counter_name(wait->counter, function->target), wait->enough);
    return text;
}

Test(waits, are_too_strong_only_where_they_order_nothing)
{
    static const char *const rows[][2] = {
        {LOAD(0) LOAD(1) VM_0 USE(0) VM_0 USE(1), "7:vmcnt(1) "},
        {LOAD(0) LOAD(1) VM_0 USE(0) USE(1), ""},
        {LOAD(0) LOAD(1) VM_0 USE(0) LOAD(2) LOAD(3) "S_WAITCNT 16243\n" USE(1), ""},
        {LOAD(0) SCALAR(0) ALL SCALAR_USE(0) VM_0 USE(0), "7:vmcnt(255) "},
        {LOAD(0) STORE VM_0 USE(0), "7:vmcnt(1) "},
        {LOAD(0) STORE VM_0 USE(0) "S_BARRIER\n", ""},
        {LOAD(0) STORE VM_0 USE(0) "GLOBAL_ATOMIC_ADD v[8:9], v[10], 0, 0\n", ""},
        {"v[0] = GLOBAL_LOAD_DWORD v[8:9], 0, 1 :: (load acquire (s32), addrspace 1)\n" VM_0 LOAD(1), ""},
        {"bb.0:\n" LOAD(0) LOAD(1) VM_0 USE(0) "bb.1:\n" USE(1), ""},
    };

    for (u32 i = 0; i < COUNT(rows); i++)
        cr_expect_str_eq(strong_waits(rows[i][0]), rows[i][1], "'%s' for:\n%s", strong_waits(rows[i][0]), rows[i][0]);
}

/* An llc whose passes are early, si-insert-waitcnts, middle, late and last. `waitless` matches the flags with which
 * it prints no wait. */
static Ran run_with_stand_in(const char *waitless, const char *stop)
{
    const char *code =
        document_of(with_mir_registers(LOAD(0) "v[0] = V_NOT_B32_e32 v[0]\nS_ENDPGM 0, implicit v[0]", 64));

    write_file(scratch("in.mir"), code);
    write_file(scratch("llc"), TEXT("#!/bin/sh\ncase \"$*\" in\n--version) echo 'LLVM version 99';;\n"
                                    "*-print-after-all*) for p in early si-insert-waitcnts middle late last; do\n"
                                    "  echo \"# *** IR Dump After A Pass ($p) ***:\"; case \"$*\" in *-stop-after=$p*) "
                                    "break;; esac; done >&2;;\n"
                                    "%s) cat;;\n*) sed '/V_NOT/i\\    S_WAITCNT 0';;\nesac\n",
                                    waitless));
    chmod(scratch("llc"), 0700);
    return MIRSIM("llc", "--no-db", "--llc", scratch("llc"), scratch("in.mir"), "--", "-mcpu=gfx942", stop);
}

Test(waits, are_blamed_on_the_pass_that_owed_them_or_a_later_one_that_broke_them)
{
    EXPECT_CONTAINS(run_with_stand_in("*", "-stop-after=last").output, "illegal after si-insert-waitcnts");
    EXPECT_CONTAINS(run_with_stand_in("*=early*|*=la*", "-stop-after=last").output, "illegal after late");
    EXPECT_CONTAINS(run_with_stand_in("*=early*", "-stop-after=last").output, "1 match");
    EXPECT_CONTAINS(run_with_stand_in("*", "-stop-after=early").output, "1 match");
}
