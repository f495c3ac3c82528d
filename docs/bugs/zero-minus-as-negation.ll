; RUN: llc -mcpu=gfx942 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx942
;
; llc: LLVM version 22.1.8
; cause: isel: G_FMAXIMUM(G_FSUB)
; mismatch: $vgpr0 in lane 25 is 0x80000000, and was 0
; input: exec = 0x2000000
; input: %a1 ($vgpr1) = 0x80000000
; input: other inputs = 0
; expected: 0
; actual: 0x80000000
; from: renamable $vgpr0 = V_CNDMASK_B32_e32 killed $vgpr3, killed $vgpr2, implicit killed $vcc, implicit $exec

target triple = "amdgcn-amd-amdhsa"

declare float @llvm.maximum.f32(float, float)

define float @fuzz_17_869(float %a0, float %a1) {
  %v0 = fsub float 0.000000e+00, %a0
  %v1 = call float @llvm.maximum.f32(float %v0, float %a1)
  ret float %v1
}
