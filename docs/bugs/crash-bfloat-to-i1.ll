; RUN: llc -mcpu=gfx1200 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx1200
;
; llc: LLVM version 22.1.8
; cause: llc crashed (Aborted): LLVM ERROR: Cannot select: fp_to_sint: Running pass 'AMDGPU DAG->DAG Pattern Instruction Selection'
; crash: llc crashed (Aborted): LLVM ERROR: Cannot select: 0x5581d4e4adc0: i1 = fp_to_sint # D:1 0x5581d4e4ad50: Running pass 'AMDGPU DAG->DAG Pattern Instruction Selection'

target triple = "amdgcn-amd-amdhsa"

define i1 @fuzz_12_414(bfloat %a0) {
  %v0 = fptosi bfloat %a0 to i1
  ret i1 %v0
}
