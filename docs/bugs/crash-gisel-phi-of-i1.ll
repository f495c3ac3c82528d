; RUN: llc -mcpu=gfx942 -global-isel -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx942 -global-isel
;
; llc: LLVM version 22.1.8
; cause: llc failed with status 1: LLVM ERROR: cannot select: G_PHI
; crash: llc failed with status 1: LLVM ERROR: cannot select: %18:sreg_64_xexec(s1) = G_PHI %16:vcc(s1), %bb.3, %41:vcc(s1), %bb.2 (in function: fuzz_13_70)

target triple = "amdgcn-amd-amdhsa"

define i1 @fuzz_13_70(i1 inreg %a0) {
bb0:
  br label %bb1

bb1:                                              ; preds = %bb2, %bb0
  %v0 = phi i32 [ 0, %bb0 ], [ %v1, %bb2 ]
  br i1 %a0, label %bb3, label %bb2

bb2:                                              ; preds = %bb1
  %v1 = add i32 %v0, 1
  %v2 = icmp ult i32 %v1, 5
  br i1 %v2, label %bb1, label %bb3

bb3:                                              ; preds = %bb2, %bb1
  ret i1 %a0
}
