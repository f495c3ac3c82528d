; RUN: llc -mcpu=gfx942 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx942
;
; llc: LLVM version 22.1.8
; cause: amdgpu-codegenprepare: G_FMINNUM
; mismatch: $vgpr0 in lane 51 is 0x7fc00000, and was 0x7f900000
; input: exec = 0x8000000000000
; input: %a0 ($vgpr0) = 0x7f900000
; expected: 0x7f900000
; actual: 0x7fc00000
; from: renamable $vgpr0 = nofpexcept V_FRACT_F32_e32 killed $vgpr0, implicit $mode, implicit $exec

target triple = "amdgcn-amd-amdhsa"

declare float @llvm.floor.f32(float)

declare float @llvm.minnum.f32(float, float)

define float @fuzz_17_520(float %a0) {
  %v0 = call float @llvm.floor.f32(float %a0)
  %v1 = fsub nnan ninf nsz float %a0, %v0
  %v2 = call nnan float @llvm.minnum.f32(float %v1, float 0x3FEFFFFFE0000000)
  %v3 = fcmp uno float %a0, 0.000000e+00
  %v4 = select i1 %v3, float %a0, float %v2
  ret float %v4
}
