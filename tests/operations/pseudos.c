/* The compiler's pseudos, and the special rows that move or compute within a lane. */
#include "tests/operations/families.h"

/* RESULT's two words come from these VGPRs. -1 leaves one as it was. */
static const struct {
    const char *cpu, *code;
    int from[2];
} vector_moves[] = {
    {"gfx942", "v[24:25] = COPY v[2:3]", {2, 3}},
    {"gfx942", "v[24] = WQM v[1]\nv[25] = SOFT_WQM v[2]", {1, 2}},
    {"gfx942", "v[24] = STRICT_WWM v[1]", {1, -1}},
    {"gfx942", "v[24:25] = V_MOV_B64_PSEUDO v[2:3]", {2, 3}},
    {"gfx942", "%r:vreg_64 = REG_SEQUENCE v[5], %subreg.sub1, v[7], %subreg.sub0\nv[24:25] = COPY %r", {7, 5}},
    {"gfx942", "%r:vreg_64 = INSERT_SUBREG v[2:3], v[7], %subreg.sub1\nv[24:25] = COPY %r", {2, 7}},
    {"gfx942", "%r:vreg_64 = EXTRACT_SUBREG v[4:7], %subreg.sub1_sub2\nv[24:25] = COPY %r", {5, 6}},
    {"gfx942", "%r:vreg_64 = SUBREG_TO_REG 0, v[7], %subreg.sub1\nv[24] = COPY %r.sub1", {7, -1}},
    {"gfx942", "v[24], v[25] = V_SWAP_B32 v[25], v[24]", {25, 24}},
    {"gfx942",
     "a[3] = V_ACCVGPR_WRITE_B32_e64 v[1]\na[4] = V_ACCVGPR_MOV_B32 a[3]\nv[24] = V_ACCVGPR_READ_B32_e64 a[4]",
     {1, -1}},
    {"gfx942",
     "SI_SPILL_V64_SAVE v[2:3], %stack.0, s[32], 0\nSI_SPILL_V32_SAVE v[7], %stack.0, s[32], 8\n"
     "v[24:25] = SI_SPILL_V64_RESTORE %stack.0, s[32], 4",
     {3, 7}},
    {"gfx942",
     "%r:vgpr_32 = COPY v[1]\nINLINEASM &\"\", 0, 10, def %s:vgpr_32, 2147483657, %r(tied-def 3)\nv[24] = COPY %s",
     {1, -1}},
};

static const char spill_slots[] = "stack: [{ id: 0, type: spill-slot, size: 16, alignment: 4 }]\n";

static void check_vector_moves(Check *c)
{
    for (u32 i = 0; i < COUNT(vector_moves); i++) {
        begin(c, vector_moves[i].cpu);
        c->keys = spill_slots;
        for (u32 word = 0; word < 2; word++)
            if (vector_moves[i].from[word] >= 0)
                EXPECT_LANES(c, RESULT + word, 32, LANE_HAS((u32)vector_moves[i].from[word], 32));
        run(c, "%s", vector_moves[i].code);
    }
    CHECK_RESULT(c, "gfx1100", 32, mirrored(LANE_HAS(RESULT, 32), 32, 16),
                 "v[24]_lo16, v[24]_hi16 = V_SWAP_B16 v[24]_hi16, v[24]_lo16");
    CHECK_RESULT(c, "gfx942", 32, -7, "v[24] = AV_MOV_B32_IMM_PSEUDO -7");
    CHECK_RESULT(c, "gfx942", 64, joined(3, 64, 32), "v[24:25] = AV_MOV_B64_IMM_PSEUDO %s", number(joined(3, 64, 32)));
}

/* These do not heed EXEC. */
static void check_whole_wave_moves(Check *c)
{
    static const char *const codes[] = {
        "v[24] = WWM_COPY v[1]",
        "SI_SPILL_WWM_V32_SAVE v[1], %stack.0, s[32], 0\nv[24] = SI_SPILL_WWM_V32_RESTORE %stack.0, s[32], 0"};

    for (u32 i = 0; i < COUNT(codes); i++) {
        begin(c, "gfx942");
        c->keys = spill_slots;
        EACH_IN_WAVE(lane, c)
            expect_vector(c, RESULT, lane, 32, LANE_HAS(1, 32));
        run(c, "%s", codes[i]);
    }
}

#define CHECK_SCALAR(c, cpu, bits, value, ...) \
    do { \
        begin(c, cpu); \
        c->keys = spill_slots; \
        expect_scalar(c, RESULT, bits, value); \
        run(c, __VA_ARGS__); \
    } while (0)

