; RUN: llc -mcpu=gfx90a -O0 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx90a -O0
;
; llc: LLVM version 22.1.8
; cause: llc crashed (Aborted): LLVM ERROR: Cannot select: any_extend: Running pass 'AMDGPU DAG->DAG Pattern Instruction Selection'
; crash: llc crashed (Aborted): LLVM ERROR: Cannot select: 0x55c628730580: i32 = any_extend # D:1 0x55c6287305f0: Running pass 'AMDGPU DAG->DAG Pattern Instruction Selection'

target triple = "amdgcn-amd-amdhsa"

define { i8, <2 x i32>, <1 x i48>, i16 } @fuzz_14_501(i1 %a0, { i8, <2 x i32>, <1 x i48>, i16 } %a1) {
bb0:
  br i1 %a0, label %bb1, label %bb2

bb1:                                              ; preds = %bb0
  br label %bb3

bb2:                                              ; preds = %bb0
  br label %bb3

bb3:                                              ; preds = %bb2, %bb1
  ret { i8, <2 x i32>, <1 x i48>, i16 } %a1
}
