/* Intrinsics that compute what an instruction does, which are held against that instruction's reference, and those that
 * see the whole wave or the launch. The files of other families have the rest. */
#include "tests/operations/accesses.h"

#include <ctype.h>
#include <float.h>

/* The rows that LLVM selects for each. The arguments are the row's sources, and then `rest`. */
static const struct {
    const char *name, *rows, *rest;
} computations[] = {
    {"rcp", "V_RCP_F.."},
    {"rsq", "V_RSQ_F.."},
    {"sqrt", "V_SQRT_F.."},
    {"fract", "V_FRACT_F.."},
    {"frexp.mant", "V_FREXP_MANT_F.."},
    {"frexp.exp", "V_FREXP_EXP_.*"},
    {"div.fixup", "V_DIV_FIXUP_F.."},
    {"div.fmas", "V_DIV_FMAS_F..", ", %false"},
    {"class", "V_CMP_CLASS_F.."},
    {"sin", "V_SIN_F.."},
    {"cos", "V_COS_F.."},
    {"log", "V_LOG_F.."},
    {"exp2", "V_EXP_F.."},
    {"fmed3", "V_MED3_F.."},
    {"fmad.ftz", "V_MAD_F.."},
    {"trig.preop", "V_TRIG_PREOP_F64"},
    {"fmul.legacy", "V_MUL_LEGACY_F32"},
    {"fma.legacy", "V_FMA_LEGACY_F32"},
    {"cubeid", "V_CUBEID_F32"},
    {"cubesc", "V_CUBESC_F32"},
    {"cubetc", "V_CUBETC_F32"},
    {"cubema", "V_CUBEMA_F32"},
    {"alignbyte", "V_ALIGNBYTE_B32"},
    {"perm", "V_PERM_B32"},
    {"lerp", "V_LERP_U8"},
    {"sffbh", "V_FFBH_I32"},
    {"mbcnt.lo", "V_MBCNT_LO_U32_B32"},
    {"mbcnt.hi", "V_MBCNT_HI_U32_B32"},
    {"prng.b32", "V_PRNG_B32"},
    {"mulhi.u24", "V_MUL_HI_U32_U24"},
    {"mulhi.i24", "V_MUL_HI_I32_I24"},
    {"sad.u8", "V_SAD_U8"},
    {"sad.hi.u8", "V_SAD_HI_U8"},
    {"sad.u16", "V_SAD_U16"},
    {"msad.u8", "V_MSAD_U8"},
    {"qsad.pk.u16.u8", "V_QSAD_PK_U16_U8"},
    {"mqsad.pk.u16.u8", "V_MQSAD_PK_U16_U8"},
    {"cvt.pkrtz", "V_CVT_PKRTZ_F16_F32"},
    {"cvt.pk.i16", "V_CVT_PK_I16_I32"},
    {"cvt.pk.u16", "V_CVT_PK_U16_U32"},
    {"cvt.pknorm.i16", "V_CVT_PKNORM_I16_F32"},
    {"cvt.pknorm.u16", "V_CVT_PKNORM_U16_F32"},
    {"cvt.pk.u8.f32", "V_CVT_PK_U8_F32"},
    {"cvt.off.f32.i4", "V_CVT_OFF_F32_I4"},
    {"cvt.f32.fp8", "V_CVT_F32_FP8", ", 0"},
    {"cvt.f32.bf8", "V_CVT_F32_BF8", ", 0"},
    {"cvt.pk.f32.fp8", "V_CVT_PK_F32_FP8", ", 0"},
    {"cvt.pk.f32.bf8", "V_CVT_PK_F32_BF8", ", 0"},
    {"cvt.sr.fp8.f32", "V_CVT_SR_FP8_F32", ", 0"},
    {"cvt.sr.bf8.f32", "V_CVT_SR_BF8_F32", ", 0"},
    {"fdot2", "V_DOT2_F32_F16", ", 0"},
    {"fdot2.f32.bf16", "V_DOT2_F32_BF16", ", 0"},
    {"fdot2.f16.f16", "V_DOT2_F16_F16"},
    {"fdot2.bf16.bf16", "V_DOT2_BF16_BF16"},
    {"fdot2c.f32.bf16", "V_DOT2C_F32_BF16", ", 0"},
    {"dot4.f32.fp8.fp8", "V_DOT4_F32_FP8_FP8"},
    {"dot4.f32.fp8.bf8", "V_DOT4_F32_FP8_BF8"},
    {"dot4.f32.bf8.fp8", "V_DOT4_F32_BF8_FP8"},
    {"dot4.f32.bf8.bf8", "V_DOT4_F32_BF8_BF8"},
    {"sdot2", "V_DOT2_I32_I16", ", CLAMP"},
    {"udot2", "V_DOT2_U32_U16", ", CLAMP"},
    {"sdot4", "V_DOT4_I32_I8", ", CLAMP"},
    {"udot4", "V_DOT4_U32_U8", ", CLAMP"},
    {"sdot8", "V_DOT8_I32_I4", ", CLAMP"},
    {"udot8", "V_DOT8_U32_U4", ", CLAMP"},
    {"bitop3", "V_BITOP3_B..", ", TABLE"},
};

