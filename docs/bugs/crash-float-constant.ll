; RUN: llc -mcpu=gfx90a -O0 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx90a -O0
;
; llc: LLVM version 22.1.8
; cause: llc crashed (Aborted): LLVM ERROR: Cannot select: Constant: Running pass 'AMDGPU DAG->DAG Pattern Instruction Selection'
; crash: llc crashed (Aborted): LLVM ERROR: Cannot select: 0x5586338ebbd0: f32 = Constant<-1>: Running pass 'AMDGPU DAG->DAG Pattern Instruction Selection'

target triple = "amdgcn-amd-amdhsa"

define <6 x float> @fuzz_14_734(ptr %a0) {
  %v0 = load <6 x half>, ptr %a0, align 16
  %v1 = fpext <6 x half> %v0 to <6 x float>
  ret <6 x float> %v1
}
