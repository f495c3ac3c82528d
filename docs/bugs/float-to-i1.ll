; RUN: llc -mcpu=gfx90a -O0 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx90a -O0
;
; llc: LLVM version 22.1.8
; cause: isel: G_FPTOUI
; mismatch: $vgpr0 in lane 34 is 0, and was 0xd1a4e301
; input: exec = 0x400000000
; input: %a0 ($vgpr0) = 0x3fc00000
; expected: 0xd1a4e301
; actual: 0
; from: renamable $vgpr0 = V_CNDMASK_B32_e64 0, 0, 0, 1, killed $sgpr4_sgpr5, implicit $exec

target triple = "amdgcn-amd-amdhsa"

define i1 @fuzz_14_134(float %a0) {
  %v0 = fptoui float %a0 to i1
  ret i1 %v0
}
