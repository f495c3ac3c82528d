; New code may give anything for poison, and may not give poison for anything else.
; RUN: mirsim diff %{old} %{right} --mcpu gfx90a
; CHECK: 4 match
; RUN: mirsim diff %{old} %{wrong} --mcpu gfx90a
; EXIT: 1
; CHECK: 4 mismatch
define i1 @wraps(i32 %x) {
  %next = add nsw i32 %x, 1 ; ONLY: old
  %next = add i32 %x, 1 ; ONLY: right wrong
  %r = icmp sgt i32 %next, %x ; ONLY: old
  %r = icmp sge i32 %x, %x ; ONLY: right
  %r = icmp ugt i32 %next, %x ; ONLY: wrong
  ret i1 %r
}

; Undefined bits can be masked away, and poison cannot.
define i32 @masked(i32 %x) {
  %low = and i32 undef, 255 ; ONLY: old
  %low = and i32 %x, 15 ; ONLY: right
  %low = and i32 %x, 256 ; ONLY: wrong
  %r = xor i32 %low, %x
  ret i32 %r
}

define <2 x i32> @one_element(i32 %x) {
  %r = insertelement <2 x i32> poison, i32 %x, i32 0 ; ONLY: old
  %r = insertelement <2 x i32> <i32 1, i32 2>, i32 %x, i32 0 ; ONLY: right
  %r = insertelement <2 x i32> poison, i32 %x, i32 1 ; ONLY: wrong
  ret <2 x i32> %r
}

define i32 @added_flag(i32 %x, i32 %y) {
  %r = or i32 %x, %y ; ONLY: old right
  %r = or disjoint i32 %x, %y ; ONLY: wrong
  ret i32 %r
}
