; A block that runs off the end of LDS is no object, through a flat pointer either.
; RUN: mirsim diff %{old} %{right} --mcpu gfx942
; CHECK: 1 match
; RUN: mirsim diff %{old} %{wrong} --mcpu gfx942
; EXIT: 1
define void @fill(i1 %at_end) {
  %to = select i1 %at_end, ptr addrspace(3) inttoptr (i32 -16 to ptr addrspace(3)), ptr addrspace(3) inttoptr (i32 64 to ptr addrspace(3))
  %flat = addrspacecast ptr addrspace(3) %to to ptr ; ONLY: old
  call void @llvm.memset.p0.i32(ptr %flat, i8 7, i32 22, i1 false) ; ONLY: old
  call void @llvm.memset.p3.i32(ptr addrspace(3) %to, i8 7, i32 22, i1 false) ; ONLY: right
  call void @llvm.memset.p3.i32(ptr addrspace(3) %to, i8 7, i32 21, i1 false) ; ONLY: wrong
  ret void
}
