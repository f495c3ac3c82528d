#include "isa/mir/read.h"
#include "tests/support.h"

static Target target_of(const char *cpu, const char *attributes)
{
    Target target = target_default(processor_find(cpu));

    target_apply_attributes(&target, attributes);
    return target;
}

Test(target, the_last_mention_of_a_feature_wins)
{
    static const struct {
        const char *cpu, *given, *canonical;
    } cases[] = {
        {"gfx1100", "+wavefrontsize64,-wavefrontsize64", "+wavefrontsize32"},
        {"gfx1100", "-wavefrontsize64,+wavefrontsize64,-wavefrontsize32", "+wavefrontsize64"},
        {"gfx1100", "+cumode,-cumode,-enable-flat-scratch,-sramecc,+xnack", "+wavefrontsize32"},
        {"gfx1100", "cumode,,+cumode-not", "+wavefrontsize32,+cumode"},
        {"gfx1200", "-architected-sgprs,+wavefrontsize64", "+wavefrontsize64"},
        {"gfx1010", "-xnack", "+wavefrontsize32,-xnack"},
        {"gfx900", "+wavefrontsize32,-wavefrontsize64,+cumode,+sramecc", "+wavefrontsize64"},
        {"gfx900", "+architected-sgprs,+enable-flat-scratch",
         "+wavefrontsize64,+enable-flat-scratch,+architected-sgprs"},
        {"gfx90a", "+enable-flat-scratch,-enable-flat-scratch,-sramecc,+sramecc", "+wavefrontsize64"},
        {"gfx90a", "-unaligned-access-mode,-xnack,-sramecc", "+wavefrontsize64,-sramecc,-xnack,-unaligned-access-mode"},
    };

    for (u32 i = 0; i < COUNT(cases); i++) {
        cr_expect_str_eq(target_attributes(test_arena(), target_of(cases[i].cpu, cases[i].given)), cases[i].canonical);
        cr_expect_str_eq(target_attributes(test_arena(), target_of(cases[i].cpu, cases[i].canonical)),
                         cases[i].canonical);
    }
    cr_expect(target_of("gfx942", NULL).sram_ecc);
    cr_expect_not(target_of("gfx900", "+sramecc").sram_ecc);
}

Test(target, a_feature_that_would_change_the_processor_is_refused)
{
    static const struct {
        const char *cpu, *given, *refused;
    } cases[] = {
        {"gfx1200", "+cumode,+dynamic-vgpr", "dynamic-vgpr"},
        {"gfx1200", "+dynamic-vgpr,-dynamic-vgpr,+packed-tid,+allocate1_5xvgprs,+gfx12-insts", ""},
        {"gfx1200", "-architected-sgprs", "architected-sgprs"},
        {"gfx1150", "+allocate1_5xvgprs", "allocate1_5xvgprs"},
        {"gfx900", "+packed-tid", "packed-tid"},
        {"gfx942", "-architected-flat-scratch", "architected-flat-scratch"},
        {"gfx1030", "+architected-flat-scratch", ""},
    };
    Module *module = parsed(document_of("S_ENDPGM 0"));

    for (u32 i = 0; i < COUNT(cases); i++)
        cr_expect_str_eq(target_refused_feature(target_of(cases[i].cpu, NULL), cases[i].given) ?: "", cases[i].refused);
    cr_expect(target_of("gfx1030", "+architected-flat-scratch").flat_scratch);
    cr_expect_not(module_set_targets(module, "gfx900", "+packed-tid"));
    EXPECT_CONTAINS(module->error, "cannot change the feature 'packed-tid' of gfx900");
}

static Target target_in(const char *text, const char *attributes)
{
    Module *module = parsed(text);

    cr_assert(!module->error && module_set_targets(module, "gfx1100", attributes), "%s", module->error);
    return module->functions.at[0]->target;
}

Test(target, the_list_rebuilds_a_target_over_the_functions_own_features)
{
    const char *text = TEXT("--- |\n  target triple = \"amdgcn--\"\n  define void @f() #0 { ret void }\n"
                            "  attributes #0 = { \"target-features\"=\"%s+cumode,+wavefrontsize64\" }\n...\n%s",
                            repeated("+dpp,", 1000), document_of("S_ENDPGM 0"));
    const Target own = target_in(text, NULL),
                 overridden = target_in(text, "-cumode,-wavefrontsize64,+unaligned-access-mode"),
                 rebuilt = target_in(text, target_attributes(test_arena(), overridden));

    cr_expect(own.cu_mode && own.lanes == 64 && !own.unaligned_access);
    cr_expect(!overridden.cu_mode && overridden.lanes == 32 && overridden.unaligned_access);
    cr_expect(!rebuilt.cu_mode && rebuilt.lanes == 32 && rebuilt.unaligned_access);
}

Test(target, halves_and_encodings_of_special_registers_read)
{
    static const struct {
        const char *name;
        PhysReg reg;
    } cases[] = {
        {"m0_hi16", {UNIT_M0, 16, 16}},
        {"m0_gfx11plus", {UNIT_M0, 32, 0}},
        {"exec_hi_lo16", {UNIT_EXEC + 1, 16, 0}},
        {"src_shared_base_hi", {UNIT_SHARED_BASE + 1, 32, 0}},
        {"ttmp9_gfx9plus", {UNIT_TTMP + 9, 32, 0}},
    };
    PhysReg reg;

    for (u32 i = 0; i < COUNT(cases); i++)
        cr_expect(phys_parse(cases[i].name, strlen(cases[i].name), &reg) && phys_equal(reg, cases[i].reg), "%s",
                  cases[i].name);
    cr_expect_not(phys_parse("vgpr0_vi", strlen("vgpr0_vi"), &reg));
    cr_expect_not(phys_parse("vcc_hi16", strlen("vcc_hi16"), &reg));
}

Test(target, a_run_line_names_its_processor_in_the_triple)
{
    const char *attributes;
    const Processor *processor =
        run_line_processor(test_arena(), "# RUN: llc -mtriple=amdgpu9.50-amd-amdhsa %s", &attributes);

    cr_expect_eq(processor, processor_find("gfx950"));
}
