; RUN: llc -mcpu=gfx942 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx942
;
; llc: LLVM version 22.1.8
; cause: si-insert-waitcnts: ordering: a release does not wait for its write-back
; illegal: ordering: GLOBAL_ATOMIC_SWAP_RTN on gfx942: the original releases at agent scope, and a wait on vmcnt after the write-back is missing between the store at line 137 (GLOBAL_STORE_DWORDX4) and the atomic at line 142 (GLOBAL_ATOMIC_SWAP_RTN)

target triple = "amdgcn-amd-amdhsa"

declare void @llvm.memcpy.p1.p0.i32(ptr addrspace(1) noalias writeonly captures(none), ptr noalias readonly captures(none), i32, i1 immarg)

define i32 @fuzz_17_77(ptr %a0, ptr addrspace(1) %a1) {
  call void @llvm.memcpy.p1.p0.i32(ptr addrspace(1) %a1, ptr align 1 %a0, i32 24, i1 false)
  store volatile i16 0, ptr addrspace(1) %a1, align 2
  %v0 = atomicrmw xchg ptr addrspace(1) %a1, i32 0 syncscope("agent") seq_cst, align 4
  ret i32 %v0
}
