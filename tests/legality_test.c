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
        {"gfx1100", "$vgpr0, $vgpr1 = V_DUAL_MOV_B32_e32_X_MOV_B32_e32_gfx11 $vgpr2, $vgpr6", RULE_REGISTER_CLASS},
        {"gfx1200", "$vgpr0, $vgpr1 = V_DUAL_MOV_B32_e32_X_MOV_B32_e32_gfx12 $vgpr2, $vgpr6", RULE_NONE},
        {"gfx1200", "$vgpr0, $vgpr2 = V_DUAL_MOV_B32_e32_X_MOV_B32_e32_gfx12 $vgpr2, $vgpr3", RULE_REGISTER_CLASS},
        {"gfx1200", "$vgpr0, $vgpr1 = V_DUAL_MOV_B32_e32_X_MOV_B32_e32_gfx11 $vgpr2, $vgpr3", RULE_OPCODE},
        {"gfx1100", "$vgpr0 = V_ADD_U32_e64_dpp $vgpr0, $vgpr1, $sgpr0, 0, 1, 15, 15, 0", RULE_OPERAND_KIND},
        {"gfx1150", "$vgpr0 = V_ADD_U32_e64_dpp $vgpr0, $vgpr1, $sgpr0, 0, 1, 15, 15, 0", RULE_NONE},
        {"gfx1200", "S_CMPK_EQ_U32 $sgpr0, 1", RULE_OPCODE},
        {"gfx1200", "$sgpr0 = V_S_RCP_F32_e64 0, $vgpr0, 0, 0", RULE_REGISTER_CLASS},
        {"gfx950",
         "$agpr0_agpr1_agpr2_agpr3 = V_MFMA_F32_16X16X128_F8F6F4_f4_f4_e64 $vgpr0_vgpr1_vgpr2_vgpr3, "
         "$vgpr0_vgpr1_vgpr2_vgpr3, 0, 4, 2",
         RULE_FIELD},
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
