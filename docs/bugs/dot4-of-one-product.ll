; RUN: llc -mcpu=gfx942 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx942
;
; llc: LLVM version 22.1.8
; cause: isel: G_ADD(G_MUL, G_SMAX)
; mismatch: $vgpr0 in lane 0 is 0x3802, and was 0x3801
; input: exec = 0x1
; input: %a0 ($vgpr0) = 0x1
; expected: 0x3801
; actual: 0x3802
; from: renamable $vgpr0 = V_DOT4_U32_U8 8, killed $vgpr0, 8, $vgpr0, 8, killed $sgpr0, 0, 0, 0, implicit $exec

target triple = "amdgcn-amd-amdhsa"

declare i32 @llvm.smax.i32(i32, i32)

define i32 @fuzz_3_52(i32 %a0) {
  %v0 = and i32 %a0, 255
  %v1 = mul i32 %v0, %v0
  %v2 = call i32 @llvm.smax.i32(i32 %v1, i32 14336)
  %v3 = add i32 %v1, %v2
  ret i32 %v3
}
