; RUN: llc -mcpu=gfx942 -global-isel -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx942 -global-isel
;
; llc: LLVM version 22.1.8
; cause: regbankselect: SI_IF
; mismatch: $vgpr0 in lane 3 is 0, and was 0x1
; input: exec = 0x8
; input: other inputs = 0
; expected: 0x1
; actual: 0
; from: $vgpr0 = V_MOV_B32_e32 killed $sgpr2, implicit $exec, implicit $exec

target triple = "amdgcn-amd-amdhsa"

define i32 @fuzz_13_476(i1 %a0) {
bb0:
  br i1 %a0, label %bb2, label %bb1

bb1:                                              ; preds = %bb0
  ret i32 1

bb2:                                              ; preds = %bb0
  ret i32 0
}
