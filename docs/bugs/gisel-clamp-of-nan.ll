; RUN: llc -mcpu=gfx942 -global-isel -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx942 -global-isel
;
; llc: LLVM version 22.1.8
; cause: amdgpu-regbank-combiner: G_FMAXNUM_IEEE(G_FMINNUM_IEEE)
; mismatch: $vgpr1 in lane 0 is 0, and was 0x3ff00000
; input: exec = 0x1
; input: %a0 ($vgpr1) = 0x7ff80000
; input: other inputs = 0
; expected: 0x3ff00000
; actual: 0
; from: renamable $vgpr0_vgpr1 = nofpexcept V_MAX_F64_e64 0, killed $vgpr0_vgpr1, 0, $vgpr0_vgpr1, 1, 0, implicit $mode, implicit $exec

target triple = "amdgcn-amd-amdhsa"

declare double @llvm.minnum.f64(double, double)

declare double @llvm.maxnum.f64(double, double)

define double @fuzz_13_710(double %a0) {
  %v0 = call double @llvm.minnum.f64(double %a0, double 1.000000e+00)
  %v1 = call nnan double @llvm.maxnum.f64(double %v0, double 0.000000e+00)
  ret double %v1
}
