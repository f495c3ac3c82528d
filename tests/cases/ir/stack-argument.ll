; A callee reads what its caller has just stored on the stack, so a wrong argument there is no undefined behaviour.
; RUN: mirsim diff %{old} %{wrong} --mcpu gfx942 --function caller
; EXIT: 1
define internal i32 @callee(<32 x i32> %registers, i32 %x) {
  ret i32 %x
}

define i32 @caller(i32 %x, i32 %y) {
  %r = call i32 @callee(<32 x i32> zeroinitializer, i32 %x) ; ONLY: old
  %r = call i32 @callee(<32 x i32> zeroinitializer, i32 %y) ; ONLY: wrong
  ret i32 %r
}
