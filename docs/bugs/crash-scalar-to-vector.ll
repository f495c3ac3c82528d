; RUN: llc -mcpu=gfx1100 -O0 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx1100 -O0
;
; llc: LLVM version 22.1.8
; cause: llc crashed (Aborted): LLVM ERROR: Cannot select: scalar_to_vector: Running pass 'AMDGPU DAG->DAG Pattern Instruction Selection'
; crash: llc crashed (Aborted): LLVM ERROR: Cannot select: 0x55b420d7b8f0: v2bf16 = scalar_to_vector ConstantFP:bf16<APFloat(0)>: Running pass 'AMDGPU DAG->DAG Pattern Instruction Selection'

target triple = "amdgcn-amd-amdhsa"

define <1 x i16> @fuzz_18_1471() {
  %v0 = bitcast bfloat 0xR0000 to <1 x i16>
  ret <1 x i16> %v0
}
