; The first element has the lowest bits, also where elements are single bits.
; RUN: mirsim diff %{old} %{right} --mcpu gfx1100
; CHECK: 3 match
; RUN: mirsim diff %{old} %{wrong} --mcpu gfx1100
; EXIT: 1
; CHECK: 3 mismatch
define i32 @reverse(i32 %x) {
  %bytes = bitcast i32 %x to <4 x i8>
  %turned = shufflevector <4 x i8> %bytes, <4 x i8> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  %r = bitcast <4 x i8> %turned to i32 ; ONLY: old
  %r = call i32 @llvm.bswap.i32(i32 %x) ; ONLY: right
  %r = call i32 @llvm.bitreverse.i32(i32 %x) ; ONLY: wrong
  ret i32 %r
}

define i1 @top_bit(<3 x i16> %v) {
  %negative = icmp slt <3 x i16> %v, zeroinitializer
  %bits = bitcast <3 x i1> %negative to i3
  %r = icmp slt i3 %bits, 0 ; ONLY: old
  %r = extractelement <3 x i1> %negative, i32 2 ; ONLY: right
  %r = extractelement <3 x i1> %negative, i32 0 ; ONLY: wrong
  ret i1 %r
}

define i32 @sum(<2 x i32> %v) {
  %a = extractelement <2 x i32> %v, i32 0
  %b = extractelement <2 x i32> %v, i32 1
  %r = call i32 @llvm.vector.reduce.add.v2i32(<2 x i32> %v) ; ONLY: old
  %r = add i32 %a, %b ; ONLY: right
  %r = or i32 %a, %b ; ONLY: wrong
  ret i32 %r
}
