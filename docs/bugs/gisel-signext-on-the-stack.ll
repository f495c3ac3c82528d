; RUN: llc -mcpu=gfx1100 -global-isel -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx1100 -global-isel
;
; llc: LLVM version 22.1.8
; cause: legalizer: G_SMULO
; mismatch: $vgpr14 in lane 30 is 0x1, and was 0xf0476500
; input: exec = 0x40000000
; input: frame = 0x10
; input: other inputs = 0
; expected: 0xf0476500
; actual: 0x1
; from: renamable $vgpr14 = V_CNDMASK_B32_e64 0, 0, 0, 1, killed $vcc_lo, implicit $exec

target triple = "amdgcn-amd-amdhsa"

define { <6 x double>, float, float, i1 } @fuzz_1_1434(i32 %a0, <6 x double> %a1, <5 x double> %a2, <6 x double> %a3, i16 signext %a4, i16 %a5) {
  %v0 = extractelement <5 x double> %a2, i32 2
  %v1 = insertelement <6 x double> %a1, double %v0, i32 %a0
  %v2 = fadd <6 x double> %a3, %v1
  %v3 = call { i16, i1 } @llvm.smul.with.overflow.i16(i16 %a5, i16 %a4)
  %v4 = extractvalue { i16, i1 } %v3, 1
  %v5 = insertvalue { <6 x double>, float, float, i1 } poison, <6 x double> %v2, 0
  %v6 = insertvalue { <6 x double>, float, float, i1 } %v5, i1 %v4, 3
  ret { <6 x double>, float, float, i1 } %v6
}

declare { i16, i1 } @llvm.smul.with.overflow.i16(i16, i16)
