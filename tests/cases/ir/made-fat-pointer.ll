; A descriptor that is made as a fat pointer is the one that would be cast to it.
; RUN: mirsim diff %{old} %{right} --mcpu gfx90a
; CHECK: 1 match
; RUN: mirsim diff %{old} %{wrong} --mcpu gfx90a
; EXIT: 1
define float @element(ptr addrspace(1) inreg %array, i32 %index) {
  %base = call ptr addrspace(7) @llvm.amdgcn.make.buffer.rsrc.p7.p1(ptr addrspace(1) %array, i16 0, i64 64, i32 131072) ; ONLY: old
  %made = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %array, i16 0, i64 64, i32 131072) ; ONLY: right
  %made = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %array, i16 0, i64 32, i32 131072) ; ONLY: wrong
  %base = addrspacecast ptr addrspace(8) %made to ptr addrspace(7) ; ONLY: right wrong
  %low = and i32 %index, 15
  %at = getelementptr float, ptr addrspace(7) %base, i32 %low
  %r = load float, ptr addrspace(7) %at
  ret float %r
}
