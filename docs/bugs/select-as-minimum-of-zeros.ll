; RUN: llc -mcpu=gfx1100 -O0 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx1100 -O0
;
; llc: LLVM version 22.1.8
; cause: isel: G_SELECT(G_FCMP)
; mismatch: $vgpr0 in lane 0 is 0x80000000, and was 0
; input: exec = 0x1
; input: other inputs = 0
; expected: 0
; actual: 0x80000000
; from: renamable $vgpr0 = nofpexcept V_MIN_F32_e64 0, killed $vgpr0, 0, killed $sgpr0, 0, 0, implicit $mode, implicit $exec

target triple = "amdgcn-amd-amdhsa"

define float @fuzz_18_2029(float %a0) {
  %v0 = fcmp ugt float %a0, -0.000000e+00
  %v1 = select i1 %v0, float -0.000000e+00, float %a0
  ret float %v1
}
