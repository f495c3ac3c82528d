; What llc emits is judged too: calls, a frame, LDS, a table of constants, packed and dual instructions.
; RUN: mirsim llc --llc llc-22 --trials 32 %s -- -mcpu=gfx90a -filetype=obj
; CHECK: 3 match
; RUN: mirsim llc --llc llc-22 --trials 32 %s -- -mcpu=gfx942 -filetype=asm
; CHECK: 3 match
; RUN: mirsim llc --llc llc-22 --trials 32 %s -- -mcpu=gfx950 -filetype=obj
; CHECK: 3 match
; RUN: mirsim llc --llc llc-22 --trials 32 %s -- -mcpu=gfx1100 -filetype=asm -mattr=+real-true16
; CHECK: 3 match
; RUN: mirsim llc --llc llc-22 --trials 32 %s -- -mcpu=gfx1200 -filetype=obj
; CHECK: 3 match
@table = private addrspace(4) constant [4 x i32] [i32 11, i32 22, i32 33, i32 44]
@shared = internal addrspace(3) global [256 x i32] poison

define void @bump(ptr %p, i32 %by) noinline {
  %old = load i32, ptr %p
  %new = add i32 %old, %by
  store i32 %new, ptr %p
  ret void
}

define dso_local <2 x float> @arithmetic(<2 x float> %sum, <2 x float> %a, <2 x float> %b, <2 x half> %h) {
  %squares = fmul <2 x half> %h, %h
  %wide = fpext <2 x half> %squares to <2 x float>
  %first = call <2 x float> @llvm.fma.v2f32(<2 x float> %a, <2 x float> %b, <2 x float> %sum)
  %all = fadd <2 x float> %first, %wide
  ret <2 x float> %all
}

define amdgpu_kernel void @kernel(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="1,64" {
  %slot = alloca i32, addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %index = and i32 %id, 3
  %entry = getelementptr i32, ptr addrspace(4) @table, i32 %index
  %weight = load i32, ptr addrspace(4) %entry
  %cell = getelementptr i32, ptr addrspace(3) @shared, i32 %id
  store volatile i32 %weight, ptr addrspace(3) %cell
  store i32 %id, ptr addrspace(5) %slot
  %flat = addrspacecast ptr addrspace(5) %slot to ptr
  %back = load volatile i32, ptr addrspace(3) %cell
  call void @bump(ptr %flat, i32 %back)
  %result = load i32, ptr addrspace(5) %slot
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %result, ptr addrspace(1) %to
  ret void
}
