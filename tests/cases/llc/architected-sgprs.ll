; The workgroup's ids arrive in TTMP9 and the halves of TTMP7.
; RUN: mirsim llc %s --llc llc-22 -- -mcpu=gfx900 -mattr=+architected-sgprs
; CHECK: 1 match
; RUN: mirsim llc %s --llc llc-19 -- -mcpu=gfx1100 -mattr=+architected-sgprs
; CHECK: 1 match
define amdgpu_kernel void @ids(ptr addrspace(1) %to) {
  %x = call i32 @llvm.amdgcn.workgroup.id.x()
  %y = call i32 @llvm.amdgcn.workgroup.id.y()
  %z = call i32 @llvm.amdgcn.workgroup.id.z()
  %one = insertelement <3 x i32> poison, i32 %x, i32 0
  %two = insertelement <3 x i32> %one, i32 %y, i32 1
  %all = insertelement <3 x i32> %two, i32 %z, i32 2
  store <3 x i32> %all, ptr addrspace(1) %to
  ret void
}
