; RUN: llc -mcpu=gfx1200 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx1200
;
; llc: LLVM version 22.1.8
; cause: isel: G_ANYEXT
; mismatch: $vgpr1 in lane 0 is 0x1, and was 0x7cb0000
; input: exec = 0x1
; expected: 0x7cb0000
; actual: 0x1
; from: $vgpr0, $vgpr1 = V_DUAL_MOV_B32_e32_X_MOV_B32_e32_gfx12 1, 1, implicit $exec, implicit $exec, implicit $exec

target triple = "amdgcn-amd-amdhsa"

define <2 x i48> @fuzz_12_232() {
  ret <2 x i48> splat (i48 1)
}
