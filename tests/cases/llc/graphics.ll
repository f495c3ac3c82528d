; Shaders get no HSA triple. Where the flags force one, llc refuses them and compiles the rest.
; RUN: mirsim llc %s --llc llc-22 -- -mcpu=gfx1030
; CHECK: 3 match
; RUN: mirsim llc %s --llc llc-22 -- -mcpu=gfx1030 -mtriple=amdgcn-amd-amdhsa
; EXIT: 2
; CHECK: 1 match; 2 errors
; CHECK: in 'pixel': llc failed with status 1
; CHECK: unsupported non-compute shaders with HSA

define amdgpu_ps float @pixel(float %x) {
  ret float %x
}

define amdgpu_gfx i32 @helper(i32 %x) {
  %twice = shl i32 %x, 1
  ret i32 %twice
}

define i32 @ordinary(i32 %x) {
  ret i32 %x
}
