; gfx90a has no V_PERMLANE64, and llc 22 dies of it. The others are judged, its caller too.
; RUN: mirsim llc %s --llc llc-22 -- -mcpu=gfx90a
; EXIT: 1
; CHECK: swaps_halves (gfx90a): crash: llc crashed
; CHECK: calls_it (gfx90a): match
; CHECK: top_bit (gfx90a): mismatch after isel
; RUN: mirsim sql --csv SELECT(mattr)FROM(results)
; CHECK: +wavefrontsize64
; CHECK: +wavefrontsize64
; CHECK: +wavefrontsize64
; RUN: mirsim llc %s --llc llc-22 --function calls_it -- -mcpu=gfx90a

define internal i32 @swaps_halves(i32 %x) noinline !prof !0 {
  %swapped = call i32 @llvm.amdgcn.permlane64.i32(i32 %x)
  ret i32 %swapped
}

define i32 @calls_it(i32 %x) {
  %result = call i32 @swaps_halves(i32 %x)
  ret i32 %result
}

define i32 @top_bit(i32 %x, i32 %y) {
  %mixed = xor i32 %x, %y
  %signs = ashr i32 %mixed, 31
  %bit = call i32 @llvm.amdgcn.ubfe.i32(i32 %signs, i32 0, i32 1)
  %scaled = mul i32 %bit, %y
  ret i32 %scaled
}

!0 = !{!"function_entry_count", i64 1}
