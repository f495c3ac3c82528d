; Up to LLVM 20 a callee keeps s40 to s47, and llc leaves the argument there.
; RUN: mirsim llc %s --llc llc-16 -- -mcpu=gfx90a
; CHECK: 1 match
; RUN: mirsim llc %s --llc llc-19 -- -mcpu=gfx90a
; CHECK: 1 match
; RUN: mirsim llc %s --llc llc-22 -- -mcpu=gfx90a
; CHECK: 1 match
declare void @outside()

define amdgpu_kernel void @keep(ptr addrspace(1) %out, <8 x i32> %value) {
  call void @outside()
  store <8 x i32> %value, ptr addrspace(1) %out
  ret void
}
