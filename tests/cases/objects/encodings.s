# Encodings whose operands are not those of MIR.
# RUN: mirsim opt --passes none --mcpu gfx1100 %s
# CHECK: S_LOAD_DWORDX2_IMM $sgpr0_sgpr1, 0, 0
# CHECK: $vgpr8, $vgpr4, $vgpr0, $vgpr17, $vgpr5, $vgpr1, implicit $exec
# CHECK: V_PK_ADD_F16 12, $vgpr1, 9, $vgpr2, 0, 0, 0, 0, 0,
# CHECK: V_MOV_B32_dpp $vgpr0, $vgpr1, 257, 15, 3, 1,
# CHECK: V_MOV_B32_dpp_WITH_OTHER_OPERANDS
# CHECK: $vgpr0_hi16 = V_MUL_F16_t16_e32 $vgpr1_lo16, $vgpr2_hi16
# CHECK: V_WMMA_F32_16X16X16_F16_threeaddr_w32
# CHECK: V_WMMA_F32_16X16X16_F16_twoaddr_w32
# CHECK: S_MOV_B64 4294967279
# CHECK: S_ASHR_I64 -17, 1
# CHECK: V_ADD_F64_e64 0, 4621819117588971520,
# CHECK: UNDECODABLE_CODE
    s_load_b64 s[2:3], s[0:1], 0
    v_dual_fmac_f32 v0, v8, v4 :: v_dual_fmac_f32 v1, v17, v5
    v_pk_add_f16 v0, v1, v2 op_sel:[1,0] neg_lo:[0,1]
    v_mov_b32_dpp v0, v1 row_shl:1 bank_mask:3 bound_ctrl:1
    v_mov_b32_dpp v0, v1 row_shl:1 fi:1
    v_mul_f16 v0.h, v1.l, v2.h
    v_wmma_f32_16x16x16_f16 v[0:7], v[8:15], v[16:23], 1.0
    v_wmma_f32_16x16x16_f16 v[0:7], v[8:15], v[16:23], v[0:7]
    s_mov_b64 s[0:1], 0xffffffef
    s_ashr_i64 s[0:1], 0xffffffef, 1
    v_add_f64 v[0:1], 10.0, v[2:3]
    .long 0xffffffff
