; RUN: mirsim llc %s --no-db --timeout 2 -- -mcpu=gfx1100 -global-isel
;
; llc: LLVM version 22.1.8
; cause: llc timed out after 2 s
; crash: llc timed out after 2 s

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @fuzz_1_388(<2 x i17> %a0, ptr addrspace(1) %a1) !reqd_work_group_size !0 {
  %v0 = extractelement <2 x i17> %a0, i32 0
  store i17 %v0, ptr addrspace(1) %a1, align 4
  ret void
}

!0 = !{i32 32, i32 1, i32 1}