static const char *truth(bool value) { return value ? "-1" : "0"; }

static void check_computation(Check *c, u32 i, const char *row, bool clamps)
{
    static const char *const cpus[] = {"gfx942", "gfx950", "gfx1200"};
    const char *rest = computations[i].rest ?: "";
    Lanewise lanewise = lanewise_for_valu(row);

    begin(c, strstr(row, "DOT4_F32") ? "gfx1200" : cpus[draw(c, COUNT(cpus))]);
    lanewise.clamps = clamps && strstr(rest, "CLAMP");
    lanewise.immediate = draw(c, 256);
    rest = all_replaced(all_replaced(rest, "CLAMP", truth(clamps)), "TABLE", number(lanewise.immediate));
    add_setup(c, "%%false:_(s1) = G_CONSTANT i1 false");
    const char *sources = take_sources(c, &lanewise), *result = expect_generic_results(c, &lanewise, 0);
    run(c, "%s", intrinsic_call(result, computations[i].name, TEXT(", %s%s", sources, rest)));
}

static void check_mixed_dot(Check *c, u32 count, u32 signs)
{
    Lanewise lanewise = lanewise_for_valu(TEXT("V_DOT%u_I32_IU%u", count, 32 / count));

    begin(c, "gfx1100");
    lanewise.immediate = signs;
    lanewise.clamps = draw(c, 2);
    take_sources(c, &lanewise);
    const char *result = expect_generic_results(c, &lanewise, 0);
    run(c, "%s",
        intrinsic_call(
            result, TEXT("sudot%u", count),
            TEXT(", %s, %%a, %s, %%b, %%c, %s", truth(signs & 1), truth(signs & 2), truth(lanewise.clamps))));
}

/* The pair goes to the high half of the old word. */
static void check_byte_pair(Check *c, const char *name, const char *row)
{
    Lanewise lanewise = lanewise_for_valu(row);

    begin(c, "gfx942");
    take_sources(c, &lanewise);
    take_generic(c, "old", "s32", RESULT);
    return_generic(c, "r", "s32", RESULT);
    draw_lanes(c, &lanewise);
    expect_results(c, &lanewise, 16);
    run(c, "%s", intrinsic_call("%r:_(s32)", name, ", %a, %b, %old, -1"));
}

static void begin_with_floats(Check *c)
{
    begin(c, "gfx942");
    GIVE_LANES(c, A, 32, draw_operand(c, T_F32));
    GIVE_LANES(c, B, 32, draw_operand(c, T_F32));
    take_generic(c, "a", "s32", A);
    take_generic(c, "b", "s32", B);
    return_generic(c, "r", "s32", RESULT);
}

static double float_in(const Check *c, u32 vgpr, u64 lane) { return decoded(vector(c, vgpr, lane, 32), T_F32); }

