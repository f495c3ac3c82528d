; llvm.fmuladd may round its product or not, and llvm.fma may not. Over a long sum, the roundings add up.
; RUN: mirsim diff %{either} %{fused} --mcpu gfx90a
; CHECK: 1 match
; RUN: mirsim diff %{either} %{apart} --mcpu gfx90a
; CHECK: 1 match
; RUN: mirsim diff %{contracted} %{fused} --mcpu gfx90a
; CHECK: 1 match
; RUN: mirsim diff %{fused} %{apart} --mcpu gfx90a
; EXIT: 1
; RUN: mirsim diff %{either} %{short} --mcpu gfx90a
; EXIT: 1
define amdgpu_kernel void @dot(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in) "amdgpu-flat-work-group-size"="1,1" {
start:
  br label %loop

loop:
  %i = phi i32 [0, %start], [%next, %loop]
  %sum = phi float [0.0, %start], [%more, %loop]
  %at = getelementptr <2 x float>, ptr addrspace(1) %in, i32 %i
  %pair = load <2 x float>, ptr addrspace(1) %at, align 4
  %a = extractelement <2 x float> %pair, i32 0
  %b = extractelement <2 x float> %pair, i32 1
  %more = call float @llvm.fmuladd.f32(float %a, float %b, float %sum) ; ONLY: either
  %more = call float @llvm.fma.f32(float %a, float %b, float %sum) ; ONLY: fused short
  %product = fmul contract float %a, %b ; ONLY: contracted
  %product = fmul float %a, %b ; ONLY: apart
  %more = fadd contract float %product, %sum ; ONLY: contracted apart
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 100 ; ONLY: either fused apart contracted
  %done = icmp eq i32 %next, 99 ; ONLY: short
  br i1 %done, label %end, label %loop

end:
  store float %more, ptr addrspace(1) %out
  ret void
}
