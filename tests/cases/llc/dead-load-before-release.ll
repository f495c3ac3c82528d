; The first load goes with its branch. The copy's load of that word is of constant memory, and does not stand for it.
; RUN: mirsim llc %s --llc llc-22 -- -mcpu=gfx942
; CHECK: 1 match
define void @copy_after_release(ptr addrspace(1) %a0, ptr addrspace(4) %a1, ptr %a2, ptr addrspace(1) %a3, i32 %a4) {
bb0:
  %v0 = load i8, ptr addrspace(1) %a3, align 1
  %v1 = trunc i8 %v0 to i1
  br i1 %v1, label %bb1, label %bb2

bb1:
  br label %bb2

bb2:
  %v2 = atomicrmw umin ptr addrspace(1) %a0, i32 %a4 syncscope("agent-one-as") acq_rel, align 4
  call void @llvm.memcpy.p0.p4.i32(ptr %a2, ptr addrspace(4) align 1 %a1, i32 6, i1 false)
  ret void
}
