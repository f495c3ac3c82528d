; RUN: llc -mcpu=gfx90a -O0 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx90a -O0
;
; llc: LLVM version 22.1.8
; cause: isel: G_LSHR(G_ADD)
; mismatch: $vgpr0 in lane 33 is 0x4f02, and was 0x6e754f01
; input: exec = 0x200000000
; input: %a0 ($vgpr0) = 0x817fff80
; expected: 0x6e754f01
; actual: 0x4f02
; from: renamable $vgpr0 = V_LSHRREV_B32_e64 killed $sgpr4, killed $vgpr0, implicit $exec

target triple = "amdgcn-amd-amdhsa"

define bfloat @fuzz_14_222(i32 %a0) {
  %v0 = uitofp i32 %a0 to bfloat
  ret bfloat %v0
}
