; A fence has its scope as a number. Here a pass removes the first name, so the IR that llc prints would number the
; fence's "workgroup" as the agent.
; RUN: mirsim llc %s --llc llc-22 -- -mcpu=gfx942
; CHECK: 3 match
; RUN: mirsim llc %s --llc llc-22 --function near -- -mcpu=gfx1100 -amdgcn-skip-cache-invalidations
; EXIT: 1
; CHECK: the original acquires at workgroup scope
target triple = "amdgcn-amd-amdhsa"

define i32 @private(ptr addrspace(5) %own) {
  %old = atomicrmw add ptr addrspace(5) %own, i32 1 syncscope("wavefront") monotonic
  ret i32 %old
}

define i32 @near(ptr addrspace(1) %data) {
  fence syncscope("workgroup") acquire
  %value = load i32, ptr addrspace(1) %data
  ret i32 %value
}

define i32 @far(ptr addrspace(1) %data) {
  fence syncscope("agent") acquire
  %value = load i32, ptr addrspace(1) %data
  ret i32 %value
}
