; The translation passes what llc passes: inreg arguments from s0 where scratch needs no descriptor, and through a
; function in between, launch values that the kernel never had.
; RUN: mirsim llc %s --llc llc-22 -- -mcpu=gfx1100
; CHECK: 3 match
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
