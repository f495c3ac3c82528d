; A chain function starts the stack, PAL's prologue loads its own descriptor, and a shader may have no workgroup id.
; RUN: mirsim llc %s --llc llc-22 -- -mcpu=gfx1030 -mtriple=amdgcn--amdpal
; EXIT: 3
; CHECK: chained (gfx1030): match
; CHECK: with_scratch (gfx1030): match
; CHECK: without_ids (gfx1030): match
; CHECK: after_the_end (gfx1030): match
declare amdgpu_gfx void @use(ptr addrspace(5))
declare void @leave()

define amdgpu_cs_chain void @chained(i32 %x) {
  %slot = alloca i32, addrspace(5)
  store i32 %x, ptr addrspace(5) %slot
  call amdgpu_gfx void @use(ptr addrspace(5) %slot)
  ret void
}

define amdgpu_cs float @with_scratch(float %x) {
  %slot = alloca float, addrspace(5)
  store volatile float %x, ptr addrspace(5) %slot
  %y = load volatile float, ptr addrspace(5) %slot
  ret float %y
}

define amdgpu_gfx void @without_ids(ptr addrspace(1) %at, i32 %x) {
  %id = call i32 @llvm.amdgcn.workgroup.id.x()
  %pair = insertelement <2 x i32> poison, i32 %id, i32 0
  %both = insertelement <2 x i32> %pair, i32 %x, i32 1
  store <2 x i32> %both, ptr addrspace(1) %at
  ret void
}

; Its callee has no epilogue, which is no way to return.
define i32 @after_the_end(i1 %stops, i32 %x) {
  br i1 %stops, label %stop, label %done
stop:
  call void @never_returns()
  br label %done
done:
  ret i32 %x
}

define void @never_returns() noinline {
  call void @leave()
  unreachable
}
