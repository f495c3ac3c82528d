; Right code may read what its IR never names: on gfx8 the aperture of scratch, to keep a flat atomic out of it, and
; outside HSA a symbol for the size of LDS.
; RUN: mirsim llc %{four} --llc llc-22 -- -mcpu=tonga
; CHECK: 2 match
; RUN: mirsim llc %{rest} --llc llc-22 --function lds_size -- -mcpu=tonga -mtriple=amdgcn-mesa-mesa3d
; CHECK: 1 match

; For later code objects llc looks for the aperture among the kernel arguments, which such a function lacks.
; RUN: mirsim llc %{rest} --llc llc-22 -- -mcpu=tonga
; EXIT: 1
; CHECK: flat_atomic (tonga): mismatch after isel: the new code loads from a page
@tile = addrspace(3) global [64 x i32] poison

define i64 @flat_atomic(ptr %at, i64 %x) {
  %old = atomicrmw add ptr %at, i64 %x syncscope("agent") monotonic
  ret i64 %old
}

define amdgpu_kernel void @lds_size(ptr addrspace(1) %out) {
  %size = call i32 @llvm.amdgcn.groupstaticsize()
  store volatile i32 1, ptr addrspace(3) @tile
  store i32 %size, ptr addrspace(1) %out
  ret void
}

!llvm.module.flags = !{!0} ; ONLY: four
!0 = !{i32 1, !"amdhsa_code_object_version", i32 400} ; ONLY: four
