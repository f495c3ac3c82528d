/* Single values at the corners of modes, forms and types that tests/operations does not draw. */
#include "tests/support.h"

#include <inttypes.h>

typedef struct {
    const char *cpu, *code;
    u64 a, b, c, expected;
} Case;

#define V "$vgpr6 = "
#define AB " $vgpr0, $vgpr2"
#define ABC " $vgpr0, $vgpr2, $vgpr4"
#define MODS_AB " 0, $vgpr0, 0, $vgpr2"
#define MODS_ABC MODS_AB ", 0, $vgpr4"
#define FLUSHING \
    "machineFunctionInfo: { mode: { ieee: false, fp32-input-denormals: false, fp32-output-denormals: false } " \
    "}\nbb.0:\n"

static void check(const Case *cases, u32 count, const char *result)
{
    for (const Case *c = cases; c < cases + count; c++) {
        const u64 got = evaluate(c->cpu, c->code, result, c->a, c->b, c->c);
        cr_expect_eq(got, c->expected, "%s\ngives %#" PRIx64 ", not %#" PRIx64, c->code, got, c->expected);
    }
}

Test(alu, dual_issue_sdwa_and_cleared_halves)
{
    static const Case cases[] = {
        {"gfx1100", "$vgpr6, $vgpr7 = V_DUAL_MOV_B32_e32_X_ADD_U32_e32_gfx11 $vgpr0, $vgpr2, $vgpr6", 5, 3, 0,
         0x300000005},
        {"gfx90a", V "V_ADD_U32_sdwa 16, $vgpr0, 0, $vgpr2, 0, 5, 0, 1, 4", 0xfe00, 0x70005, 0, 0x30000},
        {"gfx90a", V "V_ADD_F16_e32" AB, 0xaaaa3c00, 0x4000, 0, 0x4200},
    };
    check(cases, COUNT(cases), "$vgpr6_vgpr7");
}

Test(alu, modifiers_and_mode)
{
    static const Case cases[] = {
        {"gfx90a", V "V_ADD_F32_e64 3, $vgpr0, 0, $vgpr2, 0, 0", 0x40000000, 0x3f800000, 0, 0xbf800000},
        {"gfx90a", V "V_ADD_F32_e64" MODS_AB ", 1, 0", 0x40000000, 0, 0, 0x3f800000},
        {"gfx90a", FLUSHING V "V_ADD_F32_e64" MODS_AB ", 0, 1", 0x3f800000, 0, 0, 0x40000000},
        {"gfx90a", V "V_ADD_F32_e64" MODS_AB ", 0, 1", 0x3f800000, 0, 0, 0x3f800000},
        {"gfx90a", V "V_ADD_F32_e32" AB, 1, 1, 0, 2},
        {"gfx90a", FLUSHING V "V_ADD_F32_e32" AB, 1, 1, 0, 0},
        {"gfx90a", V "V_MAX_F32_e32" AB, 0x7fc00000, 0x3f800000, 0, 0x3f800000},
        {"gfx90a", V "V_MAX_F32_e32" AB, 0x7fa00000, 0x3f800000, 0, 0x7fc00000},
        {"gfx1100", "S_ROUND_MODE 1\n" V "V_ADD_F32_e32" AB, 0x3f800000, 0x30000000, 0, 0x3f800001},
        {"gfx90a", V "V_MUL_LEGACY_F32_e64" MODS_AB ", 0, 0", 0, 0x7f800000, 0, 0},
    };
    check(cases, COUNT(cases), "$vgpr6_vgpr7");
}

#define WITHOUT_CLAMP_BIT "machineFunctionInfo: { mode: { dx10-clamp: false, fp32-output-denormals: false } }\nbb.0:\n"

Test(alu, gfx12_has_no_ieee_or_clamp_bit)
{
    static const Case cases[] = {
        {"gfx1100", WITHOUT_CLAMP_BIT V "V_ADD_F32_e64" MODS_AB ", 0, 1", 0x3f800000, 0, 0, 0x3f800000},
        {"gfx1200", WITHOUT_CLAMP_BIT V "V_ADD_F32_e64" MODS_AB ", 0, 1", 0x3f800000, 0, 0, 0x40000000},
        {"gfx1100", WITHOUT_CLAMP_BIT V "V_ADD_F32_e64" MODS_AB ", 1, 0", 0x7fc00000, 0, 0, 0x7fc00000},
        {"gfx1200", WITHOUT_CLAMP_BIT V "V_ADD_F32_e64" MODS_AB ", 1, 0", 0x7fc00000, 0, 0, 0},
        {"gfx1200", "$vgpr6, $vgpr7 = V_DUAL_MAX_F32_e32_X_MOV_B32_e32_gfx12" ABC, 0x7fa00000, 0x3f800000, 1,
         0x13f800000},
    };
    check(cases, COUNT(cases), "$vgpr6_vgpr7");
}