static void check_scalar_moves(Check *c)
{
    const Integer constant = draw_bits(c);

    CHECK_SCALAR(c, "gfx942", 64, constant, "s[24:25] = S_MOV_B64_IMM_PSEUDO %s", number(constant));
    CHECK_SCALAR(c, "gfx1100", 32, scalar(c, 1, 32), "s[24] = S_INVERSE_BALLOT_U32 s[1]");
    CHECK_SCALAR(c, "gfx942", 64, scalar(c, 2, 64), "s[24:25] = S_INVERSE_BALLOT_U64 s[2:3]");
    CHECK_SCALAR(c, "gfx942", 64, scalar(c, 2, 64),
                 "SI_SPILL_S64_SAVE s[2:3], %%stack.0\ns[24:25] = SI_SPILL_S64_RESTORE %%stack.0");
    begin(c, "gfx942");
    c->expected.m0 = (u32)scalar(c, 1, 32);
    run(c, "SI_INIT_M0 s[1]");
    begin(c, "gfx942");
    c->expected.exec = (u64)constant;
    run(c, "SI_INIT_EXEC %s", number(constant));
}

/* The SCC and VCC that these clobber are put back. */
static void begin_clobbering(Check *c)
{
    begin(c, "gfx942");
    add_finish(c, "S_CMP_LG_U32 %u, 0\n$vcc = S_MOV_B64_IMM_PSEUDO %s", c->before.scc, number(c->before.vcc));
    give_scalar(c, A, 64, draw_operand(c, T_I64));
    give_scalar(c, B, 64, draw_operand(c, T_I64));
    GIVE_LANES(c, A, 64, draw_operand(c, T_I64));
    GIVE_LANES(c, B, 64, draw_operand(c, T_I64));
}

static void check_sums(Check *c, const char *name, int sign)
{
    begin_clobbering(c);
    expect_scalar(c, RESULT, 64, scalar(c, A, 64) + sign * scalar(c, B, 64));
    EXPECT_LANES(c, RESULT, 64, LANE_HAS(A, 64) + sign * LANE_HAS(B, 64));
    run(c, "s[24:25] = S_%s_U64_PSEUDO s[0:1], s[8:9]\nv[24:25] = V_%s_U64_PSEUDO v[0:1], v[8:9]", name, name);

    /* A uniform carry is a lane mask, whose idle lanes say nothing. */
    for (u32 takes_carry = 0; takes_carry < 2; takes_carry++) {
        const u32 carry = takes_carry * draw(c, 2);
        begin_clobbering(c);
        give_exec(c, all_lanes(c));
        give_scalar(c, MASK_IN, 64, carry ? -1 : 0);
        const Integer exact = scalar(c, A, 32) + sign * (scalar(c, B, 32) + carry);
        expect_scalar(c, RESULT, 32, exact);
        expect_scalar(c, MASK_OUT, 64, overflows(exact, 32, false) ? -1 : 0);
        if (takes_carry)
            run(c, "s[24], m[14] = S_%s_CO_PSEUDO s[0], s[8], m[12]", name);
        else
            run(c, "s[24], m[14] = S_U%sO_PSEUDO s[0], s[8]", name);
    }
}

static void check_truncation(Check *c, ValueType from, ValueType to, Rounding *rounding, const char *code)
{
    begin(c, "gfx1030");
    GIVE_LANES(c, A, type_bits(from), draw_operand(c, from));
    EXPECT_LANES(c, RESULT, type_bits(to), encoded_by(rounding, decoded(LANE_HAS(A, 64), from), to));
    take_generic(c, "a", TEXT("s%u", type_bits(from)), A);
    if (*code == '%')
        return_generic(c, "r", TEXT("s%u", type_bits(to)), RESULT);
    else if (to == T_F16)
        c->open_bits[RESULT] = ~(u32)UINT16_MAX;
    run(c, "%s", code);
}

