; New code may rely on what attributes, metadata and assumptions promise, and on no more.
; RUN: mirsim diff %{old} %{right} --mcpu gfx90a
; CHECK: 7 match
; RUN: mirsim diff %{old} %{wrong} --mcpu gfx90a
; EXIT: 1
; CHECK: 1 match, 6 mismatch
define range(i32 0, 16) i32 @returned(i32 %x) {
  %r = add i32 %x, 0 ; ONLY: old
  %r = and i32 %x, 15 ; ONLY: right
  %r = and i32 %x, 7 ; ONLY: wrong
  ret i32 %r
}

define i32 @same(i32 %x) {
  ret i32 %x
}

define i32 @called(i32 %x) {
  %y = call i32 @same(i32 %x), !range !0
  %r = add i32 %y, 0 ; ONLY: old
  %r = and i32 %x, 15 ; ONLY: right
  %r = and i32 %x, 7 ; ONLY: wrong
  ret i32 %r
}

define i32 @loaded(ptr addrspace(1) %at) {
  %y = load i32, ptr addrspace(1) %at, !range !0
  %r = add i32 %y, 0 ; ONLY: old
  %r = and i32 %y, 15 ; ONLY: right
  %r = and i32 %y, 7 ; ONLY: wrong
  ret i32 %r
}

define i64 @aligned(ptr addrspace(1) %at) {
  %pointer = load ptr, ptr addrspace(1) %at, !align !1
  %y = ptrtoint ptr %pointer to i64
  %r = add i64 %y, 0 ; ONLY: old
  %r = and i64 %y, -4 ; ONLY: right
  %r = and i64 %y, -8 ; ONLY: wrong
  ret i64 %r
}

define i64 @assumed(ptr %pointer) {
  call void @llvm.assume(i1 true) ["align"(ptr %pointer, i64 4)] ; ONLY: old
  %y = ptrtoint ptr %pointer to i64
  %r = add i64 %y, 0 ; ONLY: old
  %r = and i64 %y, -4 ; ONLY: right
  %r = and i64 %y, -8 ; ONLY: wrong
  ret i64 %r
}

define nofpclass(nan) float @number(float %x) {
  %is_number = fcmp ord float %x, 0.0 ; ONLY: old right
  %is_number = fcmp olt float %x, 0x7FF0000000000000 ; ONLY: wrong
  %r = select i1 true, float %x, float 0.0 ; ONLY: old
  %r = select i1 %is_number, float %x, float 0.0 ; ONLY: right wrong
  ret float %r
}

!0 = !{i32 0, i32 4, i32 8, i32 16}
!1 = !{i64 4}
