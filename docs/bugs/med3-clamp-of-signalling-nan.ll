; RUN: llc -mcpu=gfx942 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx942
;
; llc: LLVM version 22.1.8
; cause: isel: llvm.amdgcn.fmed3
; mismatch: $vgpr0 in lane 10 is 0, and was 0x3f800000
; input: exec = 0x400
; input: %a0 ($vgpr0) = 0x7f800001
; expected: 0x3f800000
; actual: 0
; from: renamable $vgpr0 = nofpexcept V_MAX_F32_e64 0, killed $vgpr0, 0, $vgpr0, -1, 0, implicit $mode, implicit $exec

target triple = "amdgcn-amd-amdhsa"

declare float @llvm.amdgcn.fmed3.f32(float, float, float)

define float @fuzz_17_664(float %a0) {
  %v0 = call float @llvm.amdgcn.fmed3.f32(float %a0, float 0.000000e+00, float 1.000000e+00)
  ret float %v0
}
