; RUN: llc -mcpu=gfx1100 -global-isel -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx1100 -global-isel
;
; llc: LLVM version 22.1.8
; cause: instruction-select: G_SEXT
; mismatch: $vgpr1 in lane 0 is 0x1, and was 0
; input: exec = 0x1
; input: %a0 ($sgpr0) = 0x1
; expected: 0
; actual: 0x1
; from: $vgpr0, $vgpr1 = V_DUAL_MOV_B32_e32_X_MOV_B32_e32_gfx11 $sgpr0, killed $sgpr0, implicit $exec, implicit $exec, implicit $exec, implicit $exec, implicit $exec

target triple = "amdgcn-amd-amdhsa"

define <2 x i32> @fuzz_11_41(<2 x i16> inreg %a0) {
  %v0 = sext <2 x i16> %a0 to <2 x i32>
  ret <2 x i32> %v0
}
