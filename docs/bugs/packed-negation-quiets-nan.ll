; RUN: llc -mcpu=gfx942 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx942
;
; llc: LLVM version 22.1.8
; cause: isel: G_FNEG
; mismatch: $vgpr1 in lane 4 is 0x7fc00000, and was 0xff900000
; input: exec = 0x10
; input: %a0 ($vgpr1) = 0x7f900000
; input: other inputs = 0
; expected: 0xff900000
; actual: 0x7fc00000
; from: renamable $vgpr0_vgpr1 = nofpexcept V_PK_ADD_F32 11, killed $vgpr0_vgpr1, 11, 0, 0, 0, 0, 0, 0, implicit $mode, implicit $exec

target triple = "amdgcn-amd-amdhsa"

define <2 x float> @fuzz_1_466(<2 x float> %a0) {
  %v0 = fneg <2 x float> %a0
  ret <2 x float> %v0
}
