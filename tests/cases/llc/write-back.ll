; llc 22 deletes the wait after a write-back where nothing else is in flight.
; RUN: mirsim llc %s --llc llc-22 -- -mcpu=gfx942
; EXIT: 1
; CHECK: illegal after si-insert-waitcnts: ordering:
; CHECK: a wait on vmcnt after the write-back is missing
; RUN: mirsim llc %s --llc llc-22 -- -mcpu=gfx942 -stop-after=si-memory-legalizer
; CHECK: 1 match
; RUN: mirsim llc %s --llc llc-22 -- -mcpu=gfx90a
; CHECK: 1 match
; RUN: mirsim llc %s --llc llc-16 -- -mcpu=gfx940
; CHECK: 1 match
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @hand_over(ptr addrspace(1) %result, ptr addrspace(1) %tickets, ptr addrspace(1) %done) {
  store float 1.0, ptr addrspace(1) %result
  %ticket = load volatile i32, ptr addrspace(1) %tickets
  fence syncscope("agent") release
  store atomic i32 %ticket, ptr addrspace(1) %done syncscope("agent") monotonic, align 4
  ret void
}
