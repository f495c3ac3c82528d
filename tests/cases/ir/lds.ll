; Two translations with the same LDS variables place them alike, so a difference is an alarm.
; RUN: mirsim diff %{old} %{old} --mcpu gfx90a
; CHECK: 1 match
; RUN: mirsim diff %{old} %{wrong} --mcpu gfx90a
; EXIT: 1

; Where they lie elsewhere, a difference proves nothing.
; RUN: mirsim diff %{old} %{moved} --mcpu gfx90a
; EXIT: 3
; CHECK: the IR leaves open where its LDS variables lie
@first = addrspace(3) global i32 poison, align 4
@second = addrspace(3) global i32 poison, align 4 ; ONLY: old wrong
@second = addrspace(3) global i32 poison, align 8 ; ONLY: moved

define amdgpu_kernel void @both(ptr addrspace(1) %out, i32 %x, i32 %y) {
  store i32 %x, ptr addrspace(3) @first
  store i32 %y, ptr addrspace(3) @second
  %r = load i32, ptr addrspace(3) @first ; ONLY: old moved
  %r = load i32, ptr addrspace(3) @second ; ONLY: wrong
  store i32 %r, ptr addrspace(1) %out
  ret void
}
