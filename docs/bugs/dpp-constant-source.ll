; RUN: llc -mcpu=gfx1100 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx1100
;
; llc: LLVM version 22.1.8
; cause: gcn-dpp-combine: operand-kind: the second source of a DPP instruction is a VGPR
; illegal: operand-kind: V_BFE_U32_e64_dpp on gfx1100: the second source of a DPP instruction is a VGPR (8)

target triple = "amdgcn-amd-amdhsa"

declare i64 @llvm.amdgcn.update.dpp.i64(i64, i64, i32 immarg, i32 immarg, i32 immarg, i1 immarg)

define i1 @fuzz_15_457(i64 %a0) {
  %v0 = call i64 @llvm.amdgcn.update.dpp.i64(i64 %a0, i64 0, i32 285, i32 15, i32 15, i1 true)
  %v1 = and i64 %v0, 256
  %v2 = icmp eq i64 %v1, 256
  ret i1 %v2
}
