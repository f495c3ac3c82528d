#include "isa/mir/legality.h"
#include "tests/support.h"

Test(legality, each_rule_tells_good_from_bad)
{
    static const struct {
        const char *cpu, *line;
        Rule rule;
    } cases[] = {
        {"gfx90a", "$vgpr0 = V_ADD3_U32_e64 $sgpr0, $sgpr0, 64", RULE_NONE},
        {"gfx90a", "$vgpr0 = V_ADD3_U32_e64 $sgpr0, $sgpr1, 64", RULE_CONSTANT_BUS},
        {"gfx1100", "$vgpr0 = V_ADD3_U32_e64 $sgpr0, $sgpr1, 64", RULE_NONE},
        {"gfx1100", "$vgpr0 = V_ADD3_U32_e64 $sgpr0, $sgpr1, 65", RULE_CONSTANT_BUS},
        {"gfx1100", "$vgpr0_vgpr1 = V_LSHLREV_B64_e64 $sgpr0, $sgpr2_sgpr3", RULE_CONSTANT_BUS},
        {"gfx90a", "$vgpr0 = V_CNDMASK_B32_e32 $sgpr0, $vgpr1, implicit $vcc", RULE_CONSTANT_BUS},
        {"gfx90a", "$vgpr0 = V_ADD3_U32_e64 $vgpr0, $vgpr1, 65", RULE_LITERAL},
        {"gfx1100", "$vgpr0 = V_ADD3_U32_e64 999, 999, $sgpr0", RULE_NONE},
        {"gfx1100", "$vgpr0 = V_ADD3_U32_e64 999, 998, $vgpr0", RULE_LITERAL},
        {"gfx90a", "$sgpr0 = S_ADD_I32 999, 998", RULE_LITERAL},
        {"gfx90a", "$vgpr0 = V_ADD_F16_e64 0, 15360, 0, $vgpr0, 0, 0", RULE_NONE},
        {"gfx90a", "$vgpr0 = V_ADD_F32_e64 0, 15360, 0, $vgpr0, 0, 0", RULE_LITERAL},
        {"gfx90a", "$vgpr0 = V_LDEXP_F16_e64 0, $vgpr0, 0, 65535, 0, 0", RULE_NONE},
        {"gfx90a", "$vgpr0 = V_CVT_F32_F64_e32 65", RULE_LITERAL},
        {"gfx942", "$agpr0 = AV_MOV_B32_IMM_PSEUDO 65", RULE_LITERAL},
        {"gfx90a", "$vgpr0 = V_ADD_U32_e32 $vgpr0, $sgpr0", RULE_REGISTER_CLASS},
        {"gfx90a", "$vgpr0 = V_ADD_U32_sdwa 0, 1, 0, $vgpr0, 0, 6, 0, 6, 6", RULE_OPERAND_KIND},
        {"gfx90a", "$vgpr0 = V_CVT_F32_F64_e32 $vgpr1_vgpr2", RULE_ALIGNMENT},
        {"gfx900", "$vgpr0 = V_CVT_F32_F64_e32 $vgpr1_vgpr2", RULE_NONE},
        {"gfx90a", "$vgpr0 = V_FMAC_F32_e32 $vgpr1, $vgpr2, $vgpr3", RULE_TIED},
        {"gfx1100", "$vgpr0_vgpr1 = V_PK_ADD_F32 8, $vgpr0_vgpr1, 8, $vgpr0_vgpr1, 0, 0, 0, 0, 0", RULE_OPCODE},
        {"gfx1100", "$agpr0 = COPY $vgpr0", RULE_OPCODE},
        {"gfx1100", "$vgpr0_lo16 = COPY $sgpr0_hi16", RULE_SGPR_HIGH_HALF},
        {"gfx1100", "$vgpr0 = V_MOV_B32_dpp $vgpr0, $vgpr1, 322, 15, 15, 0", RULE_FIELD},
    };

    for (u32 i = 0; i < COUNT(cases); i++) {
        const Function *function = function_of(cases[i].cpu, cases[i].line);
        const Rule rule = legality_of(function, function->blocks.at[0]->first).rule;
        cr_expect_eq(rule, cases[i].rule, "%s on %s: '%s', not '%s'", cases[i].line, cases[i].cpu, rule_name(rule),
                     rule_name(cases[i].rule));
    }
}

