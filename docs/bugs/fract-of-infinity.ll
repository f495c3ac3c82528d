; RUN: llc -mcpu=gfx942 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx942
;
; llc: LLVM version 22.1.8
; cause: amdgpu-codegenprepare: G_FMINIMUMNUM(G_FSUB)
; mismatch: $vgpr0 in lane 16 is 0, and was 0xffffffff
; input: exec = 0x10000
; input: %a0 ($vgpr1) = 0x7ff00000
; input: other inputs = 0
; expected: 0xffffffff
; actual: 0
; from: renamable $vgpr0_vgpr1 = nofpexcept V_FRACT_F64_e32 killed $vgpr0_vgpr1, implicit $mode, implicit $exec

target triple = "amdgcn-amd-amdhsa"

declare double @llvm.floor.f64(double)

declare double @llvm.minimumnum.f64(double, double)

define double @fuzz_17_923(double %a0) {
  %v0 = call double @llvm.floor.f64(double %a0)
  %v1 = fsub double %a0, %v0
  %v2 = call double @llvm.minimumnum.f64(double %v1, double 0x3FEFFFFFFFFFFFFF)
  %v3 = fcmp uno double %a0, 0.000000e+00
  %v4 = select i1 %v3, double %a0, double %v2
  ret double %v4
}
