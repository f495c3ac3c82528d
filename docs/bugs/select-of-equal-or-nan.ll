; RUN: llc -mcpu=gfx1200 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx1200
;
; llc: LLVM version 22.1.8
; cause: isel: G_SELECT(G_FCMP)
; mismatch: $vgpr0 in lane 1 is 0x7d00, and was 0x5fa34200
; input: exec = 0x2
; input: %a0 ($vgpr0) = 0x7d00
; expected: 0x5fa34200
; actual: 0x7d00
; from: S_SETPC_B64_return undef $sgpr30_sgpr31, implicit killed $vgpr0

target triple = "amdgcn-amd-amdhsa"

define half @fuzz_12_867(half %a0) {
  %v0 = fcmp ueq half %a0, 0xH4200
  %v1 = select i1 %v0, half 0xH4200, half %a0
  ret half %v1
}
