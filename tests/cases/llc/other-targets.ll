; A function's own processor wins, and one that mirsim or llc lacks costs no neighbour its verdict.
; RUN: mirsim llc %s --llc llc-22 -- -mcpu=gfx90a
; EXIT: 3
; CHECK: plain (gfx90a): match
; CHECK: too_new_for_mirsim (gfx1250): inconclusive: mirsim cannot use what llc printed
; CHECK: no target 'gfx1250'
; CHECK: too_new_for_llc_19 (gfx950): match
; RUN: mirsim llc %s --llc llc-19 -- -mcpu=gfx90a
; EXIT: 2
; CHECK: 1 match; 2 errors
define i32 @plain(i32 %x) {
  ret i32 %x
}

define i32 @too_new_for_mirsim(i32 %x) "target-cpu"="gfx1250" {
  ret i32 %x
}

define i32 @too_new_for_llc_19(i32 %x) "target-cpu"="gfx950" {
  ret i32 %x
}
