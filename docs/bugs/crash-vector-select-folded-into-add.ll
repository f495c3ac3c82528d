; RUN: llc -mcpu=gfx1200 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx1200
;
; llc: LLVM version 22.1.8
; cause: llc crashed (Aborted): LLVM ERROR: Broken function found, compilation aborted!: Running pass 'Module Verifier'
; crash: llc crashed (Aborted): LLVM ERROR: Broken function found, compilation aborted!: Running pass 'Module Verifier'

target triple = "amdgcn-amd-amdhsa"

define i64 @fuzz_12_1692(<4 x i1> %a0) {
  %v0 = select <4 x i1> %a0, <4 x half> splat (half 0xHDBF8), <4 x half> <half 0xH0000, half 0xH8000, half 0xH4400, half 0xH8000>
  %v1 = bitcast <4 x half> %v0 to i64
  %v2 = add i64 %v1, -9223372036854775808
  ret i64 %v2
}
