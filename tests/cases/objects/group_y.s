; A descriptor that declines Z leaves that half of TTMP7 zero, so that Y needs no mask.
; RUN: mirsim diff %{masked} %{rest}
; CHECK: 1 match
; RUN: mirsim diff %{masked_z} %{bare_z}
; EXIT: 1
.amdgcn_target "amdgcn-amd-amdhsa--gfx1200"
.text
.globl row
.p2align 8
.type row,@function
row:
  s_load_b64 s[0:1], s[0:1], 0
  v_mov_b32 v0, 0
  v_mov_b32 v1, ttmp7
  v_and_b32 v1, 0xffff, v1 ; ONLY: masked masked_z
  s_wait_kmcnt 0
  global_store_b32 v0, v1, s[0:1]
  s_endpgm
.rodata
.p2align 6
.amdhsa_kernel row
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_kernarg_size 8
  .amdhsa_system_sgpr_workgroup_id_y 1
  .amdhsa_system_sgpr_workgroup_id_z 1 ; ONLY: masked_z bare_z
  .amdhsa_next_free_vgpr 2
  .amdhsa_next_free_sgpr 2
.end_amdhsa_kernel
