; RUN: llc -mcpu=gfx1200 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx1200
;
; llc: LLVM version 22.1.8
; cause: amdgpu-lower-buffer-fat-pointers: ordering: an atomic has too narrow a scope
; illegal: ordering: BUFFER_ATOMIC_UMIN_VBUFFER_OFFSET_RTN on gfx1200: the original's atomic is coherent at agent scope, and this one lacks scope:SCOPE_DEV

target triple = "amdgcn-amd-amdhsa"

declare ptr addrspace(7) @llvm.amdgcn.make.buffer.rsrc.p7.p1(ptr addrspace(1) readnone, i16, i64, i32)

define i32 @fuzz_12_31(ptr addrspace(1) %a0) {
  %v0 = call ptr addrspace(7) @llvm.amdgcn.make.buffer.rsrc.p7.p1(ptr addrspace(1) %a0, i16 0, i64 4096, i32 822165504)
  %v1 = atomicrmw umin ptr addrspace(7) %v0, i32 -2 syncscope("agent") acquire, align 4
  ret i32 %v1
}
