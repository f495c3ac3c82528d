; RUN: llc -mcpu=gfx942 -global-isel -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx942 -global-isel
;
; llc: LLVM version 22.1.8
; cause: regbankselect: G_SEXT_INREG
; mismatch: $vgpr1 in lane 0 is 0, and was 0x1
; input: exec = 0x1
; input: %a0 ($vgpr1) = 0x1
; input: other inputs = 0
; expected: 0x1
; actual: 0
; from: renamable $vgpr1 = V_BFE_I32_e64 $vgpr0, 0, 26, implicit $exec

target triple = "amdgcn-amd-amdhsa"

define i64 @fuzz_13_15(i64 %a0) {
  %v0 = shl i64 %a0, 6
  %v1 = ashr i64 %v0, 6
  ret i64 %v1
}
