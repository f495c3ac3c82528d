; RUN: llc -mcpu=gfx1100 -O0 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx1100 -O0
;
; llc: LLVM version 22.1.8
; cause: isel: register
; mismatch: $vgpr0 in lane 2 is 0, and was 0xffff8000
; input: exec = 0x4
; input: frame = 0xb0
; input: %a0 ($vgpr0) = 0x8000
; input: %a1 ($vgpr1) = 0x1
; expected: 0xffff8000
; actual: 0
; from: renamable $vgpr0 = V_AND_B32_e64 killed $vgpr0, killed $sgpr0, implicit $exec

target triple = "amdgcn-amd-amdhsa"

define i32 @fuzz_18_518(i16 %a0, i16 %a1) {
  %v0 = sext i16 %a0 to i32
  %v1 = sext i16 %a1 to i32
  %v2 = udiv i32 %v0, %v1
  ret i32 %v2
}