static void check_roundings(Check *c)
{
    enum { MODE_ROUNDING = 1 | 3 << 11 /* hardware register 1, four bits from bit 0 */ };
    static const struct {
        Rounding *rounding;
        u32 in_mode, in_llvm;
    } modes[] = {{rint, 0, 1}, {ceil, 1, 2}, {floor, 2, 3}, {trunc, 3, 0}};
    const char *convert = "v[24] = V_CVT_F32_F64_e32 v[0:1]";

    for (u32 i = 0; i < COUNT(modes); i++) {
        Rounding *rounding = modes[i].rounding;
        const u32 mode = modes[i].in_mode, both = mode << 2 | mode;
        check_truncation(c, T_F32, T_F16, rounding, TEXT("v[24] = FPTRUNC_ROUND_F16_F32_PSEUDO v[0], %u", mode));
        check_truncation(c, T_F64, T_F32, rounding, TEXT("v[24] = FPTRUNC_ROUND_F32_F64_PSEUDO v[0:1], %u", mode));
        check_truncation(c, T_F32, T_F16, rounding,
                         TEXT("%%r:_(s16) = G_INTRINSIC_FPTRUNC_ROUND %%a, %u", modes[i].in_llvm));
        check_truncation(c, T_F64, T_F32, rounding, TEXT("S_ROUND_MODE %u\n%s", both, convert));
        check_truncation(c, T_F64, T_F32, rounding,
                         TEXT("S_SETREG_IMM32_B32 %u, %d\n%s", both, MODE_ROUNDING, convert));
    }
    check_truncation(c, T_F32, T_F16, ceil, "v[24] = FPTRUNC_UPWARD_PSEUDO v[0]");
    check_truncation(c, T_F32, T_F16, floor, "v[24] = FPTRUNC_DOWNWARD_PSEUDO v[0]");
    check_truncation(c, T_F32, T_F16, ceil, "%r:_(s16) = G_FPTRUNC_ROUND_UPWARD %a");
    check_truncation(c, T_F32, T_F16, floor, "%r:_(s16) = G_FPTRUNC_ROUND_DOWNWARD %a");
}

static void check_mode_fields(Check *c)
{
    enum { LOW_BYTE = 1 | 7 << 11, DENORMALS = 1 | 4 << 6 | 3 << 11, FLUSH_ONLY_F32 = 12 };

    CHECK_SCALAR(c, "gfx942", 32, field(scalar(c, 0, 32), 4, 4), "S_SETREG_B32 s[0], %d\ns[24] = S_GETREG_B32 %d",
                 LOW_BYTE, DENORMALS);
    CHECK_RESULT(c, "gfx942", 32, field(scalar(c, 0, 32), 4, 4), "%%x:_(s32) = COPY s[0]\n%s\n%s\nv[24] = COPY %%r",
                 intrinsic_call("", "s.setreg", TEXT(", %d, %%x", LOW_BYTE)),
                 intrinsic_call("%r:_(s32)", "s.getreg", TEXT(", %d", DENORMALS)));
    begin(c, "gfx1030");
    GIVE_LANES(c, A, 32, draw_operand(c, T_F32));
    EXPECT_LANES(c, RESULT, 32, encoded(2 * zero_if_denormal(decoded(LANE_HAS(A, 32), T_F32), T_F32), T_F32));
    run(c, "S_DENORM_MODE %d\nv[24] = V_ADD_F32_e32 v[0], v[0]", FLUSH_ONLY_F32);
}

/* Each finds element 1 + index of the tuple in registers 16 to 23, where s[1] and M0 have the index. */
static const struct {
    const char *cpu, *code;
    char file;
    bool writes; /* from register 2, else it reads into RESULT */
    u32 bits;
} indexings[] = {
    {"gfx1100", "s[24] = S_MOVRELS_B32 s[17], implicit $m0, implicit s[16:23]", 's', false, 32},
    {"gfx1100", "s[24:25] = S_MOVRELS_B64 s[18:19], implicit $m0, implicit s[16:23]", 's', false, 64},
    {"gfx1100", "S_MOVRELD_B32 s[17], s[2], implicit $m0, implicit-def s[16:23], implicit s[16:23]", 's', true, 32},
    {"gfx1100", "S_MOVRELD_B64 s[18:19], s[2:3], implicit $m0, implicit-def s[16:23], implicit s[16:23]", 's', true,
     64},
    {"gfx1100", "s[16:23] = S_INDIRECT_REG_WRITE_MOVREL_B32_V8 s[16:23], s[2], %subreg.sub1", 's', true, 32},
    {"gfx1100", "s[16:23] = S_INDIRECT_REG_WRITE_MOVREL_B64_V4 s[16:23], s[2:3], %subreg.sub2_sub3", 's', true, 64},
    {"gfx1100", "v[24] = V_MOVRELS_B32_e32 v[17], implicit $m0, implicit v[16:23]", 'v', false, 32},
    {"gfx1100", "V_MOVRELD_B32_e32 v[17], v[2], implicit $m0, implicit-def v[16:23], implicit v[16:23]", 'v', true, 32},
    {"gfx1100", "v[16:23] = V_INDIRECT_REG_WRITE_MOVREL_B32_V8 v[16:23], v[2], %subreg.sub1", 'v', true, 32},
    {"gfx942", "v[24] = V_INDIRECT_REG_READ_GPR_IDX_B32_V8 v[16:23], s[1], %subreg.sub1", 'v', false, 32},
    {"gfx942", "v[16:23] = V_INDIRECT_REG_WRITE_GPR_IDX_B32_V8 v[16:23], v[2], s[1], %subreg.sub1", 'v', true, 32},
    {"gfx942", "v[24] = SI_INDIRECT_SRC_V8 v[16:23], s[1], 1", 'v', false, 32},
    {"gfx942", "v[16:23] = SI_INDIRECT_DST_V8 v[16:23], s[1], 1, v[2]", 'v', true, 32},
    {"gfx942",
     "$m0 = S_MOV_B32 0\nS_SET_GPR_IDX_ON s[1], 1\n"
     "v[24] = V_MOV_B32_indirect_read v[17], implicit $m0, implicit v[16:23]\nS_SET_GPR_IDX_OFF\nv[0] = V_MOV_B32_e32 "
     "v[0]",
     'v', false, 32},
    {"gfx942",
     "$m0 = S_MOV_B32 0\nS_SET_GPR_IDX_ON s[1], 8\n"
     "V_MOV_B32_indirect_write v[17], v[2], implicit $m0, implicit-def v[16:23], implicit v[16:23]\nS_SET_GPR_IDX_OFF",
     'v', true, 32},
};

