; LLVM 16 counts a load into LDS as a store on gfx10, and so reads LDS without a wait for it.
; RUN: mirsim llc %s --llc llc-16 -- -mcpu=gfx1030
; EXIT: 1
; CHECK: illegal after si-insert-waitcnts
; CHECK: accesses LDS while GLOBAL_LOAD_LDS_DWORD
; RUN: mirsim llc %s --llc llc-16 -- -mcpu=gfx1030 -stop-before=si-insert-waitcnts
; CHECK: 1 match
; RUN: mirsim llc %s --llc llc-22 -- -mcpu=gfx1030
; CHECK: 1 match
; RUN: mirsim llc %s --llc llc-22 -- -mcpu=gfx942 -global-isel
; CHECK: 1 match
declare void @llvm.amdgcn.global.load.lds(ptr addrspace(1), ptr addrspace(3), i32, i32, i32)

define amdgpu_ps float @staged(ptr addrspace(1) %from, ptr addrspace(3) inreg %to) {
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %from, ptr addrspace(3) %to, i32 4, i32 0, i32 0)
  %first = load float, ptr addrspace(3) %to
  ret float %first
}
