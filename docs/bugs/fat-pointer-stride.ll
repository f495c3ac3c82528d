; RUN: llc -mcpu=gfx1100 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx1100
;
; llc: LLVM version 22.1.8
; cause: amdgpu-lower-buffer-fat-pointers: G_PTR_ADD(G_MUL)
; mismatch: $vgpr0 in lane 0 is 0x18, and was 0x20
; input: exec = 0x1
; input: %a1 ($vgpr2) = 0x1
; input: other inputs = 0
; expected: 0x20
; actual: 0x18
; from: $vgpr0, $vgpr1 = V_DUAL_MOV_B32_e32_X_MOV_B32_e32_gfx11 killed $vgpr3, killed $vgpr4, implicit $exec, implicit $exec, implicit $exec, implicit $exec, implicit $exec

target triple = "amdgcn-amd-amdhsa"

define ptr addrspace(1) @fuzz_15_109(ptr addrspace(1) %a0, i32 %a1) {
  %v0 = getelementptr ptr addrspace(7), ptr addrspace(1) %a0, i32 %a1
  ret ptr addrspace(1) %v0
}
