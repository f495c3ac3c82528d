; LLVM 22 leaves out the wait for a load into LDS if the read has alias metadata of any kind and the load has no scope.
; RUN: mirsim llc %s --llc llc-22 --function same_word -- -mcpu=gfx942
; EXIT: 1
; CHECK: illegal after si-insert-waitcnts
; RUN: mirsim llc %s --llc llc-19 --function same_word -- -mcpu=gfx942
; CHECK: 1 match
; Between two objects, no wait is needed, although GlobalISel drops the scope that says so.
; RUN: mirsim llc %s --llc llc-22 --function two_objects -- -mcpu=gfx942 -global-isel
; CHECK: 1 match
declare void @llvm.amdgcn.global.load.lds(ptr addrspace(1), ptr addrspace(3), i32, i32, i32)
@staged = internal addrspace(3) global [256 x float] poison
@other = internal addrspace(3) global [256 x float] poison

define amdgpu_kernel void @same_word(ptr addrspace(1) %from, ptr addrspace(1) %to) {
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %from, ptr addrspace(3) @staged, i32 4, i32 0, i32 0)
  %first = load float, ptr addrspace(3) @staged, !tbaa !0
  store float %first, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @two_objects(ptr addrspace(1) %from) {
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %from, ptr addrspace(3) @staged, i32 4, i32 0, i32 0)
  store float 1.0, ptr addrspace(3) @other
  ret void
}

!0 = !{!1, !1, i64 0}
!1 = !{!"float", !2, i64 0}
!2 = !{!"root"}
