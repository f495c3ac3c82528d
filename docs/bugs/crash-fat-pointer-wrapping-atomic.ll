; RUN: llc -mcpu=gfx1200 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx1200
;
; llc: LLVM version 22.1.8
; cause: llc failed with status 1: LLVM ERROR: wrapping increment/decrement not supported for buffer resources and should've been expanded away
; crash: llc failed with status 1: LLVM ERROR: wrapping increment/decrement not supported for buffer resources and should've been expanded away

target triple = "amdgcn-amd-amdhsa"

define i64 @fuzz_12_2006(i64 %a0) {
  %v0 = atomicrmw udec_wrap ptr addrspace(7) null, i64 %a0 syncscope("agent") release, align 8
  ret i64 0
}
