/* Expected values follow from the ISA's definitions, or from the host's own arithmetic. */
#include "tests/support.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
    const char *cpu, *code;
    u64 a, b, c, expected;
} Case;

#define V "$vgpr6 = "
#define V64 "$vgpr6_vgpr7 = "
#define S "$sgpr6 = "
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

Test(alu, scalar)
{
    static const Case cases[] = {
        {"gfx90a", S "S_ADD_U32 $sgpr0, $sgpr2\n$sgpr7 = S_ADDC_U32 $sgpr1, $sgpr3", 0x1ffffffff, 0x200000001, 0,
         0x400000000},
        {"gfx90a", S "S_ADD_I32 $sgpr0, $sgpr2\n$sgpr7 = S_CSELECT_B32 1, 0", INT32_MAX, 1, 0, 0x180000000},
        {"gfx90a", S "S_BFE_I32 $sgpr0, $sgpr2", 0xa50, 0x80004, 0, 0xffffffa5},
        {"gfx90a", "$sgpr6_sgpr7 = S_ASHR_I64 $sgpr0_sgpr1, 68", 1ULL << 63, 0, 0, 0xf8ULL << 56},
        {"gfx90a", S "S_FLBIT_I32_B32 $sgpr0\n$sgpr7 = S_FF1_I32_B32 $sgpr2", 0x1000, 0, 0, 0xffffffff00000013},
        {"gfx90a", "S_CMP_LT_I32 $sgpr0, 0\n" S "S_MUL_I32 $sgpr0, 2\n$sgpr7 = S_CSELECT_B32 7, 9", 0xffffffff, 0, 0,
         0x7fffffffe},
        {"gfx1100", S "S_PACK_LH_B32_B16 $sgpr0, $sgpr2", 0x11112222, 0x33334444, 0, 0x33332222},
        {"gfx90a", "$sgpr12_sgpr13 = S_ANDN2_SAVEEXEC_B64 $sgpr0_sgpr1\n$sgpr6_sgpr7 = COPY $exec", 0xff, 0, 0, 0},
    };
    check(cases, COUNT(cases), "$sgpr6_sgpr7");
}

Test(alu, vector_integer)
{
    static const Case cases[] = {
        {"gfx90a", V "V_SUBREV_U32_e32" AB, 3, 10, 0, 7},
        {"gfx90a", V "V_ADD_U32_e64" AB ", 1", 0xfffffff0, 0x20, 0, 0xffffffff},
        {"gfx90a", V "V_ADD_CO_U32_e32" AB "\n$vgpr7 = V_ADDC_U32_e32 $vgpr1, $vgpr3", 0x1ffffffff, 2, 0, 0x200000001},
        {"gfx90a", V "V_MUL_I32_I24_e32" AB, 0x12ffffff, 5, 0, 0xfffffffb},
        {"gfx90a", V "V_PERM_B32_e64" ABC, 0x8899aabb, 0x00112233, 0x0d0c0700, 0xff008833},
        {"gfx90a", V "V_ALIGNBIT_B32_e64" ABC, 0x11223344, 0x55667788, 40, 0x44556677},
        {"gfx90a", V "V_BFI_B32_e64" ABC, 0xff00, 0x1234, 0xabcd, 0x12cd},
        {"gfx90a", V "V_MED3_I32_e64" ABC, 0xffffffff, 9, 4, 4},
        {"gfx90a", "$vgpr6_vgpr7, $sgpr12_sgpr13 = V_MAD_U64_U32_e64" AB ", $vgpr4_vgpr5, 0", 0xffffffff, 0xffffffff, 5,
         0xfffffffe00000006},
        {"gfx950", V "V_BITOP3_B32_e64" ABC ", 30", 0xf0, 0xcc, 0xaa, 30},
        {"gfx90a", V "V_DOT4_I32_I8 8, $vgpr0, 8, $vgpr2, 8, $vgpr4, 0, 0, 0, 0, 0", 0x01ff0203, 0x04050607, 100, 132},
        {"gfx1100", "$vgpr6, $vgpr7 = V_DUAL_MOV_B32_e32_X_ADD_U32_e32_gfx11 $vgpr0, $vgpr2, $vgpr6", 5, 3, 0,
         0x300000005},
    };
    check(cases, COUNT(cases), "$vgpr6_vgpr7");
}

