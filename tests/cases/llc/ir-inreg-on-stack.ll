; This i1 goes on the stack, where each lane has its own. llc still branches on it for the whole wave.
; RUN: mirsim llc %s --llc llc-22 -- -mcpu=gfx900
; CHECK: match
; CHECK: reference: ir]
define amdgpu_gfx void @either(i1 inreg %is_first, ptr addrspace(1) %to) {
  br i1 %is_first, label %first, label %second

first:
  store volatile i32 1, ptr addrspace(1) %to
  ret void

second:
  store volatile i16 2, ptr addrspace(1) %to
  ret void
}
