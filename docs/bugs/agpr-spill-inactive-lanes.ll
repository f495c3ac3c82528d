; RUN: llc -mcpu=gfx90a -O0 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx90a -O0
;
; llc: LLVM version 22.1.8
; cause: prologepilog: preserved
; mismatch: the caller's inactive $agpr7 in lane 1 is 0xffffffff, and was 0
; input: exec = 0x1
; input: frame = 0xc0
; input: other inputs = 0
; expected: 0
; actual: 0xffffffff
; from: $agpr7 = V_ACCVGPR_WRITE_B32_e64 killed $vgpr12, implicit $exec

target triple = "amdgcn-amd-amdhsa"

define { <2 x double>, i32, i16, <2 x i16> } @fuzz_14_6({ <2 x double>, i32, i16, <2 x i16> } %a0, i1 %a1) {
bb0:
  br label %bb1

bb1:                                              ; preds = %bb1, %bb0
  br i1 %a1, label %bb1, label %bb2

bb2:                                              ; preds = %bb1
  ret { <2 x double>, i32, i16, <2 x i16> } %a0
}