static void check_quotients(Check *c)
{
    enum { FAST_DIVISION_ULPS = 3 };

    /* It is that accurate only among normal numbers. */
    begin_with_floats(c);
    EACH_ACTIVE(lane, c) {
        give_vector(c, A, lane, 32, encoded(ldexp(draw(c, 1 << 24) + 1, 20), T_F32));
        give_vector(c, B, lane, 32, encoded(ldexp(-1.0 - draw(c, 1 << 24), (int)draw(c, 104)), T_F32));
        expect_vector(c, RESULT, lane, 32, encoded(float_in(c, A, lane) / float_in(c, B, lane), T_F32));
    }
    c->tolerance = (Tolerance){FAST_DIVISION_ULPS, 32};
    run(c, "%s", intrinsic_call("%r:_(s32)", "fdiv.fast", ", %a, %b"));

    begin_with_floats(c);
    GIVE_LANES(c, A, 32, encoded(fmax(fabs(float_in(c, A, lane)), 0), T_F32));
    EXPECT_LANES(c, RESULT, 32, encoded(fmin(1 / sqrt(zero_if_denormal(float_in(c, A, lane), T_F32)), FLT_MAX), T_F32));
    c->tolerance = (Tolerance){1, 32};
    run(c, "%s", intrinsic_call("%r:_(s32)", "rsq.clamp", ", %a"));

    /* The intrinsic and the instruction must give the same value and flag, so their differences are 0. */
    for (u32 picks_dividend = 0; picks_dividend < 2; picks_dividend++) {
        begin_with_floats(c);
        EXPECT_LANES(c, RESULT, 64, 0);
        add_finish(c,
                   "%%scaled:vgpr_32, m[48] = V_DIV_SCALE_F32_e64 0, v[%d], 0, v[8], 0, v[0], 0, 0\n"
                   "v[24] = V_XOR_B32_e32 %%scaled, v[24]\n%%flag:_(s32) = G_ZEXT %%s\nv[25] = COPY %%flag\n"
                   "v[25], m[48] = V_SUBB_U32_e64 v[25], 0, m[48], 0",
                   picks_dividend ? A : B);
        run(c, "%s", intrinsic_call("%r:_(s32), %s:_(s1)", "div.scale", TEXT(", %%a, %%b, %s", truth(picks_dividend))));
    }
}

/* With LLVM's number for the predicate. */
static void check_comparison(Check *c, const char *name, u32 predicate, const char *row)
{
    Lanewise lanewise = lanewise_for_valu(TEXT("V_CMP_%s32", row));
    Integer mask = 0;

    begin(c, "gfx942");
    take_sources(c, &lanewise);
    draw_lanes(c, &lanewise);
    EACH_ACTIVE(lane, c)
        mask = set_field(mask, lane, 1, lanewise.results[lane]);
    EXPECT_LANES(c, RESULT, 64, mask);
    return_generic(c, "r", "s64", RESULT);
    run(c, "%s", intrinsic_call("%r:_(s64)", name, TEXT(", %%a, %%b, %u", predicate)));
}

static void check_comparisons(Check *c)
{
    enum { FIRST_INTEGER_PREDICATE = 32 };
    static const char *const floats[] = {"F_F", "EQ_F",  "GT_F",  "GE_F",  "LT_F",  "LE_F",  "LG_F",  "O_F",
                                         "U_F", "NLG_F", "NLE_F", "NLT_F", "NGE_F", "NGT_F", "NEQ_F", "TRU_F"};
    static const char *const integers[] = {"EQ_U", "NE_U", "GT_U", "GE_U", "LT_U",
                                           "LE_U", "GT_I", "GE_I", "LT_I", "LE_I"};

    for (u32 i = 0; i < COUNT(floats); i++)
        check_comparison(c, "fcmp", i, floats[i]);
    for (u32 i = 0; i < COUNT(integers); i++)
        check_comparison(c, "icmp", FIRST_INTEGER_PREDICATE + i, integers[i]);
}

