; RUN: llc -mcpu=gfx90a -O0 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx90a -O0
;
; llc: LLVM version 22.1.8
; cause: llc crashed (Aborted): LLVM ERROR: Do not know how to promote this operator's operand!: Running pass 'AMDGPU DAG->DAG Pattern Instruction Selection'
; crash: llc crashed (Aborted): LLVM ERROR: Do not know how to promote this operator's operand!: Running pass 'AMDGPU DAG->DAG Pattern Instruction Selection'

target triple = "amdgcn-amd-amdhsa"

define <3 x i32> @fuzz_14_68(<3 x i24> %a0) {
  %v0 = sext <3 x i24> %a0 to <3 x i32>
  ret <3 x i32> %v0
}
