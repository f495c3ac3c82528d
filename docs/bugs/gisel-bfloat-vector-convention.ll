; RUN: llc -mcpu=gfx942 -global-isel -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx942 -global-isel
;
; llc: LLVM version 22.1.8
; cause: isel: register
; mismatch: $vgpr2 in lane 0 is 0, and was 0x1
; input: exec = 0x1
; input: %a0 ($vgpr2) = 0x1
; input: other inputs = 0
; expected: 0x1
; actual: 0
; from: $vgpr2 = V_MOV_B32_e32 killed $vgpr1, implicit $exec, implicit $exec

target triple = "amdgcn-amd-amdhsa"

define <6 x bfloat> @fuzz_13_23(<6 x bfloat> %a0) {
  ret <6 x bfloat> %a0
}
