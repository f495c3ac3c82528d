; RUN: llc -mcpu=gfx1100 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx1100
;
; llc: LLVM version 22.1.8
; cause: isel: G_SELECT(G_FCMP)
; mismatch: $vgpr24 in lane 5 is 0x20, and was 0x80000000
; input: exec = 0x30
; input: frame = 0x60
; input: other inputs = 0
; expected: 0x80000000
; actual: 0x20
; from: $vgpr24, $vgpr25 = V_DUAL_MOV_B32_e32_X_MOV_B32_e32_gfx11 killed $sgpr0, killed $sgpr1, implicit $exec, implicit $exec, implicit $exec, implicit $exec, implicit $exec

target triple = "amdgcn-amd-amdhsa"

define { <16 x float>, <8 x i32>, <3 x i32>, i1 } @fuzz_15_1710(<16 x i32> %a0, <8 x i32> %a1, <8 x i32> %a2, bfloat %a3) {
  %v0 = sitofp <16 x i32> %a0 to <16 x float>
  %v1 = sub <8 x i32> %a1, %a2
  %v2 = fcmp une bfloat %a3, %a3
  %v3 = select i1 %v2, <3 x i32> splat (i32 32), <3 x i32> <i32 -2147483648, i32 -768, i32 34>
  %v4 = insertvalue { <16 x float>, <8 x i32>, <3 x i32>, i1 } poison, <16 x float> %v0, 0
  %v5 = insertvalue { <16 x float>, <8 x i32>, <3 x i32>, i1 } %v4, <8 x i32> %v1, 1
  %v6 = insertvalue { <16 x float>, <8 x i32>, <3 x i32>, i1 } %v5, <3 x i32> %v3, 2
  ret { <16 x float>, <8 x i32>, <3 x i32>, i1 } %v6
}
