; Inline assembly through all of llc, down to the object.
; RUN: mirsim llc --llc llc-22 %s -- -mcpu=gfx90a -filetype=obj
; CHECK: 4 match
; RUN: mirsim llc --llc llc-22 %s -- -mcpu=gfx1200 -filetype=asm
; CHECK: 4 match
; RUN: mirsim llc --llc llc-22 %s -- -mcpu=gfx1100 -global-isel -O0
; CHECK: 4 match
define i32 @instructions(i32 %x, i32 %y) {
  %mixed = call i32 asm "v_xor_b32 $0, $1, $2\0Av_lshlrev_b32 $0, $3, $0", "=&v,v,v,i"(i32 %x, i32 %y, i32 3)
  %tied = call i32 asm "v_or_b32 $0, $0, $2", "=v,0,v"(i32 %mixed, i32 %y)
  ret i32 %tied
}

define void @comments(i32 %x) {
  %both = call { <2 x i32>, i64 } asm sideeffect "; def $0 $1", "=v,=s"()
  %pair = extractvalue { <2 x i32>, i64 } %both, 0
  %wide = extractvalue { <2 x i32>, i64 } %both, 1
  call void asm sideeffect "", "~{v0},~{v1},~{s[4:7]},~{vcc}"()
  %changed = insertelement <2 x i32> %pair, i32 %x, i32 1
  call void asm sideeffect "; use $0 $1", "{v[8:9]},s"(<2 x i32> %changed, i64 %wide)
  ret void
}

define i32 @divergent(i32 %count) {
entry:
  br label %loop
loop:
  %turn = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %value = call i32 asm sideeffect "; def $0", "=v"()
  %more = add i32 %sum, %value
  %next = add i32 %turn, 1
  %turns = and i32 %count, 7
  %again = icmp ult i32 %next, %turns
  br i1 %again, label %loop, label %done
done:
  ret i32 %more
}

define half @narrow(half %x) {
  %doubled = call half asm "v_add_f16 $0, $1, $1", "=v,v"(half %x)
  ret half %doubled
}
