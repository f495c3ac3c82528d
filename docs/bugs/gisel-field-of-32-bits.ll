; RUN: llc -mcpu=gfx942 -global-isel -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx942 -global-isel
;
; llc: LLVM version 22.1.8
; cause: instruction-select: G_UDIV
; mismatch: $vgpr2 in lane 1 is 0x2, and was 0x80000000
; input: exec = 0x2
; input: %a0 ($vgpr0) = 0x1
; input: %a0 ($vgpr1) = 0x1
; input: %a0 ($vgpr2) = 0x1
; expected: 0x80000000
; actual: 0x2
; from: renamable $vgpr2 = V_CNDMASK_B32_e32 killed $vgpr3, killed $vgpr5, implicit killed $vcc, implicit $exec

target triple = "amdgcn-amd-amdhsa"

define <3 x i32> @fuzz_13_532(<3 x i32> %a0) {
  %v0 = udiv <3 x i32> <i32 3, i32 -40, i32 -2147483648>, %a0
  ret <3 x i32> %v0
}
