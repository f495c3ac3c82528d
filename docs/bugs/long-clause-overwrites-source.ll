; RUN: llc -mcpu=gfx942 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx942
;
; llc: LLVM version 22.1.8
; cause: post-RA-hazard-rec: hazard: a load overwrites a source of its clause
; illegal: hazard: S_LOAD_DWORDX2_IMM on gfx942: a load overwrites a source of its clause ($sgpr16_sgpr17), after S_LOAD_DWORDX2_IMM at line 159: XNACK may replay the clause; S_NOP 0 would end it

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @fuzz_1_380(ptr addrspace(1) %a0, ptr addrspace(1) %a1, ptr addrspace(1) %a2, ptr addrspace(1) %a3, ptr addrspace(1) %a4, ptr addrspace(1) %a5, ptr addrspace(1) %a6) !reqd_work_group_size !0 {
  %v0 = load i64, ptr addrspace(1) %a0, align 8
  %v1 = load i64, ptr addrspace(1) %a1, align 8
  %v2 = load <6 x i32>, ptr addrspace(1) %a2, align 16
  %v3 = load <6 x i32>, ptr addrspace(1) %a3, align 16
  %v4 = load <6 x i32>, ptr addrspace(1) %a4, align 16
  %v5 = insertelement <4 x i64> <i64 3, i64 8823755470277835996, i64 poison, i64 poison>, i64 %v0, i32 2
  %v6 = insertelement <4 x i64> %v5, i64 %v1, i32 3
  %v7 = xor <6 x i32> %v2, %v3
  %v8 = icmp eq <6 x i32> %v7, %v4
  store <4 x i64> %v6, ptr addrspace(1) %a5, align 16
  store <6 x i1> %v8, ptr addrspace(1) %a6, align 1
  ret void
}

!0 = !{i32 64, i32 1, i32 1}
