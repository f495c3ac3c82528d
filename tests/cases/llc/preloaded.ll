; LLVM 19 preloads arguments into SGPRs and does not list them.
; RUN: mirsim llc %s --llc llc-19 -- -mcpu=gfx942
; CHECK: 2 match
; RUN: mirsim llc %s --llc llc-19 -- -mcpu=gfx90a
; CHECK: 2 match
; RUN: mirsim llc %s --llc llc-22 -- -mcpu=gfx942
; CHECK: 2 match
define amdgpu_kernel void @some(i16 inreg %small, ptr addrspace(1) inreg %to, i32 %late) {
  %wide = zext i16 %small to i32
  %product = mul i32 %wide, %late
  store i32 %product, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @hidden(ptr addrspace(1) inreg %to) {
  %arguments = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %groups = load i32, ptr addrspace(4) %arguments
  store i32 %groups, ptr addrspace(1) %to
  ret void
}

declare ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
