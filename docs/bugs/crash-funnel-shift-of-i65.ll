; RUN: llc -mcpu=gfx1200 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx1200
;
; llc: LLVM version 22.1.8
; cause: llc crashed (Aborted): LLVM ERROR: unsupported library call operation: Running pass 'AMDGPU DAG->DAG Pattern Instruction Selection'
; crash: llc crashed (Aborted): LLVM ERROR: unsupported library call operation: Running pass 'AMDGPU DAG->DAG Pattern Instruction Selection'

target triple = "amdgcn-amd-amdhsa"

declare i65 @llvm.fshl.i65(i65, i65, i65)

define i65 @fuzz_12_212(i65 %a0, i65 %a1) {
  %v0 = call i65 @llvm.fshl.i65(i65 %a0, i65 %a1, i65 %a1)
  ret i65 %v0
}