static void check_indexing(Check *c, u32 i)
{
    enum { TUPLE = 16, TUPLE_WORDS = 8, WRITTEN = 2 };
    const u32 bits = indexings[i].bits, words = bits / 32, index = draw(c, TUPLE_WORDS / words - 1) * words;
    const u32 element = TUPLE + words + index;
    const u32 to = indexings[i].writes ? element : RESULT, from = indexings[i].writes ? WRITTEN : element;

    begin(c, indexings[i].cpu);
    give_scalar(c, 1, 32, index);
    c->before.m0 = c->expected.m0 = index;
    add_finish(c, "$m0 = COPY s[1]");
    if (indexings[i].file == 's')
        expect_scalar(c, to, bits, scalar(c, from, bits));
    else
        EXPECT_LANES(c, to, bits, LANE_HAS(from, bits));
    run(c, "%s", indexings[i].code);
}

/* From the second register of one tuple to the third of another, each with an index of its own or both with one. */
static void check_relative_moves(Check *c)
{
    enum { FROM = 9, TO = 18 };
    const u32 source = draw(c, 6), destination = draw(c, 6);
    const char *tuples = "implicit $m0, implicit-def @[16:23], implicit @[16:23], implicit @[8:15]";
    const char *vectors = all_replaced(tuples, "@", "v");

    begin(c, "gfx1100");
    c->before.m0 = c->expected.m0 = source;
    EXPECT_LANES(c, TO + source, 32, LANE_HAS(FROM + source, 32));
    run(c, "V_MOVRELSD_B32_e32 v[18], v[9], %s", vectors);
    for (u32 swaps = 0; swaps < 2; swaps++) {
        begin(c, "gfx1100");
        c->before.m0 = c->expected.m0 = source | destination << 16;
        EXPECT_LANES(c, TO + destination, 32, LANE_HAS(FROM + source, 32));
        if (swaps) {
            EXPECT_LANES(c, FROM + source, 32, LANE_HAS(TO + destination, 32));
            run(c, "v[18], v[9] = V_SWAPREL_B32 v[9], v[18], %s, implicit-def v[8:15]", vectors);
            continue;
        }
        expect_scalar(c, TO + destination, 32, scalar(c, FROM + source, 32));
        run(c, "V_MOVRELSD_2_B32_e32 v[18], v[9], %s\ns[18] = S_MOVRELSD_2_B32 s[9], %s", vectors,
            all_replaced(tuples, "@", "s"));
    }
}

