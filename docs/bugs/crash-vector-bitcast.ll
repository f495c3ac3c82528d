; RUN: llc -mcpu=gfx1100 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx1100
;
; llc: LLVM version 22.1.8
; cause: llc crashed (Aborted): LLVM ERROR: Cannot select: bitcast: Running pass 'AMDGPU DAG->DAG Pattern Instruction Selection'
; crash: llc crashed (Aborted): LLVM ERROR: Cannot select: 0x55c56f481b70: v4i32 = bitcast # D:1 0x55c56f48c3e0: Running pass 'AMDGPU DAG->DAG Pattern Instruction Selection'

target triple = "amdgcn-amd-amdhsa"

; Function Attrs: noinline
define <5 x i65> @fuzz_15_98.callee4(half %a0, i16 %a1, i32 %a2, <5 x i65> %a3, <5 x i65> %a4, <5 x i65> %a5) #0 {
  ret <5 x i65> %a5
}

define i65 @fuzz_15_98(half %a0, i16 %a1, i32 %a2, <5 x i65> %a3, <5 x i65> %a4) {
  %v0 = tail call <5 x i65> @fuzz_15_98.callee4(half %a0, i16 %a1, i32 %a2, <5 x i65> %a3, <5 x i65> %a4, <5 x i65> %a3)
  ret i65 0
}

attributes #0 = { noinline }
