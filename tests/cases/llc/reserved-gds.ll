; A GDS variable lies after the bytes that the attribute reserves.
; RUN: mirsim llc %s --llc llc-22 -- -mtriple=amdgcn-- -mcpu=gfx900
; CHECK: 1 match
@counter = addrspace(2) global i32 poison
define amdgpu_kernel void @where(ptr addrspace(1) %out) "amdgpu-gds-size"="96" {
  store ptr addrspace(2) @counter, ptr addrspace(1) %out
  ret void
}
