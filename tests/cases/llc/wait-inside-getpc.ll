; A lane mask leaves its SGPRs to the address, so llc waits inside the S_GETPC_B64 bundle and moves the addends.
; RUN: mirsim llc %s --llc llc-22 -- -mcpu=gfx1100 -mattr=+wavefrontsize64 -O0
; CHECK: 1 match
; Before LLVM 18, the pseudo already has the addends of its expansion.
; RUN: mirsim llc %s --llc llc-16 -- -mcpu=gfx1100 -mattr=+wavefrontsize64 -O0
; CHECK: 1 match
; RUN: mirsim llc %s --llc llc-19 -- -mcpu=gfx1100 -mattr=+wavefrontsize64 -O0
; CHECK: 1 match
@primes = internal addrspace(4) constant [2 x i32] [i32 101, i32 103]

define i32 @pick(i32 %x, i32 %y) {
  %above = icmp sgt i32 %x, %y
  %zero = icmp eq i32 %x, 0
  %inner = select i1 %above, i32 %x, i32 %y
  %larger = select i1 %zero, i32 %y, i32 %inner
  %odd = and i32 %larger, 1
  %at = getelementptr i32, ptr addrspace(4) @primes, i32 %odd
  %prime = load i32, ptr addrspace(4) %at
  ret i32 %prime
}