Test(alu, narrow_floats_overflow_as_mode_says)
{
#define SATURATING "S_SETREG_IMM32_B32 1, 1473\n"
#define TO_FP8 V "V_CVT_PK_FP8_F32_e64" MODS_AB ", $vgpr6, 0"
    static const Case cases[] = {
        {"gfx950", TO_FP8, 0x447a0000, 0xc47a0000, 0, 0xff7f},
        {"gfx950", SATURATING TO_FP8, 0x447a0000, 0xc47a0000, 0, 0xfe7e},
        {"gfx942", TO_FP8, 0x447a0000, 0xc47a0000, 0, 0x8080},
        {"gfx942", SATURATING TO_FP8, 0x447a0000, 0xc47a0000, 0, 0xff7f},
    };
    check(cases, COUNT(cases), "$vgpr6_vgpr7");
}

#define FLUSHING_HALVES \
    "machineFunctionInfo: { mode: { fp64-fp16-input-denormals: false, fp64-fp16-output-denormals: false } }\nbb.0:\n"

Test(alu, packed_conversions_clamp_and_flush)
{
    static const Case cases[] = {
        {"gfx950", V "V_CVT_PK_F16_F32_e64" MODS_AB ", 1, 0", 0xc0400000, 0x40400000, 0, 0x3c000000},
        {"gfx950", V "V_CVT_PK_BF16_F32_e64" MODS_AB ", 1, 0", 0x7fc00000, 0x40400000, 0, 0x3f800000},
        {"gfx900", V "V_CVT_PKRTZ_F16_F32_e64" MODS_AB ", 1, 0", 0x3f000000, 0x40400000, 0, 0x3c003800},
        {"gfx1030", V "V_CVT_PKRTZ_F16_F32_e64" MODS_AB ", 1, 0", 0x3f000000, 0x40400000, 0, 0x42003800},
        {"gfx1100", V "V_CVT_PKRTZ_F16_F32_e64" MODS_AB ", 1, 0", 0x3f000000, 0x40400000, 0, 0x3c003800},
        {"gfx1100", FLUSHING V "V_CVT_PKRTZ_F16_F32_e64" MODS_AB ", 0, 1", 0x3f000000, 0x40400000, 0, 0x42003800},
        {"gfx950", V "V_CVT_PK_F16_F32_e64" MODS_AB ", 0, 0", 0x33800000, 0xb3800000, 0, 0x80010001},
        {"gfx950", FLUSHING_HALVES V "V_CVT_PK_F16_F32_e64" MODS_AB ", 0, 0", 0x33800000, 0xb3800000, 0, 0x80000000},
        {"gfx900", FLUSHING_HALVES V "V_CVT_PKRTZ_F16_F32_e64" MODS_AB ", 0, 0", 0x33800000, 0x3f800000, 0, 0x3c000000},
        {"gfx900", FLUSHING_HALVES V "V_PACK_B32_F16_e64" MODS_AB ", 0, 0", 1, 0x3c00, 0, 0x3c000000},
    };
    check(cases, COUNT(cases), "$vgpr6_vgpr7");
}

#define PACKED_ABC " 8, $vgpr0, 8, $vgpr2, 8, $vgpr4"

