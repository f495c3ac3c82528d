; A pass on IR is blamed, with its change: this quotient is made in 32 bits, where -2^31 / -1 does not fit.
; RUN: mirsim llc %s --llc llc-22 -- -mcpu=gfx942
; EXIT: 1
; CHECK: narrowed (gfx942): mismatch after amdgpu-codegenprepare
; CHECK: [reference: ir]
; CHECK: %dividend (
; CHECK: - %quotient = sdiv i64 %a, %b
; CHECK: +

; Without mirsim-ir, llc makes the reference, and selection stands for all before it.
; RUN: mirsim-alone llc %s --llc llc-22 -- -mcpu=gfx942
; EXIT: 1
; CHECK: narrowed (gfx942): mismatch after isel
; CHECK: [reference: irtranslator]
define i64 @narrowed(i32 %dividend, i32 %divisor) {
  %a = sext i32 %dividend to i64
  %b = sext i32 %divisor to i64
  %quotient = sdiv i64 %a, %b
  ret i64 %quotient
}
