; RUN: mirsim llc --llc llc-22 %s -- -mcpu=gfx942
; CHECK: 1 match
define i32 @double(i32 %x) {
  %sum = add i32 %x, %x
  ret i32 %sum
}
