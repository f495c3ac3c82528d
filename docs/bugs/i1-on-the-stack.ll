; RUN: llc -mcpu=gfx942 -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx942
;
; llc: LLVM version 22.1.8
; cause: isel: G_ANYEXT
; mismatch: $vgpr0 in lane 0 is 0x2, and was 0x305d0000
; input: exec = 0x1
; input: frame = 0x40
; input: %a1 ($vgpr1) = 0x2
; input: other inputs = 0
; input: private[0x50] = 0xa22c29e6
; input: private[0x54] = 0
; input: private[0x58] = 0x25
; expected: 0x305d0000
; actual: 0x2
; from: renamable $vgpr0 = SCRATCH_LOAD_UBYTE_SADDR $sgpr32, 4, 0, implicit $exec, implicit $flat_scr :: (load (s8) from %fixed-stack.1, align 4, addrspace 5)

target triple = "amdgcn-amd-amdhsa"

; Function Attrs: noinline
define internal i16 @g(<32 x i32> %a0, i1 %a1, i16 %a2) #0 {
  %v0 = zext i1 %a1 to i16
  ret i16 %v0
}

define i16 @f(i16 %a0, i1 %a1) {
  %v0 = call i16 @g(<32 x i32> poison, i1 %a1, i16 %a0)
  ret i16 %v0
}

attributes #0 = { noinline }
