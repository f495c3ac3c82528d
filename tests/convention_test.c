#include "isa/mir/convention.h"
#include "tests/support.h"

static u32 unit_named(const char *name)
{
    PhysReg reg;

    cr_assert(phys_parse(name, strlen(name), &reg), "%s", name);
    return reg.unit;
}

Test(convention, keys_tell_the_release)
{
    static const struct {
        const char *keys;
        Release release;
    } cases[] = {
        {"", RELEASE_UNTOLD},
        {"hasEHCatchret: false\n", 16},
        {"hasEHCatchret: false\nisOutlined: false\n", 17},
        {"hasEHCatchret: false\nframeInfo: { isCalleeSavedInfoValid: false }\n", 19},
        {"hasEHCatchret: false\nnoPhis: true\n", 20},
        {"machineFunctionInfo: { dynamicVGPRBlockSize: 0 }\n", 21},
        {"machineFunctionInfo: { dynamicVGPRBlockSize: 0, numWaveDispatchSGPRs: 0 }\n", 22},
        {"hasEHCatchret: false\nhasEHContTarget: false\n", RELEASE_UNTOLD},
    };

    for (u32 i = 0; i < COUNT(cases); i++)
        cr_expect_eq(function_of("gfx90a", TEXT("%sbb.0:\nS_ENDPGM 0", cases[i].keys))->release, cases[i].release, "%s",
                     cases[i].keys);
}

Test(convention, each_call_has_its_own_custom_mask)
{
    static const char *const lists[] = {"$vgpr1", "$vgpr1", "$vgpr1,$vgpr2", "$vgpr2"};
    const char *body = "bb.0:";

    for (u32 i = 0; i < COUNT(lists); i++)
        body = TEXT("%s\n$sgpr30_sgpr31 = SI_CALL $sgpr4_sgpr5, 0, CustomRegMask(%s), implicit $vgpr0", body, lists[i]);
    const Function *function = function_of("gfx90a", body);
    const Inst *call = function->blocks.at[0]->first;
    for (u32 i = 0; i < COUNT(lists); i++, call = call->next) {
        cr_expect_eq(call_preserves(function, call, unit_named("vgpr1")), i != 3, "%u", i);
        cr_expect_eq(call_preserves(function, call, unit_named("vgpr2")), i >= 2, "%u", i);
    }
}

Test(convention, a_call_keeps_what_its_mask_and_release_say)
{
    static const char old[] = "hasEHCatchret: false\n", custom[] = "CustomRegMask($sgpr4_sgpr5,$vgpr1,$vgpr2_lo16)";
    static const struct {
        const char *keys, *mask, *kept, *lost;
    } cases[] = {
        {"", "csr_amdgpu", "sgpr39", "sgpr40"},
        {"", "csr_amdgpu", "sgpr105", "sgpr95"},
        {old, "csr_amdgpu", "sgpr40", "sgpr29"},
        {"", "csr_amdgpu", "vgpr40", "agpr32"},
        {"", "csr_amdgpu_gfx90ainsts", "agpr32", "agpr31"},
        {"", "csr_amdgpu_si_gfx", "sgpr4", "sgpr34"},
        {"", "csr_amdgpu_noregs", "sgpr32", "vgpr40"},
        {"", custom, "sgpr5", "sgpr30"},
        {"", custom, "vgpr1", "vgpr2"},
    };

    for (u32 i = 0; i < COUNT(cases); i++) {
        const Function *function = function_of(
            "gfx90a", TEXT("%sbb.0:\n$sgpr30_sgpr31 = SI_CALL $sgpr4_sgpr5, 0, %s", cases[i].keys, cases[i].mask));
        const Inst *call = function->blocks.at[0]->first;
        cr_expect(call_preserves(function, call, unit_named(cases[i].kept)), "%s: %s", cases[i].mask, cases[i].kept);
        cr_expect_not(call_preserves(function, call, unit_named(cases[i].lost)), "%s: %s", cases[i].mask,
                      cases[i].lost);
    }
}

Test(convention, a_function_keeps_what_it_lists_or_else_what_its_release_does)
{
    const Function *newest = function_of("gfx90a", "SI_RETURN"),
                   *old = function_of("gfx90a", "hasEHCatchret: false\nbb.0:\nSI_RETURN"),
                   *listing = function_of("gfx90a", "calleeSavedRegisters: [ '$sgpr40' ]\nbb.0:\nSI_RETURN");

    cr_expect(function_preserves(newest, unit_named("sgpr48")) && !function_preserves(newest, unit_named("sgpr40")));
    cr_expect(function_preserves(old, unit_named("sgpr40")) && !function_preserves(old, unit_named("sgpr29")));
    cr_expect(function_preserves(listing, unit_named("sgpr40")) && !function_preserves(listing, unit_named("sgpr48")));
    cr_expect(function_preserves(listing, unit_named("sgpr32")));
}
