; RUN: llc -mcpu=gfx90a -O0 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx90a -O0
;
; llc: LLVM version 22.1.8
; cause: isel: order
; mismatch: the new code drops, changes or moves a volatile access in lane 32
; input: exec = 0x100000000
; input: $vgpr2 = 0x30000000
; input: other inputs = 0
; input: global[0] = 0x22423e29
; expected: does not
; actual: drops, changes or moves a volatile access

target triple = "amdgcn-amd-amdhsa"

define i32 @f(ptr addrspace(7) %a0) {
  %v0 = load volatile i32, ptr addrspace(7) %a0, align 4
  ret i32 0
}
