/* The tables in isa/: what names resolve to, and that the columns agree with one another. */
#include "isa/dpp.h"
#include "isa/relatives.h"
#include "tests/support.h"

static const Intrinsic *intrinsic_named(const char *name) { return intrinsic_derive(test_arena(), name); }
static Target target_named(const char *cpu) { return target_default(processor_find(cpu)); }

Test(tables, every_intrinsic_is_found_by_its_name_with_or_without_types)
{
    static const char *const names[] = {
#define ALU(id, name, ...) "llvm." name,
#define BUFFER(id, name, ...) "llvm.amdgcn.raw.ptr." name,
#define INTRINSIC(id, name, ...) "llvm." name,
#include "isa/intrinsics.def"
    };

    for (IntrinsicId id = 0; id < INTRINSIC_UNKNOWN; id++) {
        if (id == INTRINSIC_mfma || id == INTRINSIC_wmma || id == INTRINSIC_conversion)
            continue;
        cr_expect_eq(intrinsic_named(names[id])->id, id, "%s", names[id]);
        cr_expect_eq(intrinsic_named(TEXT("%s.v2i64.p1", names[id]))->id, id, "%s", names[id]);
    }
}

Test(tables, a_name_that_only_starts_like_an_intrinsic_is_unknown)
{
    static const char *const names[] = {
        "amdgcn.rcp",
        "llvm.amdgcn.",
        "llvm.amdgcn.rcp.legacy",
        "llvm.amdgcn.set.inactive.chain.arg",
        "llvm.amdgcn.buffer.load",
        "llvm.amdgcn.raw.buffer.load.async.lds",
        "llvm.amdgcn.raw.buffer.atomic.sub.wrap.u32",
        "llvm.amdgcn.wave.reduce.fadd",
        "llvm.amdgcn.mfma.f32.4x4x1f320",
        "llvm.amdgcn.wmma.i32.16x16x64.iu8",
    };

    for (u32 i = 0; i < COUNT(names); i++)
        cr_expect_eq(intrinsic_named(names[i])->id, INTRINSIC_UNKNOWN, "%s", names[i]);
}

Test(tables, a_buffer_or_matrix_name_gives_an_operation_and_a_form)
{
    static const struct {
        const char *name;
        OperationId operation;
        u32 form;
    } cases[] = {
        {"raw.buffer.load.v4f32", OP_LOAD_DWORD, 0},
        {"struct.ptr.atomic.buffer.load", OP_LOAD_DWORD, BUFFER_INDEXED},
        {"struct.buffer.store.format", OP_STORE_DWORD, BUFFER_INDEXED | BUFFER_FORMATTED},
        {"raw.ptr.tbuffer.load", OP_LOAD_DWORD, BUFFER_FORMATTED | BUFFER_TYPED},
        {"raw.buffer.atomic.fadd.v2f16", OP_ATOMIC_ADD_F32, 0},
        {"mfma.f32.32x32x4bf16", OP_V_MFMA_F32_32X32X4BF16, 0},
        {"mfma.f32.32x32x4bf16.1k", OP_V_MFMA_F32_32X32X4BF16_1K, 0},
        {"mfma.i32.16x16x32.i8", OP_V_MFMA_I32_16X16X32I8, 0},
        {"smfmac.f32.16x16x64.bf8.fp8", OP_V_SMFMAC_F32_16X16X64_BF8_FP8, 0},
        {"wmma.f16.16x16x16.f16.tied.v16f16.v16f16", OP_V_WMMA_F16_16X16X16_F16_TIED, 0},
    };

    for (u32 i = 0; i < COUNT(cases); i++) {
        const Intrinsic *intrinsic = intrinsic_named(TEXT("llvm.amdgcn.%s", cases[i].name));
        cr_expect_eq(intrinsic->operation, cases[i].operation, "%s", cases[i].name);
        cr_expect_eq(intrinsic->form, cases[i].form, "%s", cases[i].name);
    }
}

Test(tables, a_mirror_gives_the_same_with_its_sources_swapped)
{
    /* As halves, floats and doubles: two in order, then a NaN. */
    static const u64 values[] = {0x3ff000003f803c00, 0x4000000040004000, 0x7ff800007fc07e00};
    u32 tried = 0;

    for (OperationId id = 0; id < OP_UNKNOWN; id++) {
        const Operation *row = operation(id);
        if (!(row->traits & VOPC) || row->sources[0] != row->sources[1])
            continue;
        const OperationId mirror = operation_commuted(id);
        const bool is_wide = type_bits(row->sources[0]) == 64;
        const char *x = is_wide ? "$vgpr0_vgpr1" : "$vgpr0", *y = is_wide ? "$vgpr2_vgpr3" : "$vgpr2";
        const char *format = "%s_e32 %s, %s, implicit-def $vcc, implicit $exec";

        cr_assert_neq(mirror, OP_UNKNOWN, "%s", row->name);
        cr_expect_eq(operation_commuted(mirror), id, "%s", row->name);
        for (u32 i = 0; i < COUNT(values); i++)
            cr_expect_eq(
                evaluate("gfx90a", TEXT(format, row->name, x, y), "$vcc", values[1], values[i], 0),
                evaluate("gfx90a", TEXT(format, operation(mirror)->name, y, x), "$vcc", values[1], values[i], 0), "%s",
                row->name);
        tried++;
    }
    cr_expect_gt(tried, 0);
}

