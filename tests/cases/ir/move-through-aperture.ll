; The blocks of a move may overlap though one pointer is flat and the other is not.
; RUN: mirsim diff %{old} %{right} --mcpu gfx942
; CHECK: 1 match
; RUN: mirsim diff %{old} %{wrong} --mcpu gfx942
; EXIT: 1
define void @move_down() {
  %to = inttoptr i32 64 to ptr addrspace(3)
  %from = getelementptr i8, ptr addrspace(3) %to, i32 1
  %flat = addrspacecast ptr addrspace(3) %to to ptr ; ONLY: old
  call void @llvm.memmove.p0.p3.i32(ptr %flat, ptr addrspace(3) %from, i32 8, i1 false) ; ONLY: old
  call void @llvm.memmove.p3.p3.i32(ptr addrspace(3) %to, ptr addrspace(3) %from, i32 8, i1 false) ; ONLY: right
  call void @llvm.memmove.p3.p3.i32(ptr addrspace(3) %from, ptr addrspace(3) %to, i32 8, i1 false) ; ONLY: wrong
  ret void
}