/* %vote is true in the lanes of a sparse mask, which %mask holds, and %word is its low half. */
#define CHECK_VOTE(c, name, argument, type, value) \
    do { \
        const Integer mask = begin_vote(c, type); \
        EXPECT_LANES(c, RESULT, bits_of_type(type), value); \
        run(c, "%s", intrinsic_call("%r:_(" type ")", name, ", " argument)); \
    } while (0)

static Integer begin_vote(Check *c, const char *type)
{
    begin(c, "gfx942");
    const Integer mask = scalar(c, 0, 64) & scalar(c, 2, 64);
    give_scalar(c, 0, 64, mask);
    GIVE_LANES(c, A, 1, mask >> lane);
    take_generic(c, "vote", "s1", A);
    add_setup(c, "%%mask:_(s64) = COPY s[0:1]\n%%word:_(s32) = COPY s[0]");
    return_generic(c, "r", type, RESULT);
    return mask;
}

static void check_votes(Check *c)
{
    CHECK_VOTE(c, "ballot", "%vote", "s64", mask & c->before.exec);
    CHECK_VOTE(c, "inverse.ballot", "%mask", "s1", mask >> lane);
    CHECK_VOTE(c, "wqm.vote", "%vote", "s1", regrouped(mask & c->before.exec, 64, 4, 4) >> lane);
    CHECK_VOTE(c, "s.wqm", "%mask", "s64", regrouped(mask, 64, 4, 4));
    CHECK_VOTE(c, "s.quadmask", "%mask", "s64", regrouped(mask, 64, 4, 1));
    CHECK_VOTE(c, "s.bitreplicate", "%word", "s64", regrouped(mask, 32, 1, 2));
}

/* It is what the atomic of that name leaves, once every lane has applied it to `start`. */
static void check_reduction(Check *c, const char *name, const char *atomic, u32 bits, Integer start)
{
    const Lanewise lanewise = lanewise_for_atomic(TEXT("G_ATOMICRMW_%s", atomic), bits, 1);
    Operands in = {{start}};

    begin(c, draw(c, 2) ? "gfx942" : "gfx1100");
    /* With many lanes, every bit of an `and` or an `or` would be settled. */
    give_exec(c, (c->before.vcc & (u64)scalar(c, 0, 64) & (u64)scalar(c, 2, 64) & (u64)scalar(c, 4, 64)) | 1U << 20);
    EACH_ACTIVE(lane, c) {
        in.sources[1] = lanewise.is_signed ? signed_field(LANE_HAS(A, bits), 0, bits) : LANE_HAS(A, bits);
        in.sources[0] = lanewise.reference->answer(&in).integer;
    }
    EXPECT_LANES(c, RESULT, bits, in.sources[0]);
    EXPECT_LANES(c, SECOND_RESULT, bits, in.sources[0]);
    take_generic(c, "a", TEXT("s%u", bits), A);
    return_generic(c, "r", TEXT("s%u", bits), RESULT);
    add_finish(c, "%s = COPY %%total", registers('v', SECOND_RESULT, bits));
    EACH_ROW(pseudo, c, TEXT("WAVE_REDUCE_%s_PSEUDO_.%u", atomic, bits))
        run(c, "%s\n%%total:sgpr_%u = %s %s, 0",
            intrinsic_call(TEXT("%%r:_(s%u)", bits), TEXT("wave.reduce.%s", name), ", %a, 0"), bits,
            operation(*pseudo)->name, registers('v', A, bits));
}

static void check_reductions(Check *c, u32 bits)
{
    const Integer huge = shifted_left(1, bits);

    check_reduction(c, "umin", "UMIN", bits, huge);
    check_reduction(c, "umax", "UMAX", bits, 0);
    check_reduction(c, "min", "MIN", bits, huge);
    check_reduction(c, "max", "MAX", bits, -huge);
    check_reduction(c, "add", "ADD", bits, 0);
    check_reduction(c, "sub", "SUB", bits, 0);
    check_reduction(c, "and", "AND", bits, -1);
    check_reduction(c, "or", "OR", bits, 0);
    check_reduction(c, "xor", "XOR", bits, 0);
}

