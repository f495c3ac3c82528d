; RUN: llc -mcpu=gfx942 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx942
;
; llc: LLVM version 22.1.8
; cause: separate-const-offset-from-gep: G_PTR_ADD(G_ADD)
; mismatch: $vgpr1 in lane 5 is 0x1, and was 0
; input: exec = 0x20
; input: %a0 ($vgpr1) = 0x1
; input: %a1 ($vgpr2) = 0x7ffffc00
; input: other inputs = 0
; expected: 0
; actual: 0x1
; from: renamable $vgpr0_vgpr1 = V_LSHL_ADD_U64_e64 killed $vgpr0_vgpr1, 0, killed $sgpr0_sgpr1, implicit $exec

target triple = "amdgcn-amd-amdhsa"

define ptr addrspace(4) @fuzz_17_198(ptr addrspace(4) %a0, i32 %a1) {
  %v0 = add i32 %a1, 1040
  %v1 = sext i32 %v0 to i64
  %v2 = getelementptr inbounds i8, ptr addrspace(4) %a0, i64 %v1
  ret ptr addrspace(4) %v2
}
