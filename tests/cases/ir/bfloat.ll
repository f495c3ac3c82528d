; A bfloat is the upper half of a float, rounded to nearest even: 1 + 2^-8 is a tie, and a little more goes up.
; RUN: mirsim run %{old} --mcpu gfx90a --function narrow --block 3 --set $vgpr0=0x3f808000,0x3f818000,0x3f808001 --json
; CHECK: 16256
; CHECK: 16258
; CHECK: 16257
; RUN: mirsim diff %{old} %{right} --mcpu gfx90a
; CHECK: 3 match
; RUN: mirsim diff %{old} %{wrong} --mcpu gfx90a
; EXIT: 1
; CHECK: add (gfx90a): mismatch

; A double is rounded once. By way of a float, the last bit of this one would be lost and leave a tie.
; RUN: mirsim run %{old} --mcpu gfx90a --function from_double --block 1 --set $vgpr0=1 --set $vgpr1=0x3ff01000 --json
; CHECK: 16257
define i32 @narrow(float %x) {
  %short = fptrunc float %x to bfloat
  %bits = bitcast bfloat %short to i16
  %r = zext i16 %bits to i32
  ret i32 %r
}

define i32 @from_double(double %x) {
  %short = fptrunc double %x to bfloat
  %bits = bitcast bfloat %short to i16
  %r = zext i16 %bits to i32
  ret i32 %r
}

define bfloat @add(bfloat %a, bfloat %b) {
  %x = fpext bfloat %a to float
  %y = fpext bfloat %b to float
  %sum = fadd float %x, %y
  %bits = bitcast float %sum to <2 x bfloat>
  %r = fadd bfloat %a, %b ; ONLY: old
  %r = fptrunc float %sum to bfloat ; ONLY: right
  %r = extractelement <2 x bfloat> %bits, i32 1 ; ONLY: wrong
  ret bfloat %r
}
