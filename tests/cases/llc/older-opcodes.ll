; LLVM 16 and 19 have other names, operand lists and constants for these.
; LLVM 16 stops before it releases the VGPRs, which it does with a hazard.
; RUN: mirsim llc %s --llc llc-16 -- -mcpu=gfx1100 -stop-before=release-vgprs
; CHECK: 7 match
; RUN: mirsim llc %s --llc llc-16 -- -mcpu=gfx90a
; CHECK: 7 match
; RUN: mirsim llc %s --llc llc-19 -- -mcpu=gfx1100
; CHECK: 7 match
; RUN: mirsim llc %s --llc llc-19 -- -mcpu=gfx942
; CHECK: 7 match
@tile = internal addrspace(3) global [64 x i32] undef

define half @whole_registers(half %x, half %y) {
  %product = fmul half %x, %y
  %below = fcmp olt half %product, %y
  %least = select i1 %below, half %product, half %x
  ret half %least
}

define <2 x float> @dual(<2 x float> %x, <2 x float> %y) {
  %product = fmul <2 x float> %x, %y
  ret <2 x float> %product
}

define <2 x i16> @packed_constant(<2 x i16> %x) {
  %sum = add <2 x i16> %x, <i16 3, i16 3>
  ret <2 x i16> %sum
}

define amdgpu_kernel void @round_up(ptr addrspace(1) %to, float %x) {
  %short = call half @llvm.fptrunc.round.f16.f32(float %x, metadata !"round.upward")
  store half %short, ptr addrspace(1) %to
  ret void
}

define i32 @wrapping_increment(ptr addrspace(1) %at, i32 %most) {
  %old = call i32 @llvm.amdgcn.atomic.inc.i32.p1(ptr addrspace(1) %at, i32 %most, i32 0, i32 0, i1 false)
  ret i32 %old
}

define i1 @class(half %x) {
  %special = call i1 @llvm.amdgcn.class.f16(half %x, i32 519)
  ret i1 %special
}

define amdgpu_kernel void @named_lds(ptr addrspace(1) %to, i32 %x) {
  %index = and i32 %x, 63
  %at = getelementptr i32, ptr addrspace(3) @tile, i32 %index
  store volatile i32 %x, ptr addrspace(3) %at
  %first = load volatile i32, ptr addrspace(3) %at
  store i32 %first, ptr addrspace(1) %to
  ret void
}

declare half @llvm.fptrunc.round.f16.f32(float, metadata)
declare i32 @llvm.amdgcn.atomic.inc.i32.p1(ptr addrspace(1), i32, i32, i32, i1)
declare i1 @llvm.amdgcn.class.f16(half, i32)
