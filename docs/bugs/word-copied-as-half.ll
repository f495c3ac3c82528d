; RUN: llc -mcpu=gfx1100 -O0 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx1100 -O0
;
; llc: LLVM version 22.1.8
; cause: isel: G_BSWAP
; mismatch: $vgpr0 in lane 0 is 0x8000, and was 0
; input: exec = 0x1
; input: frame = 0xe0
; input: %a0 ($vgpr0) = 0x800000
; input: other inputs = 0
; expected: 0
; actual: 0x8000
; from: $vgpr0 = V_MOV_B32_e32 $vgpr1, implicit $exec, implicit $exec

target triple = "amdgcn-amd-amdhsa"

declare i64 @llvm.bswap.i64(i64)

define i64 @fuzz_18_273(i64 %a0) {
  %v0 = call i64 @llvm.bswap.i64(i64 %a0)
  ret i64 %v0
}
