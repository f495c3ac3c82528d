; LLVM 16 invalidates the inner cache first, which can then fill again from the outer.
; RUN: mirsim llc %s --llc llc-16 -- -mcpu=gfx1100
; EXIT: 1
; CHECK: illegal after si-memory-legalizer: ordering:
; CHECK: BUFFER_GL0_INV after BUFFER_GL1_INV is missing
; RUN: mirsim llc %s --llc llc-22 -- -mcpu=gfx1100
; CHECK: 1 match
; RUN: mirsim llc %s --llc llc-22 -- -mcpu=gfx942 -amdgcn-skip-cache-invalidations
; EXIT: 1
; CHECK: illegal after si-memory-legalizer: ordering:
; CHECK: BUFFER_INV sc1 is missing
; RUN: mirsim llc %s --llc llc-22 -- -mcpu=gfx942 -amdgcn-skip-cache-invalidations -stop-before=si-memory-legalizer
; CHECK: 1 match
target triple = "amdgcn-amd-amdhsa"

define float @take(ptr addrspace(1) %ready, ptr addrspace(1) %data) {
  %flag = load atomic i32, ptr addrspace(1) %ready syncscope("agent") acquire, align 4
  %value = load float, ptr addrspace(1) %data
  ret float %value
}
