; Functions are found however they are written.
; RUN: mirsim llc %s --llc llc-22 -- -mcpu=gfx90a
; CHECK: : 1 (gfx90a): match
; CHECK: : 2 (gfx90a): match
; CHECK: : spread out (gfx90a): match
; CHECK: 3 functions
; RUN: mirsim llc %s --llc llc-16 --function 2 -- -mcpu=gfx90a
; RUN: mirsim llc %s --llc llc-22 -- -mcpu=gfx90a -stop-before=amdgpu-isel
; EXIT: 3
; CHECK: llc stopped before it made any machine code
; CHECK: 3 inconclusive

; define void @in_a_comment() { ret void }
@0 = addrspace(4) constant [22 x i8] c"define @in_a_string() "

define i32 @1(i32 %x) { ret i32 %x } define i32 @2(i32 %x) { ret i32 7 }

define
  { i32, i32 }
  @"spread out"(i32 %x)
{
  %pair = insertvalue { i32, i32 } zeroinitializer, i32 %x, 1
  ret { i32, i32 } %pair
}