static void check_masked_differences(Check *c, bool is_intrinsic)
{
    const Lanewise one = lanewise_for_valu("V_MSAD_U8");

    begin(c, "gfx942");
    GIVE_LANES(c, B, 32, draw_operand(c, T_I32));
    EACH_ACTIVE(lane, c) {
        for (u32 i = 0; i < 4; i++) {
            const Operands in = {{field(LANE_HAS(A, 64), i * 8, 32), LANE_HAS(B, 32), LANE_HAS(C + i, 32)}};
            expect_vector(c, RESULT + i, lane, 32, one.reference->answer(&in).integer);
        }
    }
    if (!is_intrinsic) {
        run(c, "v[24:27] = V_MQSAD_U32_U8_e64 v[0:1], v[8], v[16:19], 0");
        return;
    }
    take_generic(c, "a", "s64", A);
    take_generic(c, "b", "s32", B);
    take_generic(c, "c", "<4 x s32>", C);
    return_generic(c, "r", "<4 x s32>", RESULT);
    run(c, "%s", intrinsic_call("%r:_(<4 x s32>)", "mqsad.u32.u8", ", %a, %b, %c"));
}

/* AMDGPUUsage's extended values of FLT_ROUNDS count the twelve unequal pairs from 8 on, by f32's mode first. */
static void check_generic_mode(Check *c, u32 single, u32 other)
{
    const u32 value = single == other ? (single + 1) % 4 : 8 + single * 3 + other - (other > single);

    begin(c, "gfx942");
    EXPECT_LANES(c, RESULT, 32, value);
    EXPECT_LANES(c, RESULT + 1, 32, 0x3f0 | other << 2 | single);
    add_setup(c, "%%value:_(s32) = G_CONSTANT i32 %u", value);
    return_generic(c, "r", "s32", RESULT);
    return_generic(c, "mode", "s32", RESULT + 1);
    run(c, "G_SET_ROUNDING %%value\n%%r:_(s32) = G_GET_ROUNDING\n%%mode:_(s32) = G_GET_FPMODE");
}

/* Each way to a variable's address must lead to its value. */
static void check_addresses(Check *c)
{
    static const char *const codes[] = {
        "s[48:49] = SI_PC_ADD_REL_OFFSET target-flags(amdgpu-rel32-lo) @table, target-flags(amdgpu-rel32-hi) @table",
        "s[48:49] = S_GETPC_B64\ns[48] = S_ADD_U32 s[48], target-flags(amdgpu-rel32-lo) @table + 4\n"
        "s[49] = S_ADDC_U32 s[49], target-flags(amdgpu-rel32-hi) @table + 12",
        "%p:_(p4) = G_GLOBAL_VALUE @table\ns[48:49] = COPY %p"};

    for (u32 i = 0; i < COUNT(codes); i++) {
        begin(c, "gfx942");
        c->ir = "@other = addrspace(4) constant i32 1\n  @table = addrspace(4) constant [2 x i32] [i32 20, i32 30]";
        expect_scalar(c, RESULT, 64, joined(20, 30, 32));
        add_finish(c, "s[24:25] = S_LOAD_DWORDX2_IMM s[48:49], 0, 0\nS_CMP_LG_U32 %u, 0", c->before.scc);
        run(c, "%s", codes[i]);
    }
    CHECK_RESULT(c, "gfx942", 32, 0, "s[48:49] = S_GETPC_B64\n%s\nv[24] = COPY %%r\nv[24] = V_XOR_B32_e32 s[48], v[24]",
                 TEXT("%s\n%%r:_(s32) = G_TRUNC %%pc", intrinsic_call("%pc:_(s64)", "s.getpc", "")));
    begin(c, "gfx942");
    c->keys = "machineFunctionInfo: { ldsSize: 96 }\n";
    expect_scalar(c, RESULT, 32, 96);
    EXPECT_LANES(c, RESULT, 32, 96);
    run(c, "s[24] = GET_GROUPSTATICSIZE\n%s\nv[24] = COPY %%r", intrinsic_call("%r:_(s32)", "groupstaticsize", ""));
}

void check_pseudos(Check *c)
{
    enum { ROUNDS = 8 };

    check_vector_moves(c);
    check_whole_wave_moves(c);
    check_scalar_moves(c);
    CHECK_RESULT(c, "gfx942", 64, LANE_HAS(field(scalar(c, MASK_IN, 64), lane, 1) ? B : A, 64),
                 "v[24:25] = V_CNDMASK_B64_PSEUDO v[0:1], v[8:9], m[12]");
    for (u32 round = 0; round < ROUNDS; round++) {
        check_sums(c, "ADD", 1);
        check_sums(c, "SUB", -1);
        for (u32 i = 0; i < COUNT(indexings); i++)
            check_indexing(c, i);
        check_relative_moves(c);
        check_masked_differences(c, round % 2);
    }
    for (u32 modes = 0; modes < 16; modes++)
        check_generic_mode(c, modes % 4, modes / 4);
    check_roundings(c);
    check_mode_fields(c);
    check_addresses(c);
}
