; RUN: llc -mcpu=gfx1200 -global-isel -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx1200 -global-isel
;
; llc: LLVM version 22.1.8
; cause: si-fold-operands: V_OR3_B32(V_OR3_B32)
; mismatch: $vgpr1 in lane 0 is 0, and was 0xffffffff
; input: exec = 0x1
; input: other inputs = 0
; expected: 0xffffffff
; actual: 0
; from: renamable $vgpr1 = V_OR3_B32_e64 killed $vgpr1, killed $vgpr3, killed $vgpr5, implicit $exec

target triple = "amdgcn-amd-amdhsa"

define i65 @fuzz_16_475(i65 %a0) {
  %v0 = or i65 %a0, 18446744073692774400
  ret i65 %v0
}