Test(legality, only_a_rule_that_the_original_kept_makes_code_illegal)
{
    const char *good = "$vgpr0 = V_ADD_U32_e32 $sgpr0, $vgpr0\nS_ENDPGM 0, implicit $vgpr0",
               *bad = replaced(good, "$sgpr0, $vgpr0", "$vgpr0, $sgpr0");

    cr_expect_eq(judge_bodies("gfx90a", good, bad).verdict, VERDICT_ILLEGAL);
    cr_expect_eq(judge_bodies("gfx90a", bad, bad).verdict, VERDICT_MATCH);
}

static Rule regression_of(const char *cpu, const char *before, const char *after)
{
    return legality_regression(function_of(cpu, before), function_of(cpu, after)).rule;
}

Test(legality, a_fault_of_the_original_excuses_only_itself)
{
#define BAD_ADD "$vgpr0 = V_ADD3_U32_e64 $sgpr0, $sgpr1, 1\n"
#define GOOD_ADD "$vgpr1 = V_ADD3_U32_e64 $sgpr2, $vgpr1, 1\n"
    static const struct {
        const char *before, *after;
        Rule rule;
    } cases[] = {
        {BAD_ADD GOOD_ADD, GOOD_ADD BAD_ADD, RULE_NONE},
        {BAD_ADD, "$vgpr4 = V_ADD3_U32_e64 $sgpr8, $sgpr9, 1", RULE_NONE},
        {BAD_ADD, "$vgpr0 = V_OR3_B32_e64 $sgpr0, $sgpr1, 1", RULE_NONE},
        {BAD_ADD, BAD_ADD BAD_ADD, RULE_NONE},
        {BAD_ADD GOOD_ADD, BAD_ADD "$vgpr1 = V_ADD3_U32_e64 $sgpr2, $sgpr3, 1", RULE_CONSTANT_BUS},
        {BAD_ADD GOOD_ADD, BAD_ADD BAD_ADD, RULE_CONSTANT_BUS},
        {BAD_ADD, BAD_ADD "$vgpr1 = V_OR3_B32_e64 $sgpr0, $sgpr1, 1", RULE_CONSTANT_BUS},
        {BAD_ADD "$vgpr1 = V_OR3_B32_e64 $sgpr0, $vgpr1, 1", GOOD_ADD "$vgpr1 = V_OR3_B32_e64 $sgpr0, $sgpr1, 1",
         RULE_CONSTANT_BUS},
        {BAD_ADD, "$vgpr0 = V_ADD3_U32_e64 $sgpr0, $sgpr1, 999", RULE_LITERAL},
    };
#undef BAD_ADD
#undef GOOD_ADD

    for (u32 i = 0; i < COUNT(cases); i++)
        cr_expect_eq(regression_of("gfx90a", cases[i].before, cases[i].after), cases[i].rule, "%s\nto\n%s",
                     cases[i].before, cases[i].after);
}

Test(legality, agprs_that_the_target_lacks_are_one_fault_however_far_they_spread)
{
    const char *before = "%0:_(s32) = COPY $agpr0\n%1:_(s32) = G_FREEZE %0",
               *after = "%0:agpr(s32) = COPY $agpr0\n%1:agpr(s32) = G_FREEZE %0";

    cr_expect_eq(regression_of("gfx1030", before, after), RULE_NONE);
    cr_expect_eq(regression_of("gfx1030", replaced(before, "$agpr0", "$vgpr0"), after), RULE_OPCODE);
}

Test(legality, only_selection_may_leave_a_short_carry_for_finalize_isel)
{
    const char *scalar = "%0:sreg_32 = S_ADD_U32 $sgpr0, $sgpr1, implicit-def $scc",
               *wide = "%0:vgpr_32, $vcc_lo = V_ADD_CO_U32_e64 $sgpr0, $vgpr0, 0",
               *narrow = "%0:vgpr_32 = V_ADD_CO_U32_e32 $sgpr0, $vgpr0, implicit-def $vcc",
               *late = TEXT("machineFunctionInfo: { sgprForEXECCopy: '$sgpr105' }\nbb.0:\n%s", narrow);

    cr_expect_eq(regression_of("gfx1030", scalar, narrow), RULE_NONE);
    cr_expect_eq(regression_of("gfx1030", wide, narrow), RULE_OPCODE);
    cr_expect_eq(regression_of("gfx1030", scalar, late), RULE_OPCODE);
    cr_expect_eq(regression_of("gfx1030", scalar, replaced(narrow, "%0:vgpr_32", "$vgpr0")), RULE_OPCODE);
    cr_expect_eq(legality_check(test_arena(), function_of("gfx1030", narrow)).count, 0);
    cr_expect_eq(legality_check(test_arena(), function_of("gfx1030", late)).count, 1);
}
