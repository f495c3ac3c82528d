; The translation passes what llc passes: inreg arguments from s0 where scratch needs no descriptor, and through a
; function in between, launch values that the kernel never had. amdgpu_gfx puts an i1 on the stack.
; RUN: mirsim llc %s --llc llc-22 -- -mcpu=gfx1100 -mtriple=amdgcn-amd-amdpal
; CHECK: 4 match
; CHECK-NOT: irtranslator
; CHECK-NOT: finalize-isel
declare void @outside()

define float @from_buffer(ptr addrspace(8) inreg %buffer) {
  %r = call float @llvm.amdgcn.raw.ptr.buffer.load.f32(ptr addrspace(8) %buffer, i32 0, i32 0, i32 0)
  ret float %r
}

define void @between() noinline {
  call void @outside()
  ret void
}

define amdgpu_kernel void @start() {
  call void @between()
  ret void
}

define amdgpu_gfx i32 @choose(i1 inreg %is_first, i32 %a, i32 %b) {
  %r = select i1 %is_first, i32 %a, i32 %b
  ret i32 %r
}
