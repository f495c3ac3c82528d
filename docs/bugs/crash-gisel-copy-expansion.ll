; RUN: llc -mcpu=gfx1100 -global-isel -o - %s
; RUN: mirsim llc %s --no-db -- -mcpu=gfx1100 -global-isel
;
; llc: LLVM version 22.1.8
; cause: llc crashed (Segmentation fault): Running pass 'Post-RA pseudo instruction expansion pass'
; crash: llc crashed (Segmentation fault): Running pass 'Post-RA pseudo instruction expansion pass'

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @fuzz_11_11(<6 x i16> %a0, <6 x i1> %a1) !reqd_work_group_size !0 {
  %v0 = select <6 x i1> %a1, <6 x i16> <i16 0, i16 3, i16 25, i16 -32767, i16 3, i16 -32768>, <6 x i16> %a0
  store <6 x i16> %v0, ptr addrspace(1) null, align 16
  ret void
}

!0 = !{i32 32, i32 1, i32 1}
