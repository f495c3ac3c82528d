; Earlier IRTranslators take bfloat for half, and drop inbounds, which lets llc index the array as a vector.
; RUN: mirsim-alone llc %s --llc llc-16 -- -mcpu=gfx90a
; EXIT: 1
; CHECK: square (gfx90a): match
; CHECK: returned (gfx90a): match
; CHECK: in_bounds (gfx90a): match
; CHECK: wrapping (gfx90a): mismatch
; RUN: mirsim-alone llc %s --llc llc-19 -- -mcpu=gfx90a
; EXIT: 1
; CHECK: square (gfx90a): match
; CHECK: returned (gfx90a): match
; CHECK: in_bounds (gfx90a): match
; CHECK: wrapping (gfx90a): mismatch
; The IR itself has lost neither.
; RUN: mirsim llc %s --llc llc-16 -- -mcpu=gfx90a
; EXIT: 1
; CHECK: wrapping (gfx90a): mismatch after amdgpu-promote-alloca
; CHECK: 3 match, 1 mismatch
define void @square(ptr addrspace(1) %at) {
  %short = load bfloat, ptr addrspace(1) %at
  %x = fpext bfloat %short to float
  %product = fmul float %x, %x
  store float %product, ptr addrspace(1) %at
  ret void
}

; LLVM 16 returns it in the high half.
define bfloat @returned(ptr addrspace(1) %at) {
  %short = load bfloat, ptr addrspace(1) %at
  ret bfloat %short
}

define i32 @in_bounds(i32 %index) {
  %array = alloca [4 x i32], addrspace(5)
  store i32 1, ptr addrspace(5) %array
  %at = getelementptr inbounds [4 x i32], ptr addrspace(5) %array, i32 0, i32 %index
  store i32 2, ptr addrspace(5) %at
  %first = load i32, ptr addrspace(5) %array
  ret i32 %first
}

; Here an index of 1 << 30 does reach the first element.
define i32 @wrapping(i32 %index) {
  %array = alloca [4 x i32], addrspace(5)
  store i32 1, ptr addrspace(5) %array
  %at = getelementptr [4 x i32], ptr addrspace(5) %array, i32 0, i32 %index
  store i32 2, ptr addrspace(5) %at
  %first = load i32, ptr addrspace(5) %array
  ret i32 %first
}
