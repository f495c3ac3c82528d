; Constant memory never changes, so a copy may read it ahead of an acquire.
; RUN: mirsim llc %s --llc llc-22 -- -mcpu=gfx1100 -global-isel
; CHECK: 1 match
define void @copy(ptr addrspace(1) %flag, ptr addrspace(1) %to, ptr addrspace(4) %from) {
  store volatile i32 1, ptr addrspace(1) %flag
  fence syncscope("workgroup") seq_cst
  call void @llvm.memcpy.p1.p4.i32(ptr addrspace(1) %to, ptr addrspace(4) align 1 %from, i32 29, i1 false)
  ret void
}
