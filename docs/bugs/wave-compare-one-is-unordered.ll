; RUN: llc -mcpu=gfx942 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx942
;
; llc: LLVM version 22.1.8
; cause: isel: llvm.amdgcn.fcmp
; mismatch: $vgpr0 in lane 4 is 0x10, and was 0
; input: exec = 0x10
; input: %a0 ($vgpr1) = 0x7ff10000
; input: other inputs = 0
; expected: 0
; actual: 0x10
; from: $vgpr0 = V_MOV_B32_e32 killed $vcc_lo, implicit $exec, implicit $exec

target triple = "amdgcn-amd-amdhsa"

define i64 @fuzz_1_1857(double %a0) {
  %v0 = call i64 @llvm.amdgcn.fcmp.i64.f64(double %a0, double 0.000000e+00, i32 6)
  ret i64 %v0
}

declare i64 @llvm.amdgcn.fcmp.i64.f64(double, double, i32 immarg)