Test(tables, relatives_have_the_types_that_they_claim)
{
    for (OperationId id = 0; id < OP_UNKNOWN; id++) {
        const Operation *row = operation(id), *untied = operation(operation_untied(id));
        const Operation *half = operation(operation_unpacked(id)), *wider = operation(operation_widened(id));

        if (untied->family != FAMILY_UNKNOWN)
            cr_expect(row->traits & ~untied->traits & ACCUMULATES && untied->result == row->result, "%s", row->name);
        if (half->family != FAMILY_UNKNOWN)
            cr_expect(half->result == type_element(row->result) &&
                          operation_source_count(half) == operation_source_count(row),
                      "%s", row->name);
        if (wider->family != FAMILY_UNKNOWN)
            cr_expect(wider->bytes == 2 * row->bytes && wider->access == row->access, "%s", row->name);
    }
}

Test(tables, traits_agree_with_the_names_of_the_rows)
{
    static const struct {
        Traits trait;
        const char *start;
    } families[] = {{PSEUDO_SCALAR, "V_S_"}, {SPILL, "SI_SPILL_"}, {DEBUG_INFO, "DBG_"}, {UNITES, "S_OR_"}};

    for (OperationId id = 0; id < OP_UNKNOWN; id++) {
        const Operation *row = operation(id);
        for (u32 i = 0; i < COUNT(families); i++)
            cr_expect_eq((row->traits & families[i].trait) != 0, starts_with(row->name, families[i].start), "%s",
                         row->name);
        const bool is_swmmac = starts_with(row->name, "V_SWMMAC_");
        cr_expect_eq((row->traits & WMMA) != 0, is_swmmac || starts_with(row->name, "V_WMMA_"), "%s", row->name);
        cr_expect_eq((row->traits & SPARSE) != 0, is_swmmac || starts_with(row->name, "V_SMFMAC_"), "%s", row->name);
        if (row->traits & SIMM16)
            cr_expect_eq(simm16_value(row, -1), ends_with(row->name, "U32") ? UINT16_MAX : -1, "%s", row->name);
    }
}

Test(tables, a_row_and_an_encoding_spell_an_opcode_of_that_row)
{
    for (OperationId id = 0; id < OP_UNKNOWN; id++) {
        if (!(operation(id)->traits & (VOP1 | VOP2 | VOPC | VOP3)))
            continue;
        const Opcode *opcode = opcode_derive(test_arena(), opcode_name(test_arena(), id, FORM_E64));
        cr_expect(opcode->id == id && opcode->form == FORM_E64, "%s", opcode->name);
    }
}

Test(tables, memory_rows_have_a_feature_and_a_cache_policy)
{
    static const struct {
        const char *name, *with, *without;
        i8 policy;
    } cases[] = {
        {"FLAT_LOAD_SHORT_D16", "gfx900", "gfx803", 3},
        {"BUFFER_STORE_BYTE_D16_HI_OFFEN", "gfx900", "gfx803", 5},
        {"S_STORE_DWORD_IMM", "gfx90a", "gfx1100", 3},
        {"DS_READ_U8_D16", "gfx900", "gfx803", -1},
    };

    for (u32 i = 0; i < COUNT(cases); i++) {
        const Opcode *opcode = opcode_derive(test_arena(), cases[i].name);
        cr_expect(opcode_exists_on(opcode, target_named(cases[i].with)), "%s", opcode->name);
        cr_expect_not(opcode_exists_on(opcode, target_named(cases[i].without)), "%s", opcode->name);
        cr_expect_eq(opcode->place[ROLE_CACHE_POLICY], cases[i].policy, "%s", opcode->name);
    }
}

