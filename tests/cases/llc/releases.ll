; Each release and pass manager has this miscompile of a bit field.
; RUN: mirsim llc %s --llc llc-16 -- -mcpu=gfx90a
; EXIT: 1
; CHECK: a, b (gfx90a): mismatch after isel
; CHECK: [reference: ir]
; CHECK: own_target (gfx1030): match
; RUN: mirsim llc %s --llc llc-19 -- -mcpu=gfx90a -verify-machineinstrs
; EXIT: 1
; CHECK: a, b (gfx90a): mismatch after isel
; CHECK: [reference: ir]
; CHECK: own_target (gfx1030): match
; RUN: mirsim llc %s --llc llc-22 -- -mcpu=gfx90a -enable-new-pm
; EXIT: 1
; CHECK: a, b (gfx90a): mismatch after isel
; CHECK: [reference: ir]

; What llc ignores or refuses is an error.
; RUN: mirsim llc %s --llc llc-16 -- -mcpu=gfx942
; EXIT: 2
; CHECK: 'gfx942' is not a recognized processor
; RUN: mirsim llc %s --llc llc-22 -- -mcpu=gfx90a -mattr=+wavefront
; EXIT: 2
; CHECK: '+wavefront' is not a recognized feature
; RUN: mirsim llc %s --llc llc-19 -- -mcpu=gfx90a -stop-after=absent
; EXIT: 2
; CHECK: "absent" pass is not registered

define i32 @"a, b"(i32 %x, i32 %y) {
  %mixed = xor i32 %x, %y
  %signs = ashr i32 %mixed, 31
  %bit = call i32 @llvm.amdgcn.ubfe.i32(i32 %signs, i32 0, i32 1)
  %scaled = mul i32 %bit, %y
  ret i32 %scaled
}

define i32 @own_target(i32 %x) "target-cpu"="gfx1030" {
  %next = add i32 %x, 1
  ret i32 %next
}

declare i32 @llvm.amdgcn.ubfe.i32(i32, i32, i32)
