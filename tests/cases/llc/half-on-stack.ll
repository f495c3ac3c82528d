; Only the low half of a narrow argument on the stack is read, and GlobalISel extends no further.
; RUN: mirsim llc %{zero} --llc llc-22 -- -mcpu=gfx1100 -global-isel
; CHECK: 1 match
; Within that half, the extension counts.
; RUN: mirsim diff %{zero} %{sign} --mcpu gfx1100
; EXIT: 1
declare void @take(<32 x i32>, i16, i8, <2 x i16>)
define void @give(<32 x i32> %registers, i16 %x, i8 %y, <2 x i16> %z) {
  call void @take(<32 x i32> %registers, i16 zeroext %x, i8 zeroext %y, <2 x i16> %z) ; ONLY: zero
  call void @take(<32 x i32> %registers, i16 zeroext %x, i8 signext %y, <2 x i16> %z) ; ONLY: sign
  ret void
}
