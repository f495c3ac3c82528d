; With -march and no triple, llc compiles for no runtime, and the arguments come after the sizes of the launch.
; RUN: mirsim llc %s --llc llc-22 -- -march=amdgcn -mcpu=gfx900
; CHECK: match
; CHECK-NOT: irtranslator
define amdgpu_kernel void @put(ptr addrspace(1) %to, i32 %x) {
  store i32 %x, ptr addrspace(1) %to
  ret void
}