static char *lower_case(const char *name)
{
    char *text = TEXT("%s", name);

    for (char *at = text; *at; at++)
        *at = (char)(*at == '_' ? '.' : tolower((u8)*at));
    return text;
}

/* There is one for each generic buffer opcode on whole words. */
static void check_buffer_intrinsic(Check *c, const char *opcode, bool is_indexed)
{
    const char *name = lower_case(opcode + strlen("G_AMDGPU_"));
    u32 addresses[LANES];

    begin_in_buffer(c, is_indexed, addresses);
    const BufferOperands operands = expect_buffer_access(c, opcode, addresses);
    run(c, "%s",
        intrinsic_call(operands.result, TEXT("%s.%s", is_indexed ? "struct" : "raw", name),
                       TEXT(", %s%%descriptor, %s%%offset, %%scalar, 0", operands.data, is_indexed ? "%index, " : "")));
}

static void check_formatted_intrinsics(Check *c, bool loads)
{
    const char *result = loads ? "%r:_(<3 x s16>)" : "", *data = loads ? "" : ", %data",
               *verb = loads ? "load" : "store";
    const char *place = ", %descriptor, %offset, %zero";

    for (u32 is_typed = 0; is_typed < 2; is_typed++) {
        begin(c, "gfx942");
        const u32 format = expect_formatted_floats(c, &(FormattedAccess){loads, 3, 16});
        add_setup(c, "%%descriptor:_(<4 x s32>) = COPY s[4:7]\n%%zero:_(s32) = G_CONSTANT i32 0");
        take_generic(c, "offset", "s32", ADDRESS);
        (loads ? return_generic : take_generic)(c, loads ? "r" : "data", "<3 x s16>", RESULT);
        if (is_typed)
            run(c, "%s",
                intrinsic_call(result, TEXT("raw.tbuffer.%s", verb), TEXT("%s%s, %u, 0", data, place, format)));
        else
            run(c, "%s", intrinsic_call(result, TEXT("raw.buffer.%s.format", verb), TEXT("%s%s, 0", data, place)));
    }
}

static const u32 grid_shape[] = {2, 3, 2}, block_shape[] = {2, 4, 8};

static void begin_kernel(Check *c)
{
    begin(c, "gfx942");
    give_exec(c, all_lanes(c));
    c->keys = "machineFunctionInfo: { isEntryFunction: true }\n";
    c->grid = grid_shape;
    c->block = block_shape;
}

/* Each work-item numbers itself by its ids, and stores that number in the word of that number. */
static void check_ids(Check *c)
{
    const char *code = "%n0:_(s32) = G_CONSTANT i32 0";
    u32 items = 1;

    begin_kernel(c);
    for (u32 i = 0; i < 6; i++) {
        const char *name = TEXT("%s.id.%c", i < 3 ? "workitem" : "workgroup", "xyz"[i % 3]);
        code = TEXT("%s\n%s\n%%step%u:_(s32) = G_CONSTANT i32 %u\n%%part%u:_(s32) = G_MUL %%id%u, %%step%u\n"
                    "%%n%u:_(s32) = G_ADD %%n%u, %%part%u",
                    code, intrinsic_call(TEXT("%%id%u:_(s32)", i), name, ""), i, items * 4, i, i, i, i + 1, i, i);
        items *= i < 3 ? block_shape[i] : grid_shape[i - 3];
    }
    for (u32 i = 0; i < items; i++)
        expect_memory(c, i * 4, 4, i * 4);
    give_descriptor(c, 0, 0);
    add_finish(c, "%%n:vgpr_32 = COPY %%n6\nGLOBAL_STORE_DWORD_SADDR %%n, %%n, s[4:5], 0, 0");
    run(c, "%s", code);
}

