; Members of aggregates go to registers in order, and to memory by the data layout.
; RUN: mirsim run %{old} --mcpu gfx90a --function swap --set $vgpr0=0x11 --set $vgpr1=0x22 --set $vgpr2=0x33 --block 1 --json
; CHECK: 51
; CHECK: 34
; CHECK: 17
; RUN: mirsim diff %{old} %{right} --mcpu gfx90a
; CHECK: 2 match
; RUN: mirsim diff %{old} %{wrong} --mcpu gfx90a
; EXIT: 1
; CHECK: put (gfx90a): mismatch
define { i32, [2 x i32] } @swap({ [2 x i32], i32 } %in) {
  %a = extractvalue { [2 x i32], i32 } %in, 0, 0
  %b = extractvalue { [2 x i32], i32 } %in, 0, 1
  %c = extractvalue { [2 x i32], i32 } %in, 1
  %1 = insertvalue { i32, [2 x i32] } poison, i32 %a, 1, 1
  %2 = insertvalue { i32, [2 x i32] } %1, i32 %b, 1, 0
  %3 = insertvalue { i32, [2 x i32] } %2, i32 %c, 0
  ret { i32, [2 x i32] } %3
}

define void @put(ptr addrspace(1) %at, i8 %tag, i64 %value) {
  %1 = insertvalue { i8, i64 } poison, i8 %tag, 0
  %2 = insertvalue { i8, i64 } %1, i64 %value, 1
  store { i8, i64 } %2, ptr addrspace(1) %at ; ONLY: old
  store i8 %tag, ptr addrspace(1) %at ; ONLY: right wrong
  %second = getelementptr i8, ptr addrspace(1) %at, i32 8 ; ONLY: right
  %second = getelementptr i8, ptr addrspace(1) %at, i32 4 ; ONLY: wrong
  store i64 %value, ptr addrspace(1) %second, align 4 ; ONLY: right wrong
  ret void
}
