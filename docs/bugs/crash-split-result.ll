; RUN: llc -mcpu=gfx1100 -O0 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx1100 -O0
;
; llc: LLVM version 22.1.8
; cause: llc crashed (Aborted): LLVM ERROR: Do not know how to split the result of this operator!: Running pass 'AMDGPU DAG->DAG Pattern Instruction Selection'
; crash: llc crashed (Aborted): LLVM ERROR: Do not know how to split the result of this operator!: Running pass 'AMDGPU DAG->DAG Pattern Instruction Selection'

target triple = "amdgcn-amd-amdhsa"

declare <2 x i8> @llvm.amdgcn.readfirstlane.v2i8(<2 x i8>)

define <2 x i8> @fuzz_18_113(<2 x i8> %a0) {
  %v0 = call <2 x i8> @llvm.amdgcn.readfirstlane.v2i8(<2 x i8> %a0)
  ret <2 x i8> %v0
}
