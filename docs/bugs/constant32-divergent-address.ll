; RUN: llc -mcpu=gfx942 -o - %s
; RUN: mirsim llc %s --no-db --seed 17 -- -mcpu=gfx942
;
; llc: LLVM version 22.1.8
; cause: isel: access
; mismatch: $vgpr0 in lane 0 is 0xb, and was 0x70810000
; input: exec = 0x1
; input: %a0 ($vgpr0) = 0x2
; input: global[0] = 0xb
; expected: 0x70810000
; actual: 0xb
; from: renamable $vgpr0 = GLOBAL_LOAD_USHORT killed renamable $vgpr0_vgpr1, 0, 0, implicit $exec :: (invariant load (s16) from %ir.a0, addrspace 6)

target triple = "amdgcn-amd-amdhsa"

define half @fuzz_17_174(ptr addrspace(6) %a0) {
  %v0 = load half, ptr addrspace(6) %a0, align 2
  ret half %v0
}
