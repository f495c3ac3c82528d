; RUN: llc -mcpu=gfx942 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx942
;
; llc: LLVM version 22.1.8
; cause: isel: G_FMINIMUMNUM
; mismatch: $vgpr0 in lane 43 is 0x7fc00000, and was 0
; input: exec = 0x80000000000
; input: %a0 ($vgpr0) = 0x7f90
; expected: 0
; actual: 0x7fc00000
; from: renamable $vgpr0 = nofpexcept V_MIN_F32_e32 0, killed $vgpr0, implicit $mode, implicit $exec

target triple = "amdgcn-amd-amdhsa"

declare float @llvm.minimumnum.f32(float, float)

define float @fuzz_1_1283(bfloat %a0) {
  %v0 = fpext bfloat %a0 to float
  %v1 = call float @llvm.minimumnum.f32(float %v0, float 0.000000e+00)
  ret float %v1
}
