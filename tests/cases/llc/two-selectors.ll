; Where the IRTranslator's convention is not SelectionDAG's, the reference comes from selection, for the callers too.
; RUN: mirsim-alone llc %s --llc llc-22 -- -mcpu=gfx90a
; CHECK: vector (gfx90a): match
; CHECK: finalize-isel
; CHECK: large (gfx90a): match
; CHECK: finalize-isel
; CHECK: middle (gfx90a): match
; CHECK: outer (gfx90a): match
; CHECK: plain (gfx90a): match
; CHECK: irtranslator
define <3 x bfloat> @vector(<3 x half> %x) noinline {
  %y = bitcast <3 x half> %x to <3 x bfloat>
  ret <3 x bfloat> %y
}

define <40 x i32> @large(i32 %x) {
  %v = insertelement <40 x i32> zeroinitializer, i32 %x, i32 39
  ret <40 x i32> %v
}

define i48 @middle(<3 x half> %x) noinline {
  %y = call <3 x bfloat> @vector(<3 x half> %x)
  %bits = bitcast <3 x bfloat> %y to i48
  ret i48 %bits
}

define i48 @outer(<3 x half> %x) {
  %bits = call i48 @middle(<3 x half> %x)
  %next = add i48 %bits, 1
  ret i48 %next
}

define i32 @plain(i32 %x) {
  %y = add i32 %x, 1
  ret i32 %y
}
