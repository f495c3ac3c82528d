; llc 22 does not tie the old value of this conversion to its result, and so loses the other three bytes.
; RUN: mirsim llc --llc llc-22 %s -- -mcpu=gfx950
; EXIT: 1
; CHECK: stochastic (gfx950): mismatch after isel
; CHECK: nearest (gfx950): match

define i32 @stochastic(i32 %seed, <2 x float> %x, float %scale, i32 %old) {
  %r = call i32 @llvm.amdgcn.cvt.scalef32.sr.pk.fp4.f32(i32 %old, <2 x float> %x, i32 %seed, float %scale, i32 1)
  ret i32 %r
}

define i32 @nearest(float %x, float %y, float %scale, i32 %old) {
  %r = call i32 @llvm.amdgcn.cvt.scalef32.pk.fp4.f32(i32 %old, float %x, float %y, float %scale, i32 1)
  ret i32 %r
}