Test(tables, dpp_and_swizzles_pick_their_lanes)
{
    static const struct {
        u32 control, lane, source;
    } controls[] =
        {
            {0x1b, 5, 6}, /* quad_perm:[3,2,1,0] */
            {0x101, 14, 15}, {0x101, 15, DPP_OUT_OF_RANGE},
            {0x113, 19, 16}, {0x113, 18, DPP_OUT_OF_RANGE},
            {0x121, 16, 31}, {0x130, 63, DPP_OUT_OF_RANGE},
            {0x134, 63, 0},  {0x138, 16, 15},
            {0x13c, 0, 63},  {0x140, 17, 30},
            {0x141, 17, 22}, {0x142, 40, 31},
            {0x143, 60, 31}, {0x155, 40, 37},
            {0x163, 40, 43}, {0x131, 0, DPP_UNKNOWN_CONTROL},
        },
      patterns[] = {
          {0x041f, 34, 35}, /* neighbours swap */
          {0x00a0, 60, 37}, /* lane 5 is broadcast */
          {0x801b, 5, 6},   {0xc020, 31, 0}, {0xc420, 32, 63}, {0xe000, 1, 16},
      };

    for (u32 i = 0; i < COUNT(controls); i++)
        cr_expect_eq(dpp_source_lane(controls[i].control, controls[i].lane, 64), controls[i].source, "%#x",
                     controls[i].control);
    for (u32 i = 0; i < COUNT(patterns); i++)
        cr_expect_eq(swizzle_source_lane(patterns[i].control, patterns[i].lane), patterns[i].source, "%#x",
                     patterns[i].control);
}

Test(tables, each_generation_has_its_own_dpp_controls)
{
    /* All have 256 permutations of a quad, three shifts by 1 to 15, and two mirrors. */
    enum { COMMON = 256 + 3 * 15 + 2, ACROSS_ROWS = 6, ONE_FOR_EACH_LANE = 16, FIELD_VALUES = 512 };
    static const struct {
        const char *cpu;
        u32 count;
    } cases[] = {{"gfx900", COMMON + ACROSS_ROWS},
                 {"gfx90a", COMMON + ACROSS_ROWS + ONE_FOR_EACH_LANE},
                 {"gfx1100", COMMON + 2 * ONE_FOR_EACH_LANE}};

    for (u32 i = 0; i < COUNT(cases); i++) {
        u32 count = 0;
        for (u32 control = 0; control < FIELD_VALUES; control++)
            count += dpp_exists_on(control, target_named(cases[i].cpu));
        cr_expect_eq(count, cases[i].count, "%s", cases[i].cpu);
    }
}

Test(tables, no_two_launch_arguments_share_a_bit)
{
    for (Argument a = 0; a < ARG_COUNT; a++) {
        const LaunchArgument *one = launch_argument(a);
        cr_expect_eq(one->waiver != NULL, one->reg.bits != 0, "%s", one->key);
        for (Argument b = 0; b < a; b++) {
            const LaunchArgument *other = launch_argument(b);
            cr_expect_not(phys_overlap(one->reg, other->reg) && one->mask & other->mask, "%s", one->key);
        }
    }
}

static const Module *module_with(const char *ir)
{
    return parsed(TEXT("--- |\n  %s\n...\n", replaced(ir, "\n", "\n  ")));
}

Test(tables, the_reader_resolves_conventions_and_systems)
{
    static const struct {
        const char *word, *triple;
        Convention convention;
        Os os;
    } cases[] = {
        {"fastcc", "amdgcn-amd-amdhsa", CONVENTION_C, OS_HSA},
        {"spir_kernel", "amdgcn--amdpal", CONVENTION_KERNEL, OS_PAL},
        {"amdgpu_cs", "amdgcn-mesa-mesa3d", CONVENTION_CS, OS_MESA},
        {"amdgpu_cs_chain", "amdgcn--", CONVENTION_CS_CHAIN, OS_NONE},
        {"amdgpu_gfx_whole_wave", "amdgcn", CONVENTION_GFX_WHOLE_WAVE, OS_NONE},
        {"amdgpu_novel", "amdgcn", CONVENTION_UNKNOWN, OS_NONE},
    };

    for (u32 i = 0; i < COUNT(cases); i++) {
        const Module *module =
            module_with(TEXT("target triple = \"%s\"\ndeclare %s void @f()", cases[i].triple, cases[i].word));
        cr_expect_eq(ir_convention(ir_find(&module->ir, "f")), cases[i].convention, "%s", cases[i].word);
        cr_expect_eq(module->ir.os, cases[i].os, "%s", cases[i].triple);
    }
}

Test(tables, an_attribute_is_found_by_its_whole_name)
{
    const Module *module = module_with(
        "declare void @f() alignstack(32) \"own\"=\"1, 2\" #0\n"
        "attributes #0 = { memory(argmem: read) \"bare\" \"note\"=\"noreturn\" \"on\"=\"true\" norecurse }");
    const IrSymbol *f = ir_find(&module->ir, "f");

    cr_expect_str_eq(ir_attribute(f, "alignstack"), "32");
    cr_expect_str_eq(ir_attribute(f, "own"), "1, 2");
    cr_expect_str_eq(ir_attribute(f, "bare"), "");
    cr_expect_str_eq(ir_attribute(f, "norecurse"), "");
    cr_expect_null(ir_attribute(f, "noreturn"));
    cr_expect_null(ir_attribute(f, "read"));
    cr_expect(ir_attribute_is_true(f, "on"));
    cr_expect_not(ir_attribute_is_true(f, "bare"));
}
