; RUN: llc -mcpu=gfx1200 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx1200
;
; llc: LLVM version 22.1.8
; cause: llc crashed (Aborted): LLVM ERROR: Do not know how to promote this operator!: Running pass 'AMDGPU DAG->DAG Pattern Instruction Selection'
; crash: llc crashed (Aborted): LLVM ERROR: Do not know how to promote this operator!: Running pass 'AMDGPU DAG->DAG Pattern Instruction Selection'

target triple = "amdgcn-amd-amdhsa"

declare i8 @llvm.amdgcn.readfirstlane.i8(i8)

define i8 @fuzz_12_1760() {
  %v0 = call i8 @llvm.amdgcn.readfirstlane.i8(i8 0)
  ret i8 %v0
}
