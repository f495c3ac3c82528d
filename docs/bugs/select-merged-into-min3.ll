; RUN: llc -mcpu=gfx942 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx942
;
; llc: LLVM version 22.1.8
; cause: isel: G_FMINNUM(G_SELECT)
; mismatch: $vgpr0 in lane 29 is 0x4800, and was 0x46c0000
; input: exec = 0x20000000
; input: %a1 ($vgpr1) = 0x7c02
; input: other inputs = 0
; expected: 0x46c0000
; actual: 0x4800
; from: renamable $vgpr0 = nofpexcept V_MIN3_F16_e64 0, killed $vgpr0, 0, killed $vgpr1, 0, killed $sgpr0, 0, 0, 0, implicit $mode, implicit $exec

target triple = "amdgcn-amd-amdhsa"

define half @fuzz_1_2065(half %a0, half %a1) {
  %v0 = fcmp olt half %a1, 0xH4800
  %v1 = select i1 %v0, half %a1, half 0xH4800
  %v2 = call half @llvm.minnum.f16(half %a0, half %v1)
  ret half %v2
}

declare half @llvm.minnum.f16(half, half)
