; RUN: llc -mcpu=gfx1100 -O0 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx1100 -O0
;
; llc: LLVM version 22.1.8
; cause: llc crashed (Aborted): LLVM ERROR: Cannot select: udivrem: Running pass 'AMDGPU DAG->DAG Pattern Instruction Selection'
; crash: llc crashed (Aborted): LLVM ERROR: Cannot select: 0x56473dc28830: i16,i16 = udivrem # D:1 0x56473dc28ec0, 0x56473dc28f30: Running pass 'AMDGPU DAG->DAG Pattern Instruction Selection'

target triple = "amdgcn-amd-amdhsa"

define i8 @fuzz_18_779(i8 %a0, i8 %a1) {
  %v0 = udiv i8 %a0, %a1
  %v1 = urem i8 %a0, %a1
  %v2 = or i8 %v0, %v1
  ret i8 %v2
}
