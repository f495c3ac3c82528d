; RUN: llc -mcpu=gfx1100 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx1100
;
; llc: LLVM version 22.1.8
; cause: early-cse: llvm.amdgcn.wave.reduce.xor
; mismatch: $vgpr0 in lane 0 is 0xffffffff, and was 0
; input: exec = 0x3
; input: other inputs = 0
; expected: 0
; actual: 0xffffffff
; from: $vgpr0 = V_MOV_B32_e32 -1, implicit $exec

target triple = "amdgcn-amd-amdhsa"

declare i64 @llvm.amdgcn.wave.reduce.xor.i64(i64, i32 immarg)

define i64 @fuzz_15_377() {
  %v0 = call i64 @llvm.amdgcn.wave.reduce.xor.i64(i64 9223372036854775807, i32 0)
  ret i64 %v0
}
