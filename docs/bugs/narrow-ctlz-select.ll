; RUN: llc -mcpu=gfx1200 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx1200
;
; llc: LLVM version 22.1.8
; cause: isel: G_SELECT(G_CTLZ_ZERO_UNDEF, G_ICMP)
; mismatch: $vgpr0 in lane 0 is 0x1f, and was 0x8a38000f
; input: exec = 0x1
; input: %a0 ($vgpr0) = 0x1
; expected: 0x8a38000f
; actual: 0x1f
; from: renamable $vgpr0 = V_FFBH_U32_e32 killed $vgpr0, implicit $exec

target triple = "amdgcn-amd-amdhsa"

declare i16 @llvm.ctlz.i16(i16, i1 immarg)

define i16 @fuzz_12_19(i16 %a0) {
  %v0 = call i16 @llvm.ctlz.i16(i16 %a0, i1 true)
  %v1 = icmp eq i16 %a0, 0
  %v2 = select i1 %v1, i16 -1, i16 %v0
  ret i16 %v2
}
