; Constant expressions, initial values, wide integers and the cases of a switch.
; RUN: mirsim diff %{old} %{right} --mcpu gfx942
; CHECK: 3 match
; RUN: mirsim diff %{old} %{wrong} --mcpu gfx942
; EXIT: 1
; CHECK: 3 mismatch
@table = addrspace(4) constant { i16, [3 x i32] } { i16 1, [3 x i32] [i32 20, i32 30, i32 40] }

define i32 @entry() {
  %r = load i32, ptr addrspacecast (ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @table, i64 8) to ptr) ; ONLY: old
  %r = add i32 0, 30 ; ONLY: right
  %r = add i32 0, 20 ; ONLY: wrong
  ret i32 %r
}

define i32 @wide(i32 %x) {
  %high = lshr i100 u0x5000000000000000000000003, 96
  %part = trunc i100 %high to i32
  %r = mul i32 %x, %part ; ONLY: old
  %r = mul i32 %x, 5 ; ONLY: right
  %r = mul i32 %x, 3 ; ONLY: wrong
  ret i32 %r
}

define i32 @choose(i32 %x) {
start:
  switch i32 %x, label %end [i32 3, label %few i32 900, label %end i32 4, label %few] ; ONLY: old
  switch i32 %x, label %end [i32 4, label %few i32 3, label %few i32 7, label %end] ; ONLY: right
  switch i32 %x, label %end [i32 3, label %few i32 4, label %end] ; ONLY: wrong

few:
  br label %end

end:
  %r = phi i32 [1, %few], [%x, %start], [%x, %start]
  ret i32 %r
}
