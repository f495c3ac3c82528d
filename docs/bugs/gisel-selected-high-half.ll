; RUN: llc -mcpu=gfx1100 -global-isel -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx1100 -global-isel
;
; llc: LLVM version 22.1.8
; cause: instruction-select: register
; mismatch: $vgpr7 in lane 0 is 0x1b400, and was 0xb400
; input: exec = 0x1
; input: %a0 ($vgpr7) = 0x1
; input: other inputs = 0
; expected: 0xb400
; actual: 0x1b400
; from: renamable $vgpr7 = V_LSHL_OR_B32_e64 killed $vgpr7, 16, 46080, implicit $exec

target triple = "amdgcn-amd-amdhsa"

define <16 x half> @fuzz_11_53(<16 x half> %a0) {
  %v0 = select <16 x i1> <i1 false, i1 true, i1 false, i1 true, i1 false, i1 true, i1 true, i1 true, i1 false, i1 true, i1 true, i1 false, i1 true, i1 true, i1 false, i1 true>, <16 x half> %a0, <16 x half> splat (half 0xHB400)
  ret <16 x half> %v0
}