Test(alu, dot_and_mixed_products_overrule_mode)
{
    static const Case cases[] = {
        {"gfx1030", V "V_DOT2_F32_F16" PACKED_ABC ", 0, 0, 0, 0, 0", 0, 0, 0x7fffff, 0},
        {"gfx1030", V "V_DOT2C_F32_F16_e32" ABC, 0, 0, 0x7fffff, 0},
        {"gfx90a", V "V_DOT2_F32_F16" PACKED_ABC ", 0, 0, 0, 0, 0", 0x8001, 0x0400, 0, 0},
        {"gfx950", V "V_DOT2_F32_F16" PACKED_ABC ", 0, 0, 0, 0, 0", 0x8001, 0x0400, 0, 0xac800000},
        {"gfx1100", V "V_DOT2_F32_BF16" PACKED_ABC ", 0, 0, 0, 0, 0", 0x0001, 0x7000, 0, 0},
        {"gfx1100", V "V_DOT2_BF16_BF16_e64" MODS_ABC ", 0", 0x0080, 0x3f00, 0, 0},
        {"gfx1100", FLUSHING_HALVES V "V_DOT2_F16_F16_e64" MODS_ABC ", 0", 0x0001, 0x3c00, 0x0002, 3},
        {"gfx1030", V "V_DOT2_F32_F16" PACKED_ABC ", 1, 0, 0, 0, 0", 0, 0, 0x40000000, 0x3f800000},
        {"gfx1100", V "V_DOT2_F32_F16" PACKED_ABC ", 1, 0, 0, 0, 0", 0, 0, 0x40000000, 0x40000000},
        {"gfx900", V "V_MAD_MIX_F32" PACKED_ABC ", 0, 0, 0", 0x0001, 0x3c00, 0, 0},
        {"gfx900", V "V_MAD_MIXLO_F16" PACKED_ABC ", 0, $vgpr6, 0, 0", 0x0400, 0x3800, 0, 0},
        {"gfx90a", V "V_FMA_MIX_F32" PACKED_ABC ", 0, 0, 0", 0x0001, 0x3c00, 0, 0x33800000},
    };
    check(cases, COUNT(cases), "$vgpr6_vgpr7");
}

Test(alu, matrix_products_of_halves_flush_on_gfx90a)
{
    const char *code =
        "$vgpr12_vgpr13_vgpr14_vgpr15 = V_MFMA_F32_4X4X4F16_vgprcd_e64 $vgpr0_vgpr1, $vgpr2_vgpr3, 0, 0, 0, 0";

    cr_expect_eq(evaluate("gfx90a", code, "$vgpr12_vgpr13", 1, 0x3c00, 0), 0);
    cr_expect_eq(evaluate("gfx942", code, "$vgpr12_vgpr13", 1, 0x3c00, 0), 0x3380000033800000);
}

#define WIDE_OPERANDS "%0:_(s64) = COPY $vgpr0_vgpr1\n%1:_(s64) = COPY $vgpr2_vgpr3\n"

#define WORD_OPERANDS "%0:_(s32) = COPY $vgpr0\n%1:_(s32) = COPY $vgpr2\n%2:_(s32) = COPY $vgpr4\n"
#define BUFFER_POINTER WORD_OPERANDS "%3:_(s160) = G_MERGE_VALUES %0, %2, %2, %2, %2\n%4:_(p7) = G_INTTOPTR %3\n"

