; RUN: llc -mcpu=gfx1100 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx1100
;
; llc: LLVM version 22.1.8
; cause: isel: G_FMAXNUM(G_FMAXNUM)
; mismatch: $vgpr0 in lane 30 is 0x3400, and was 0xf6484000
; input: exec = 0x40000000
; input: %a0 ($vgpr0) = 0x4000
; input: %a1 ($vgpr1) = 0x7c02
; expected: 0xf6484000
; actual: 0x3400
; from: renamable $vgpr0_lo16 = nofpexcept V_MAX3_F16_t16_e64 0, killed $vgpr1_lo16, 0, killed $vgpr0_lo16, 0, 13312, 0, 0, 0, implicit $mode, implicit $exec

target triple = "amdgcn-amd-amdhsa"

declare half @llvm.maxnum.f16(half, half)

define half @fuzz_15_1652(half %a0, half %a1) {
  %v0 = call half @llvm.maxnum.f16(half %a0, half 0xH3400)
  %v1 = call half @llvm.maxnum.f16(half %a1, half %v0)
  ret half %v1
}
