; The caller has extended an argument that it passes on the stack, too.
; RUN: mirsim llc %{extended} --llc llc-22 -- -mcpu=gfx942
; CHECK: 1 match
; Without the promise, the same code is wrong.
; RUN: mirsim diff %{bare} %{trusting} --mcpu gfx942
; EXIT: 1
define i32 @widen(<32 x i32> %registers, i3 zeroext %x) { ; ONLY: extended
define i32 @widen(<32 x i32> %registers, i3 %x) { ; ONLY: bare
define i32 @widen(<32 x i32> %registers, i16 %x) { ; ONLY: trusting
  %r = zext i3 %x to i32 ; ONLY: extended bare
  %r = zext i16 %x to i32 ; ONLY: trusting
  ret i32 %r
}
