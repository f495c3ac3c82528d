; An intrinsic's pointer is aligned for what it loads, and llc may join the members of an aggregate into one buffer
; access, which is in bounds or not as a whole.
; RUN: mirsim llc %s --llc llc-22 -- -mcpu=gfx950
; CHECK: transposed (gfx950): match
; CHECK: [reference: ir]
; CHECK: members (gfx950): match
define <2 x i32> @transposed(ptr addrspace(3) %at) {
  %r = call <2 x i32> @llvm.amdgcn.ds.read.tr8.b64.v2i32(ptr addrspace(3) %at)
  ret <2 x i32> %r
}

define [2 x half] @members(ptr addrspace(8) inreg %buffer) {
  %at = addrspacecast ptr addrspace(8) %buffer to ptr addrspace(7)
  %r = load [2 x half], ptr addrspace(7) %at
  ret [2 x half] %r
}
