; RUN: llc -mcpu=gfx1100 -O0 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx1100 -O0
;
; llc: LLVM version 22.1.8
; cause: isel: G_FMAXIMUMNUM(G_FMINIMUMNUM)
; mismatch: $vgpr0 in lane 12 is 0x3c000000, and was 0x9cdf3c00
; input: exec = 0x1000
; input: %a1 ($vgpr1) = 0x7d00
; input: other inputs = 0
; expected: 0x9cdf3c00
; actual: 0x3c000000
; from: renamable $vgpr0_lo16 = nofpexcept V_MED3_F16_t16_e64 0, killed $vgpr0_lo16, 0, killed $vgpr0_hi16, 0, killed $vgpr1_lo16, 0, 0, 0, implicit $mode, implicit $exec

target triple = "amdgcn-amd-amdhsa"

declare half @llvm.maximumnum.f16(half, half)

declare half @llvm.minimumnum.f16(half, half)

define half @fuzz_18_1485(half %a0, half %a1) {
  %v0 = call half @llvm.minimumnum.f16(half 0xH3C00, half %a0)
  %v1 = call half @llvm.maximumnum.f16(half 0xH3C00, half %a0)
  %v2 = call half @llvm.minimumnum.f16(half %v1, half %a1)
  %v3 = call half @llvm.maximumnum.f16(half %v0, half %v2)
  ret half %v3
}
