; RUN: llc -mcpu=gfx1200 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx1200
;
; llc: LLVM version 22.1.8
; cause: si-mode-register: FPTRUNC_ROUND_F16_F32_PSEUDO
; mismatch: $mode is 0x3f4, and was 0x3f0
; input: exec = 0x1
; expected: 0x3f0
; actual: 0x3f4
; from: S_SETREG_IMM32_B32 1, 129, implicit-def $mode, implicit $mode

target triple = "amdgcn-amd-amdhsa"

declare half @llvm.fptrunc.round.f16.f32(float, metadata)

define half @fuzz_12_14() {
  %v0 = call half @llvm.fptrunc.round.f16.f32(float 0.000000e+00, metadata !"round.upward")
  ret half %v0
}
