; An access through a fat pointer is a raw buffer access at the pointer's offset.
; RUN: mirsim diff %{old} %{right} --mcpu gfx90a
; CHECK: 1 match
; RUN: mirsim diff %{old} %{wrong} --mcpu gfx90a
; EXIT: 1
define amdgpu_ps float @element(ptr addrspace(8) inreg %buffer, i32 %index) {
  %base = addrspacecast ptr addrspace(8) %buffer to ptr addrspace(7)
  %at = getelementptr float, ptr addrspace(7) %base, i32 %index
  %r = load float, ptr addrspace(7) %at ; ONLY: old
  %offset = shl i32 %index, 2 ; ONLY: right
  %offset = shl i32 %index, 3 ; ONLY: wrong
  %r = call float @llvm.amdgcn.raw.ptr.buffer.load.f32(ptr addrspace(8) %buffer, i32 %offset, i32 0, i32 0) ; ONLY: right wrong
  ret float %r
}
