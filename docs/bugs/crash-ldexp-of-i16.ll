; RUN: llc -mcpu=gfx90a -O0 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx90a -O0
;
; llc: LLVM version 22.1.8
; cause: llc crashed (Aborted): LLVM ERROR: Cannot select: fldexp: Running pass 'AMDGPU DAG->DAG Pattern Instruction Selection'
; crash: llc crashed (Aborted): LLVM ERROR: Cannot select: 0x558e84733270: f32 = fldexp ConstantFP:f32<0.000000e+00>, Constant:i16<-22>: Running pass 'AMDGPU DAG->DAG Pattern Instruction Selection'

target triple = "amdgcn-amd-amdhsa"

declare float @llvm.ldexp.f32.i16(float, i16)

define float @fuzz_14_241() {
  %v0 = call float @llvm.ldexp.f32.i16(float 0.000000e+00, i16 -22)
  ret float %v0
}