Test(alu, halves_packed_and_sdwa)
{
    static const Case cases[] = {
        {"gfx90a", V "V_ADD_F16_e32" AB, 0xaaaa3c00, 0x4000, 0, 0x4200},
        {"gfx1100", V "COPY $vgpr4\n$vgpr6_hi16 = V_ADD_F16_t16_e64 0, $vgpr0_hi16, 0, $vgpr2_lo16, 0, 0, 0",
         0x3c000000, 0x4000, 0x1234, 0x42001234},
        {"gfx90a", V "V_PK_SUB_I16 4, $vgpr0, 8, $vgpr2, 0, 0, 0, 0, 0", 0x00090005, 0x00060001, 0, 0xffff0008},
        {"gfx90a", V "V_PK_MUL_F16 9, $vgpr0, 8, $vgpr2, 0, 0, 0, 0, 0", 0x40004000, 0x44004200, 0, 0x4800c600},
        {"gfx942", V64 "V_PK_ADD_F32 4, $vgpr0_vgpr1, 8, $vgpr2_vgpr3, 0, 0, 0, 0, 0", 0x400000003f800000, 0x3f800000,
         0, 0x3f80000040400000},
        {"gfx90a", V "V_FMA_MIX_F32 12, $vgpr0, 0, $vgpr2, 8, $vgpr4, 0, 0, 0", 0x40000000, 0x40400000, 0x3c00,
         0x40e00000},
        {"gfx90a", V "V_ADD_U32_sdwa 16, $vgpr0, 0, $vgpr2, 0, 5, 0, 1, 4", 0xfe00, 0x70005, 0, 0x30000},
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

Test(alu, conversions_and_transcendentals)
{
    static const Case cases[] = {
        {"gfx90a", V "V_CVT_I32_F32_e32 $vgpr0", 0xcf800000, 0, 0, 0x80000000},
        {"gfx90a", V "V_CVT_F16_F32_e32 $vgpr0", 0x3f803000, 0, 0, 0x3c02},
        {"gfx90a", V "V_CVT_PKRTZ_F16_F32_e64" MODS_AB ", 0, 0", 0x3f803000, 0x7f000000, 0, 0x7bff3c01},
        {"gfx950", V "V_CVT_PK_BF16_F32_e64" MODS_AB ", 0, 0", 0x3f818000, 0x3f808000, 0, 0x3f803f82},
        {"gfx942", V "V_CVT_F32_FP8_e32 $vgpr0", 0x40, 0, 0, 0x3f800000},
        {"gfx950", V "V_CVT_F32_FP8_e32 $vgpr0", 0x40, 0, 0, 0x40000000},
        {"gfx90a", V64 "V_CVT_F64_I32_e32 $vgpr0", 0xfffffffe, 0, 0, 0xc000000000000000},
        {"gfx90a", V "V_EXP_F32_e32 $vgpr0\n$vgpr7 = V_RSQ_F32_e32 $vgpr2", 0x40400000, 0x40800000, 0,
         0x3f00000041000000},
        {"gfx90a", V "V_SIN_F32_e32 $vgpr0\n$vgpr7 = V_LOG_F32_e32 $vgpr2", 0x3e800000, 0x3e800000, 0,
         0xc00000003f800000},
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

static float as_float(u64 bits)
{
    return (union {
               u32 bits;
               float value;
           }){(u32)bits}
        .value;
}
static double as_double(u64 bits)
{
    return (union {
               u64 bits;
               double value;
           }){bits}
        .value;
}

static Execution on_random_lanes(const char *code, u64 seed)
{
    Execution execution = {"gfx942", TEXT("%s\nS_ENDPGM 0, implicit $vgpr6_vgpr7", code)};
    Random random = {seed};

    for (u32 i = 0; i < 3 * MAX_LANES; i++)
        execution.inputs[i % 3][i / 3] = random_bits(&random) | (one_in(&random, 8) ? 0x7fffff : 0);
    execution.inputs[0][0] = 0x3f800000;
    execution.inputs[1][0] = 0x00ffffff;
    execute(&execution);
    cr_assert_null(execution.outcome.error, "%s", execution.outcome.error);
    return execution;
}

static bool same_number(double got, double expected) { return got == expected || (isnan(got) && isnan(expected)); }

Test(alu, agrees_with_the_host)
{
    for (u64 seed = 0; seed < 16; seed++) {
        const Execution single =
            on_random_lanes(V "V_FMA_F32_e64" MODS_ABC ", 0, 0\n$vgpr7 = V_MUL_HI_I32_e64" AB, seed);
        const Execution wide = on_random_lanes(V64 "V_MUL_F64_e64 0, $vgpr0_vgpr1, 1, $vgpr2_vgpr3, 0, 0", seed);
        for (u32 lane = 0; lane < MAX_LANES; lane++) {
            const u64 a = single.inputs[0][lane], b = single.inputs[1][lane], c = single.inputs[2][lane];
            cr_assert(same_number(as_float(single.result[lane]), fmaf(as_float(a), as_float(b), as_float(c))));
            cr_assert_eq(single.result[lane] >> 32, (u64)((i64)(i32)a * (i32)b) >> 32);
            cr_assert(same_number(as_double(wide.result[lane]), as_double(a) * -as_double(b)));
        }
    }
}

Test(alu, the_division_helpers_give_the_correctly_rounded_quotient)
{
    const char *division = "$vgpr12, $vcc = V_DIV_SCALE_F32_e64 0, $vgpr2, 0, $vgpr2, 0, $vgpr0, 0, 0\n"
                           "$vgpr13 = V_RCP_F32_e32 $vgpr12\n"
                           "$vgpr14, $vcc = V_DIV_SCALE_F32_e64 0, $vgpr0, 0, $vgpr2, 0, $vgpr0, 0, 0\n"
                           "$vgpr15 = V_FMA_F32_e64 1, $vgpr12, 0, $vgpr13, 0, 1065353216, 0, 0\n"
                           "$vgpr13 = V_FMAC_F32_e32 $vgpr15, $vgpr13, $vgpr13\n"
                           "$vgpr15 = V_MUL_F32_e32 $vgpr14, $vgpr13\n"
                           "$vgpr16 = V_FMA_F32_e64 1, $vgpr12, 0, $vgpr15, 0, $vgpr14, 0, 0\n"
                           "$vgpr15 = V_FMAC_F32_e32 $vgpr16, $vgpr13, $vgpr15\n"
                           "$vgpr12 = V_FMA_F32_e64 1, $vgpr12, 0, $vgpr15, 0, $vgpr14, 0, 0\n"
                           "$vgpr12 = V_DIV_FMAS_F32_e64 0, $vgpr12, 0, $vgpr13, 0, $vgpr15, 0, 0\n" V
                           "V_DIV_FIXUP_F32_e64 0, $vgpr12, 0, $vgpr2, 0, $vgpr0, 0, 0";

    for (u64 seed = 0; seed < 64; seed++) {
        const Execution e = on_random_lanes(division, seed);
        for (u32 lane = 0; lane < MAX_LANES; lane++)
            cr_assert(same_number(as_float(e.result[lane]), as_float(e.inputs[0][lane]) / as_float(e.inputs[1][lane])),
                      "%a / %a gave %a", as_float(e.inputs[0][lane]), as_float(e.inputs[1][lane]),
                      as_float(e.result[lane]));
    }
}

#define WIDE_OPERANDS "%0:_(s64) = COPY $vgpr0_vgpr1\n%1:_(s64) = COPY $vgpr2_vgpr3\n"

Test(alu, generic)
{
    static const Case cases[] = {
        {"gfx942", WIDE_OPERANDS "%9:_(s64) = G_SDIV %0, %1", (u64)-100, 7, 0, (u64)-14},
        {"gfx942", WIDE_OPERANDS "%9:_(s64) = G_UMULH %0, %1", ~0ULL, 16, 0, 15},
        {"gfx942", WIDE_OPERANDS "%9:_(s64) = G_FSHL %0, %0, %1", 0x8000000000000001, 65, 0, 3},
        {"gfx942",
         WIDE_OPERANDS
         "%2:_(s128) = G_MERGE_VALUES %0, %1\n%3:_(s128) = G_MUL %2, %2\n%8:_(s64), %9:_(s64) = G_UNMERGE_VALUES %3",
         3, 5, 0, 30},
        {"gfx942", WIDE_OPERANDS "%2:_(s7) = G_TRUNC %0\n%3:_(s7) = G_SADDSAT %2, %2\n%9:_(s64) = G_SEXT %3", 0x50, 0,
         0, (u64)-64},
        {"gfx942",
         "%0:_(<4 x s16>) = COPY $vgpr0_vgpr1\n%9:_(<4 x s16>) = G_SHUFFLE_VECTOR %0, %0, shufflemask(3, 0, 5, 1)",
         0x4444333322221111, 0, 0, 0x2222222211114444},
        {"gfx942", WIDE_OPERANDS "%9:_(s64) = G_FREM %0, %1", 0x401c000000000000, 0x4010000000000000, 0,
         0x4008000000000000},
        {"gfx942",
         "%0:_(s32) = COPY $vgpr0\n%1:_(s32) = G_CONSTANT i32 4\n%9:_(s32) = G_INTRINSIC intrinsic(@llvm.amdgcn.ubfe), "
         "%0, %1, %1",
         0xabc, 0, 0, 0xb},
    };
    check(cases, COUNT(cases), "%9");
}

#define WORD_OPERANDS "%0:_(s32) = COPY $vgpr0\n%1:_(s32) = COPY $vgpr2\n%2:_(s32) = COPY $vgpr4\n"
#define BUFFER_POINTER WORD_OPERANDS "%3:_(s160) = G_MERGE_VALUES %0, %2, %2, %2, %2\n%4:_(p7) = G_INTTOPTR %3\n"

Test(alu, generic_integers_at_their_extremes)
{
    static const Case cases[] = {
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