static void check_pointer(Check *c, const char *name, u32 offset, u32 bits, Integer value, const char *less)
{
    begin_kernel(c);
    EXPECT_LANES(c, RESULT, bits, value);
    add_finish(c, "%%offset:_(s64) = G_CONSTANT i64 %u\n%%q:_(p4) = G_PTR_ADD %%p, %%offset\n%%r:_(s%u) = G_LOAD %%q",
               offset, bits);
    return_generic(c, "r", TEXT("s%u", bits), RESULT);
    if (less)
        add_finish(c, "s[48:49] = COPY %s\nv[24] = V_SUBREV_U32_e32 s[49], v[24]", less);
    run(c, "%s", intrinsic_call("%p:_(p4)", name, ""));
}

/* From AMDGPUUsage and HSA's packet: where each has the launch's shape, and the queue the LDS aperture. */
static void check_launch(Check *c)
{
    enum { PACKET_BLOCK_Y = 6, HIDDEN_GRID_X = 0, HIDDEN_BLOCK_Z = 16, QUEUE_LDS_APERTURE = 0x40 };

    check_ids(c);
    check_pointer(c, "dispatch.ptr", PACKET_BLOCK_Y, 16, block_shape[1], NULL);
    check_pointer(c, "implicitarg.ptr", HIDDEN_BLOCK_Z, 16, block_shape[2], NULL);
    /* With no arguments of its own, the hidden ones come first. */
    check_pointer(c, "kernarg.segment.ptr", HIDDEN_GRID_X, 32, grid_shape[0], NULL);
    check_pointer(c, "queue.ptr", QUEUE_LDS_APERTURE, 32, 0, "$src_shared_base");
    /* A launch is the first dispatch of the first kernel. */
    CHECK_RESULT(c, "gfx942", 64, 0, "%s\nv[24:25] = COPY %%r", intrinsic_call("%r:_(s64)", "dispatch.id", ""));
    CHECK_RESULT(c, "gfx942", 32, 0, "%s\nv[24] = COPY %%r", intrinsic_call("%r:_(s32)", "lds.kernel.id", ""));
}

static void check_refused(Check *c, const char *name, const char *arguments)
{
    begin(c, "gfx942");
    take_generic(c, "condition", "s1", A);
    run_to_error(c, "unsupported", intrinsic_call("", name, arguments));
}

void check_intrinsics(Check *c)
{
    for (u32 i = 0; i < COUNT(computations); i++) {
        EACH_ROW(id, c, computations[i].rows) {
            check_computation(c, i, operation(*id)->name, false);
            check_computation(c, i, operation(*id)->name, true);
        }
    }
    for (u32 signs = 0; signs < 4; signs++) {
        check_mixed_dot(c, 4, signs);
        check_mixed_dot(c, 8, signs);
    }
    check_byte_pair(c, "cvt.pk.fp8.f32", "V_CVT_PK_FP8_F32");
    check_byte_pair(c, "cvt.pk.bf8.f32", "V_CVT_PK_BF8_F32");
    check_quotients(c);
    check_comparisons(c);
    check_votes(c);
    check_reductions(c, 32);
    check_reductions(c, 64);
    EACH_ROW(id, c, "G_AMDGPU_BUFFER_(LOAD|STORE|ATOMIC_.*)") {
        check_buffer_intrinsic(c, operation(*id)->name, false);
        check_buffer_intrinsic(c, operation(*id)->name, true);
    }
    check_formatted_intrinsics(c, true);
    check_formatted_intrinsics(c, false);
    check_scalar_buffer_load(c, intrinsic_call("%r:_(<4 x s32>)", "s.buffer.load", ", %descriptor, %offset, 0"));
    EACH_ROW(id, c, "V_(MFMA|SMFMAC|WMMA|SWMMAC)_.*")
        if ((operation(*id)->traits & (PICKS_FORMATS | SCALED)) != PICKS_FORMATS)
            check_matrix_row(c, operation(*id), lower_case(operation(*id)->name + strlen("V_")));
    EACH_ROW(id, c, "V_CVT_(SCALEF32_.*|SR_B?F16_F32)")
        check_conversion_row(c, operation(*id), lower_case(operation(*id)->name + strlen("V_")));
    check_launch(c);
    check_refused(c, "init.exec", ", -1");
    check_refused(c, "kill", ", %condition");
}
