; RUN: llc -mcpu=gfx1100 -global-isel -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx1100 -global-isel
;
; llc: LLVM version 22.1.8
; cause: llc crashed (Aborted): LLVM ERROR: unable to translate instruction: Running pass 'IRTranslator'
; crash: llc crashed (Aborted): LLVM ERROR: unable to translate instruction: fcmp (in function: fuzz_11_9): Running pass 'IRTranslator'

target triple = "amdgcn-amd-amdhsa"

define i1 @fuzz_11_9(bfloat %a0) {
  %v0 = fcmp nnan ninf nsz oge bfloat %a0, 0xR0001
  ret i1 %v0
}
