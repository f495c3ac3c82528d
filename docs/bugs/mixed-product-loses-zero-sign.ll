; RUN: llc -mcpu=gfx942 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx942
;
; llc: LLVM version 22.1.8
; cause: isel: G_FPTRUNC(G_FMUL)
; mismatch: $vgpr0 in lane 5 is 0, and was 0x4f88000
; input: exec = 0x20
; input: %a1 ($vgpr1) = 0x80000000
; input: other inputs = 0
; expected: 0x4f88000
; actual: 0
; from: renamable $vgpr0 = nofpexcept V_FMA_MIXLO_F16 0, killed $vgpr0, 0, killed $vgpr1, 0, 0, 0, undef $vgpr0, 0, 0, implicit $mode, implicit $exec

target triple = "amdgcn-amd-amdhsa"

define half @fuzz_17_420(float %a0, float %a1) {
  %v0 = fmul float %a0, %a1
  %v1 = fptrunc float %v0 to half
  ret half %v1
}
