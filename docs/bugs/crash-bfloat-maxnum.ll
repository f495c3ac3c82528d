; RUN: llc -mcpu=gfx1100 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx1100
;
; llc: LLVM version 22.1.8
; cause: llc crashed (Aborted): LLVM ERROR: Cannot select: fmaxnum_ieee: Running pass 'AMDGPU DAG->DAG Pattern Instruction Selection'
; crash: llc crashed (Aborted): LLVM ERROR: Cannot select: 0x557be2a8acf0: bf16 = fmaxnum_ieee nnan ninf nsz # D:1 0x557be2a8ac10, 0x557be2a8ab30: Running pass 'AMDGPU DAG->DAG Pattern Instruction Selection'

target triple = "amdgcn-amd-amdhsa"

declare bfloat @llvm.maximum.bf16(bfloat, bfloat)

define bfloat @fuzz_15_1103(bfloat %a0, bfloat %a1) {
  %v0 = call nnan ninf nsz bfloat @llvm.maximum.bf16(bfloat %a1, bfloat %a0)
  ret bfloat %v0
}
