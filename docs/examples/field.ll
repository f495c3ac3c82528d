; RUN: not mirsim llc %s --no-db -- -mcpu=gfx942 | FileCheck %s
; CHECK: low_bit (gfx942): mismatch after isel

; llc 22 drops the extraction: it takes a value of nothing but sign bits for one that is already narrow.
define i32 @low_bit(i32 %x, i32 %y) {
  %sum = add i32 %x, %y
  %signs = ashr i32 %sum, 31
  %bit = call i32 @llvm.amdgcn.ubfe.i32(i32 %signs, i32 0, i32 1)
  %scaled = mul i32 %bit, %y
  ret i32 %scaled
}

declare i32 @llvm.amdgcn.ubfe.i32(i32, i32, i32)