Test(alu, generic_integers_at_their_extremes)
{
    static const Case cases[] = {
        {"gfx942",
         WIDE_OPERANDS
         "%2:_(s128) = G_MERGE_VALUES %0, %1\n%3:_(s128) = G_MUL %2, %2\n%8:_(s64), %9:_(s64) = G_UNMERGE_VALUES %3",
         3, 5, 0, 30},
        /* 2^64 is 64 modulo 96. */
        {"gfx942",
         WORD_OPERANDS "%3:_(s96) = G_MERGE_VALUES %1, %1, %0\n%4:_(s96) = G_ROTR %3, %3\n%9:_(s64) = G_TRUNC %4", 1, 0,
         0, 1},
        {"gfx942", WORD_OPERANDS "%3:_(s7) = G_TRUNC %0\n%4:_(s7) = G_ROTL %3, %1\n%9:_(s32) = G_ZEXT %4", 0x41,
         0xffffffff, 0, 0x0c},
        {"gfx942", WORD_OPERANDS "%9:_(s32) = G_UBFX %0, %1, %2", 0x87654321, 0, 32, 0x87654321},
        {"gfx942", WORD_OPERANDS "%9:_(s32) = G_SBFX %0, %1, %2", 0x87654321, 31, 1, 0xffffffff},
        {"gfx942", WORD_OPERANDS "%3:_(s8) = G_TRUNC %0\n%4:_(s8) = G_SSHLSAT %3, %1\n%9:_(s32) = G_ZEXT %4", 0xfe, 7,
         0, 0x80},
        {"gfx942", WORD_OPERANDS "%3:_(s1) = G_TRUNC %0\n%4:_(s1) = G_SADDSAT %3, %3\n%9:_(s32) = G_ZEXT %4", 1, 0, 0,
         1},
        {"gfx942", WORD_OPERANDS "%3:_(s33) = G_ZEXT %0\n%9:_(s32) = G_CTLZ %3", 0, 0, 0, 33},
        {"gfx942", BUFFER_POINTER "%5:_(p7) = G_PTR_ADD %4, %1\n%9:_(s64) = G_PTRTOINT %5", 4, 0xfffffff8, 7,
         0x7fffffffc},
        {"gfx942", BUFFER_POINTER "%5:_(p7) = G_PTRMASK %4, %1\n%9:_(s64) = G_PTRTOINT %5", 0x1f, 0xfffffff0, 7,
         0x700000010},
        {"gfx942",
         WIDE_OPERANDS "%2:_(s32) = G_TRUNC %1\n%9:_(s64) = G_INTRINSIC intrinsic(@llvm.amdgcn.ubfe), %0, %2, %2",
         0xabc, 68, 0, 0xb},
        {"gfx942",
         WORD_OPERANDS
         "%3:_(<4 x s32>) = G_BUILD_VECTOR %0, %0, %1, %2\n"
         "%4:_(<4 x s32>) = G_INTRINSIC_CONVERGENT intrinsic(@llvm.amdgcn.update.dpp), %3, %3, 27, 15, 15, 0\n"
         "%8:_(s64), %9:_(s64) = G_UNMERGE_VALUES %4",
         1, 2, 3, 0x300000002},
    };
    check(cases, COUNT(cases), "%9");
}

Test(alu, generic_floats_at_their_extremes)
{
    static const Case cases[] = {
        {"gfx942", WORD_OPERANDS "%3:_(s16) = G_TRUNC %0\n%4:_(s16) = G_FLDEXP %3, %1\n%9:_(s32) = G_ZEXT %4", 0x3c00,
         0x10000, 0, 0x7c00},
        {"gfx942", WORD_OPERANDS "%3:_(s96) = G_MERGE_VALUES %1, %1, %2\n%9:_(s32) = G_FLDEXP %0, %3", 0x3f800000, 0,
         0xffffffff, 0},
        {"gfx942", WORD_OPERANDS "%3:_(s64) = G_MERGE_VALUES %1, %2\n%9:_(s32) = G_FLDEXP %0, %3", 0x3f800000, 0, 1,
         0x7f800000},
        {"gfx942", WORD_OPERANDS "%8:_(s32), %9:_(s64) = G_FFREXP %0", 1, 0, 0, (u64)-148},
        {"gfx942", FLUSHING WORD_OPERANDS "%9:_(s32) = G_FMINNUM_IEEE %0, %1", 0x7fa00000, 0x3f800000, 0, 0x7fc00000},
        {"gfx942", WORD_OPERANDS "%9:_(s32) = G_FPOW %0, %1", 0xc0000000, 0x40400000, 0, 0xc1000000},
        {"gfx942", WORD_OPERANDS "%9:_(s32) = G_STRICT_FREM %0, %1", 0xc0800000, 0x40000000, 0, 0x80000000},
        {"gfx942", WORD_OPERANDS "%9:_(s32) = G_INTRINSIC_ROUND %0", 0x3effffff, 0, 0, 0},
        {"gfx942", WORD_OPERANDS "%9:_(s64) = G_FPTOSI_SAT %0", 0x5f000000, 0, 0, INT64_MAX},
        /* Each lies just above a tie, which a second rounding would meet. */
        {"gfx942", WIDE_OPERANDS "%2:_(s16) = G_FPTRUNC %0\n%9:_(s32) = G_ZEXT %2", 0x3ff0020000000001, 0, 0, 0x3c01},
        {"gfx942", WIDE_OPERANDS "%9:_(s32) = G_UITOFP %0", 0x8000008000000001, 0, 0, 0x5f000001},
        {"gfx1100",
         "S_ROUND_MODE 0\n" WORD_OPERANDS "%3:_(s16) = G_INTRINSIC_FPTRUNC_ROUND %0, 2\n%9:_(s32) = G_ZEXT %3",
         0x3f800001, 0, 0, 0x3c01},
    };
    check(cases, COUNT(cases), "%9");
}
