; RUN: llc -mcpu=gfx1100 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx1100
;
; llc: LLVM version 22.1.8
; cause: llc crashed (Aborted): LLVM ERROR: Cannot select: AtomicLoadUSubSat: Running pass 'AMDGPU DAG->DAG Pattern Instruction Selection'
; crash: llc crashed (Aborted): LLVM ERROR: Cannot select: 0x556708313ea0: i32,ch = AtomicLoadUSubSat<(load store syncscope("agent") monotonic (s32) on %ir.a1)> # D:1 0x556708153880, 0x556708313e30, 0x556708313c00: Running pass 'AMDGPU DAG->DAG Pattern Instruction Selection'

target triple = "amdgcn-amd-amdhsa"

define i32 @fuzz_15_2258(i32 %a0, ptr %a1) {
  %v0 = atomicrmw usub_sat ptr %a1, i32 %a0 syncscope("agent") monotonic, align 4, !amdgpu.no.fine.grained.memory !0, !amdgpu.no.remote.memory !0
  ret i32 0
}

!0 = !{}
