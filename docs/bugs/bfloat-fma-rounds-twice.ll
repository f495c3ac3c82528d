; RUN: llc -mcpu=gfx90a -O0 -o - %s
; RUN: mirsim llc %s --no-db --seed 14 -- -mcpu=gfx90a -O0
;
; llc: LLVM version 22.1.8
; cause: isel: G_ADD(G_ADD, G_OR)
; mismatch: $vgpr0 in lane 44 is 0xca94, and was 0x53a7ca95
; input: exec = 0x100000000000
; input: %a0 ($vgpr0) = 0xf030
; input: %a1 ($vgpr1) = 0x19d8
; expected: 0x53a7ca95
; actual: 0xca94
; from: renamable $vgpr0 = V_LSHRREV_B32_e64 killed $sgpr4, killed $vgpr0, implicit $exec

target triple = "amdgcn-amd-amdhsa"

declare bfloat @llvm.fma.bf16(bfloat, bfloat, bfloat)

define bfloat @fuzz_14_114(bfloat %a0, bfloat %a1) {
  %v0 = call bfloat @llvm.fma.bf16(bfloat %a0, bfloat %a1, bfloat 0xRBE23)
  ret bfloat %v0
}
