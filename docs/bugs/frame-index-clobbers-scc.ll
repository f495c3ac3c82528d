; RUN: llc -mcpu=gfx90a -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx90a
;
; llc: LLVM version 22.1.8
; cause: prologepilog: S_CSELECT_B32
; mismatch: $vgpr14 in lane 0 is 0x5e7936fb, and was 0x5f2226b9
; input: exec = 0x1
; input: frame = 0x10
; input: %a5 ($sgpr17) = 0x1
; input: other inputs = 0
; expected: 0x5f2226b9
; actual: 0x5e7936fb
; from: renamable $vgpr14 = nofpexcept V_LDEXP_F32_e64 0, killed $vgpr14, 0, killed $vgpr8, 0, 0, implicit $mode, implicit $exec

target triple = "amdgcn-amd-amdhsa"

define { <4 x i32>, <8 x i32>, half, <2 x float> } @fuzz_23_1721(<4 x i32> %a0, <4 x i8> %a1, <8 x half> %a2, <8 x i32> %a3, <8 x i32> %a4, <2 x i1> inreg %a5, <2 x i64> %a6, <2 x i64> %a7) {
  %v0 = sext <4 x i8> %a1 to <4 x i32>
  %v1 = select i1 false, <4 x i32> %v0, <4 x i32> %a0
  %v2 = fcmp nsz ueq <8 x half> %a2, splat (half 0xH8000)
  %v3 = select <8 x i1> %v2, <8 x i32> %a3, <8 x i32> %a4
  %v4 = select <2 x i1> %a5, <2 x i64> %a6, <2 x i64> %a7
  %v5 = uitofp <2 x i64> %v4 to <2 x float>
  %v6 = insertvalue { <4 x i32>, <8 x i32>, half, <2 x float> } poison, <4 x i32> %v1, 0
  %v7 = insertvalue { <4 x i32>, <8 x i32>, half, <2 x float> } %v6, <8 x i32> %v3, 1
  %v8 = insertvalue { <4 x i32>, <8 x i32>, half, <2 x float> } %v7, <2 x float> %v5, 3
  ret { <4 x i32>, <8 x i32>, half, <2 x float> } %v8
}
