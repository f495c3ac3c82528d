; The frames of a recursion are the function's own, however far they reach.
; RUN: mirsim llc %s --llc llc-22 --function start -- -mcpu=gfx900
; CHECK: start (gfx900): match
define i32 @descend(i32 %n) noinline {
  %room = alloca [2048 x i32], addrspace(5)
  store volatile i32 %n, ptr addrspace(5) %room
  %is_done = icmp eq i32 %n, 0
  br i1 %is_done, label %done, label %deeper

deeper:
  %next = add i32 %n, -1
  %unused = call i32 @descend(i32 %next)
  br label %done

done:
  %kept = load volatile i32, ptr addrspace(5) %room
  ret i32 %kept
}

define i32 @start() {
  %r = call i32 @descend(i32 12)
  ret i32 %r
}
