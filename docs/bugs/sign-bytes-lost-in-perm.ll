; RUN: llc -mcpu=gfx90a -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx90a
;
; llc: LLVM version 22.1.8
; cause: isel: G_OR(G_AND, G_OR)
; mismatch: $vgpr0 in lane 0 is 0xffff00, and was 0xffffff00
; input: exec = 0x1
; input: %a1 ($vgpr1) = 0x80000000
; input: other inputs = 0
; expected: 0xffffff00
; actual: 0xffff00
; from: renamable $vgpr0 = V_PERM_B32_e64 killed $vgpr1, killed $vgpr0, killed $sgpr4, implicit $exec

target triple = "amdgcn-amd-amdhsa"

define i32 @fuzz_23_1058(i32 %a0, i32 %a1) {
  %v0 = and i32 %a0, -16711936
  %v1 = ashr i32 %a1, 8
  %v2 = or i32 %v1, 16776960
  %v3 = or i32 %v0, %v2
  ret i32 %v3
}
