; llc gives the object the stack's own alignment, so its translation is the reference.
; RUN: mirsim llc %s --llc llc-22 -- -mcpu=gfx942
; CHECK: [reference: irtranslator]
; CHECK: 1 match
define i32 @low_bits() "no-realign-stack" {
  %object = alloca i32, align 128, addrspace(5)
  store volatile i32 9, ptr addrspace(5) %object, align 128
  %address = ptrtoint ptr addrspace(5) %object to i32
  %low = and i32 %address, 127
  ret i32 %low
}
