; RUN: llc -mcpu=gfx942 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx942
;
; llc: LLVM version 22.1.8
; cause: isel: G_LOAD
; mismatch: global[0x4] in lane 63 is 0x11000, and was 0x1
; input: exec = 0xffffffffffffffff
; input: launch = workgroup (3, 0, 1) of 64x1x1 work-items, wave 0
; input: %a0 (kernarg[4]) = 0x1
; input: other inputs = 0
; expected: 0x1
; actual: 0x11000
; from: renamable $vgpr3 = V_OR_B32_e32 killed $vgpr0, killed $vgpr3, implicit $exec

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @fuzz_17_406(<6 x i12> %a0, ptr addrspace(1) %a1) !reqd_work_group_size !0 {
  store <6 x i12> %a0, ptr addrspace(1) %a1, align 16
  ret void
}

!0 = !{i32 64, i32 1, i32 1}
