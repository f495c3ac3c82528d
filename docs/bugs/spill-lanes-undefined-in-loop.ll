; RUN: llc -mcpu=gfx1100 -O0 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx1100 -O0
;
; llc: LLVM version 22.1.8
; cause: si-lower-sgpr-spills: memory
; mismatch: global[0x2000000020] in lane 2 is 0, and was 0xebe8dbe0
; input: exec = 0xffffffff
; input: launch = workgroup (0, 0, 0) of 32x1x1 work-items, wave 0
; input: %a2 (kernarg[20]) = 0x1
; input: %a5 (kernarg[36]) = 0x20
; input: %a6 (kernarg[44]) = 0x20
; input: %a7 (kernarg[52]) = 0x20
; input: %a9, %a10 (kernarg[80]) = 0x100
; input: other inputs = 0
; input: global[0] = 0x3a20
; input: global[0x100000000] = 0xfffffea0
; expected: 0xebe8dbe0
; actual: 0
; from: $vgpr2 = V_MOV_B32_e32 $sgpr0, implicit $exec, implicit killed $sgpr0_sgpr1_sgpr2_sgpr3, implicit $exec

target triple = "amdgcn-amd-amdhsa"

declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x()

define amdgpu_kernel void @fuzz_18_259(ptr addrspace(1) %a0, ptr addrspace(1) %a1, ptr addrspace(1) %a2, i1 %a3, float %a4, ptr addrspace(1) %a5, ptr addrspace(1) %a6, ptr addrspace(1) %a7, <4 x float> %a8, i1 %a9, i1 %a10) #0 !reqd_work_group_size !0 {
bb0:
  %v0 = call i32 @llvm.amdgcn.workitem.id.x()
  %v1 = getelementptr i8, ptr addrspace(1) %a0, i32 %v0
  %v2 = load i8, ptr addrspace(1) %v1, align 1
  %v3 = trunc i8 %v2 to i1
  %v4 = getelementptr i8, ptr addrspace(1) %a1, i32 %v0
  %v5 = load i8, ptr addrspace(1) %v4, align 1
  %v6 = trunc i8 %v5 to i1
  %v7 = getelementptr i8, ptr addrspace(1) %a2, i32 %v0
  %v8 = load i8, ptr addrspace(1) %v7, align 1
  %v9 = trunc i8 %v8 to i1
  br i1 %v3, label %bb1, label %bb6

bb1:                                              ; preds = %bb0
  br i1 %v6, label %bb2, label %bb5

bb2:                                              ; preds = %bb1
  br i1 true, label %bb3, label %bb4

bb3:                                              ; preds = %bb2
  ret void

bb4:                                              ; preds = %bb2
  ret void

bb5:                                              ; preds = %bb1
  br label %bb7

bb6:                                              ; preds = %bb0
  br label %bb7

bb7:                                              ; preds = %bb6, %bb5
  br label %bb8

bb8:                                              ; preds = %bb14, %bb7
  %v10 = phi i32 [ 0, %bb7 ], [ %v12, %bb14 ]
  br i1 %v9, label %bb9, label %bb12

bb9:                                              ; preds = %bb8
  br i1 %a10, label %bb10, label %bb11

bb10:                                             ; preds = %bb9
  ret void

bb11:                                             ; preds = %bb9
  br label %bb13

bb12:                                             ; preds = %bb8
  br label %bb13

bb13:                                             ; preds = %bb12, %bb11
  %v11 = phi i1 [ %a3, %bb11 ], [ false, %bb12 ]
  br i1 %v11, label %bb15, label %bb14

bb14:                                             ; preds = %bb13
  %v12 = add i32 %v10, 1
  %v13 = icmp ult i32 %v12, 4
  br i1 %v13, label %bb8, label %bb15

bb15:                                             ; preds = %bb14, %bb13
  br i1 %a9, label %bb16, label %bb17

bb16:                                             ; preds = %bb15
  ret void

bb17:                                             ; preds = %bb15
  store float 0.000000e+00, ptr addrspace(1) %a7, align 4
  store float %a4, ptr addrspace(1) %a5, align 4
  %v14 = getelementptr <4 x float>, ptr addrspace(1) %a6, i32 %v0
  store <4 x float> %a8, ptr addrspace(1) %v14, align 16
  ret void
}

attributes #0 = { "target-cpu"="gfx1100" }

!0 = !{i32 32, i32 1, i32 1}
