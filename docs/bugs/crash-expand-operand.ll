; RUN: llc -mcpu=gfx90a -O0 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx90a -O0
;
; llc: LLVM version 22.1.8
; cause: llc crashed (Aborted): LLVM ERROR: Do not know how to expand this operator's operand!: Running pass 'AMDGPU DAG->DAG Pattern Instruction Selection'
; crash: llc crashed (Aborted): LLVM ERROR: Do not know how to expand this operator's operand!: Running pass 'AMDGPU DAG->DAG Pattern Instruction Selection'

target triple = "amdgcn-amd-amdhsa"

define <4 x i65> @fuzz_14_340(<4 x i65> %a0) {
  %v0 = mul <4 x i65> %a0, <i65 9140, i65 49152, i65 -34359738369, i65 8589934590>
  ret <4 x i65> %v0
}
