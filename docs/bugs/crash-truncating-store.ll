; RUN: llc -mcpu=gfx942 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx942
;
; llc: LLVM version 22.1.8
; cause: llc crashed (Aborted): LLVM ERROR: Cannot select: store: Running pass 'AMDGPU DAG->DAG Pattern Instruction Selection'
; crash: llc crashed (Aborted): LLVM ERROR: Cannot select: 0x55e03fb4fba0: ch = store<(store (s8) into %ir.a1, addrspace 1), trunc to i8> # D:1 0x55e03f98ed00, 0x55e03fb4fcf0, 0x55e03fb4f890, undef:i64: Running pass 'AMDGPU DAG->DAG Pattern Instruction Selection'

target triple = "amdgcn-amd-amdhsa"

define void @fuzz_17_314(<2 x i16> %a0, ptr addrspace(1) %a1) {
  %v0 = trunc <2 x i16> %a0 to <2 x i1>
  store <2 x i1> %v0, ptr addrspace(1) %a1, align 1
  ret void
}
