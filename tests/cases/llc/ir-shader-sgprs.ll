; A shader's inreg arguments follow Mesa's pointer to its buffers, and the base of flat scratch if the code sets that up.
; RUN: mirsim llc %s --llc llc-22 -- -mcpu=gfx900 -mtriple=amdgcn-mesa-mesa3d
; CHECK: 3 match
; CHECK-NOT: irtranslator
; RUN: mirsim llc %s --llc llc-22 -- -mcpu=gfx900 -mtriple=amdgcn-amd-amdpal
; CHECK: 3 match
; CHECK-NOT: irtranslator
; RUN: mirsim llc %s --llc llc-22 -- -mcpu=gfx1100 -mtriple=amdgcn--
; CHECK: 3 match
; CHECK-NOT: irtranslator
define amdgpu_cs i32 @plain(i32 inreg %a, i32 inreg %b) {
  %r = sub i32 %a, %b
  ret i32 %r
}

define amdgpu_cs i32 @flat(i32 inreg %a, i32 inreg %b) "target-features"="+enable-flat-scratch" {
  %r = sub i32 %a, %b
  ret i32 %r
}

define amdgpu_cs i32 @architected(i32 inreg %a, i32 inreg %b) "target-features"="+architected-flat-scratch" {
  %r = sub i32 %a, %b
  ret i32 %r
}
