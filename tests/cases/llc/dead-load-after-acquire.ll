; The second load goes, since its value is masked away. The first is not that load, hoisted above the acquire.
; RUN: mirsim llc %s --llc llc-22 -- -mcpu=gfx942
; CHECK: 1 match
define i32 @masked_reload(ptr addrspace(1) %p, ptr addrspace(1) %flag) {
  %first = load i32, ptr addrspace(1) %p
  %seen = load atomic i32, ptr addrspace(1) %flag acquire, align 4
  %second = load i32, ptr addrspace(1) %p
  %none = and i32 %second, 0
  %result = or i32 %first, %none
  ret i32 %result
}
