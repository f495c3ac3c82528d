# A kernel may shrink its LDS, but not below what it stores to.
# RUN: mirsim diff %{old} %{right}
# RUN: mirsim diff %{old} %{wrong}
# EXIT: 1
# CHECK: stores to more LDS than its descriptor asks for
    .amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
unallotted_lds:
    s_load_b64 s[0:1], s[0:1], 0
    v_mov_b32 v1, 1020
    ds_store_b32 v1, v0
    ds_load_b32 v2, v1
    s_waitcnt lgkmcnt(0)
    global_store_b32 v1, v2, s[0:1]
    s_endpgm
    .rodata
    .amdhsa_kernel unallotted_lds
    .amdhsa_group_segment_fixed_size 4096 ; ONLY: old
    .amdhsa_group_segment_fixed_size 1024 ; ONLY: right
    .amdhsa_group_segment_fixed_size 0 ; ONLY: wrong
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_wavefront_size32 1
    .amdhsa_next_free_vgpr 3
    .amdhsa_next_free_sgpr 2
    .end_amdhsa_kernel
