; Generic code does not say where selection puts these variables, so it is no reference for them.
; RUN: mirsim-alone llc %s --llc llc-22 -- -mcpu=gfx900 -mtriple=amdgcn--amdpal -amdgpu-atomic-optimizer-strategy=None
; EXIT: 3
; CHECK: no_kernel (gfx900): inconclusive
; CHECK: one_in_gds (gfx900): match
; CHECK: irtranslator
; CHECK: two_in_gds (gfx900): match
; CHECK: finalize-isel
@lds = addrspace(3) global i32 poison
@first = addrspace(2) global i32 poison
@second = addrspace(2) global i32 poison

define void @no_kernel(i32 %x) {
  store i32 %x, ptr addrspace(3) @lds
  ret void
}

define amdgpu_kernel void @one_in_gds() {
  atomicrmw add ptr addrspace(2) @first, i32 1 monotonic
  ret void
}

define amdgpu_kernel void @two_in_gds() {
  atomicrmw add ptr addrspace(2) @first, i32 1 monotonic
  atomicrmw add ptr addrspace(2) @second, i32 2 monotonic
  ret void
}
