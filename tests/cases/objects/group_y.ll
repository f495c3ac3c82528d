; A descriptor that declines Z leaves that half of TTMP7 zero, and llc reads Y from all of it.
; RUN: mirsim llc %s --llc llc-22 -- -mcpu=gfx1200 -filetype=obj
; CHECK: 1 match
define amdgpu_kernel void @row(ptr addrspace(1) %out) "amdgpu-no-workgroup-id-z" {
  %y = call i32 @llvm.amdgcn.workgroup.id.y()
  store i32 %y, ptr addrspace(1) %out
  ret void
}
