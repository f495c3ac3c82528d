; RUN: llc -mcpu=gfx942 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx942
;
; llc: LLVM version 22.1.8
; cause: amdgpu-codegenprepare: G_ANYEXT
; mismatch: $vgpr0 in lane 36 is 0xfffffc00, and was 0xc6000400
; input: exec = 0x1000000000
; input: %a0 ($vgpr0) = 0x7ff000
; input: %a1 ($vgpr1) = 0x400000
; expected: 0xc6000400
; actual: 0xfffffc00
; from: renamable $vgpr0 = V_BFE_I32_e64 killed $vgpr0, 0, 11, implicit $exec

target triple = "amdgcn-amd-amdhsa"

define i23 @fuzz_1_13(i23 %a0, i23 %a1) {
  %v0 = ashr i23 %a1, 12
  %v1 = ashr i23 %a0, 12
  %v2 = sdiv i23 %v0, %v1
  ret i23 %v2
}
