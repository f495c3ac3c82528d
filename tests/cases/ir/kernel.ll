; A kernel runs from its IR, which also has measures. The target comes from the options, as for MIR.
; RUN: mirsim run %{old} --mcpu gfx90a --block 4 --arg out:%t.bin:16 --arg i32:7
; RUN: mirsim stats %{old} --mcpu gfx1100
; CHECK: fill
; CHECK: instructions
; RUN: mirsim diff %{old} %{right} --mcpu gfx90a --json
; CHECK: "verdict": "match"
; CHECK: "reference": "ir"
; RUN: mirsim sql "SELECT verdict || ' against ' || reference FROM results WHERE verdict = 'match'"
; CHECK: match against ir

; The counterexample has the names of the IR.
; RUN: mirsim diff %{old} %{wrong} --mcpu gfx90a
; EXIT: 1
; CHECK: %scaled:_(s32) = G_MUL %id, %factor
; CHECK: %factor (kernarg[8])
; RUN: mirsim diff %{old} %{wrong} --mcpu gfx90a --block 4 --arg out:%t.bin:16 --arg i32:7
; EXIT: 1
define amdgpu_kernel void @fill(ptr addrspace(1) %out, i32 %factor) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %id
  br label %old ; ONLY: old
  br label %wrong ; ONLY: wrong
  br label %right ; ONLY: right

old:
  %scaled = mul i32 %id, %factor
  store i32 %scaled, ptr addrspace(1) %at
  ret void

right:
  %turned = mul i32 %factor, %id
  store i32 %turned, ptr addrspace(1) %at
  ret void

wrong:
  %masked = and i32 %factor, -2
  %even = mul i32 %masked, %id
  store i32 %even, ptr addrspace(1) %at
  ret void
}
