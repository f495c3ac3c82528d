; RUN: llc -mcpu=gfx1100 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx1100
;
; llc: LLVM version 22.1.8
; cause: structurizecfg: G_ANYEXT
; mismatch: $vgpr0 in lane 15 is 0x1, and was 0x5aa10000
; input: exec = 0x8000
; input: %a1 ($vgpr1) = 0x1
; input: %a3 ($vgpr4) = 0x1
; input: %a4 ($vgpr5) = 0x1
; input: other inputs = 0
; input: global[0] = 0
; expected: 0x5aa10000
; actual: 0x1
; from: $vgpr0_lo16 = V_MOV_B16_t16_e32 killed $vgpr1_lo16, implicit $exec, implicit $exec

target triple = "amdgcn-amd-amdhsa"

define i16 @fuzz_15_1899(i1 %a0, i16 %a1, ptr addrspace(1) %a2, i1 %a3, i1 %a4) {
bb0:
  %v0 = load i8, ptr addrspace(1) %a2, align 1
  %v1 = zext i8 %v0 to i16
  br i1 %a3, label %bb1, label %bb3

bb1:                                              ; preds = %bb1, %bb0
  br i1 %a0, label %bb1, label %bb2

bb2:                                              ; preds = %bb1
  br i1 %a4, label %bb3, label %bb4

bb3:                                              ; preds = %bb2, %bb0
  br label %bb4

bb4:                                              ; preds = %bb3, %bb2
  %v2 = phi i16 [ %a1, %bb2 ], [ %v1, %bb3 ]
  ret i16 %v2
}
