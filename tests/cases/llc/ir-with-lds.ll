; llc may lay out LDS otherwise than mirsim. A difference is then judged against the IR with llc's layout, which still
; reaches the passes on IR.
; RUN: mirsim llc %s --llc llc-22 -- -mcpu=gfx942
; EXIT: 1
; CHECK: narrowed (gfx942): mismatch after amdgpu-codegenprepare
; CHECK: [reference: ir after LDS lowering]
@dividend = addrspace(3) global i32 poison
@divisor = addrspace(3) global i32 poison

define amdgpu_kernel void @narrowed(ptr addrspace(1) %out, i32 %x, i32 %y) {
  store volatile i32 %x, ptr addrspace(3) @dividend
  store volatile i32 %y, ptr addrspace(3) @divisor
  %a = sext i32 %x to i64
  %b = sext i32 %y to i64
  %quotient = sdiv i64 %a, %b
  store i64 %quotient, ptr addrspace(1) %out
  ret void
}
