; RUN: llc -mcpu=gfx1100 -global-isel -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx1100 -global-isel
;
; llc: LLVM version 22.1.8
; cause: llc failed with status 1: LLVM ERROR: cannot select: G_MERGE_VALUES
; crash: llc failed with status 1: LLVM ERROR: cannot select: %363:vreg_64(s64) = G_MERGE_VALUES %449:vgpr(s16), %450:vgpr(s16), %451:vgpr(s16), %452:vgpr(s16) (in function: fuzz_11_13)

target triple = "amdgcn-amd-amdhsa"

define i96 @fuzz_11_13(double %a0) {
  %v0 = fptosi double %a0 to i96
  ret i96 %v0
}
