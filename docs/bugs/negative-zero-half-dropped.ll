; RUN: llc -mcpu=gfx1100 -O0 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx1100 -O0
;
; llc: LLVM version 22.1.8
; cause: isel: G_SELECT(G_FCMP, G_LSHR, G_OR)
; mismatch: $vgpr0 in lane 0 is 0, and was 0x8000
; input: exec = 0x1
; input: other inputs = 0
; expected: 0x8000
; actual: 0
; from: renamable $vgpr0 = V_AND_B32_e64 killed $sgpr0, killed $vgpr0, implicit $exec

target triple = "amdgcn-amd-amdhsa"

define <2 x bfloat> @fuzz_18_195(bfloat %a0) {
  %v0 = fsub bfloat %a0, %a0
  %v1 = insertelement <2 x bfloat> splat (bfloat 0xR8000), bfloat %v0, i32 1
  ret <2 x bfloat> %v1
}
