; out[i] = factor * in[i] + weights[i % 4], for one workgroup.
    .amdgcn_target "amdgcn-amd-amdhsa--gfx942"
    .text
    .globl scale
    .p2align 8
    .type scale,@function
scale:
    s_load_dwordx4 s[4:7], s[0:1], 0x0
    s_load_dword s8, s[0:1], 0x10
    s_getpc_b64 s[2:3]
    s_add_u32 s2, s2, weights@rel32@lo+4
    s_addc_u32 s3, s3, weights@rel32@hi+12
    v_lshlrev_b32 v0, 2, v0
    v_and_b32 v2, 12, v0
    s_waitcnt lgkmcnt(0)
    global_load_dword v1, v0, s[6:7]
    global_load_dword v3, v2, s[2:3]
    s_waitcnt vmcnt(0)
    v_mad_u32_u24 v1, s8, v1, v3
    global_store_dword v0, v1, s[4:5]
    s_endpgm

    .section .rodata
    .p2align 2
weights:
    .long 1000, 2000, 3000, 4000

    .p2align 6
    .amdhsa_kernel scale
        .amdhsa_kernarg_size 20
        .amdhsa_user_sgpr_kernarg_segment_ptr 1
        .amdhsa_next_free_vgpr 4
        .amdhsa_next_free_sgpr 9
        .amdhsa_accum_offset 4
    .end_amdhsa_kernel

    .amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: scale
    .symbol: scale.kd
    .args:
      - { .offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global }
      - { .offset: 8, .size: 8, .value_kind: global_buffer, .address_space: global }
      - .offset: 16
        .size: 4
        .value_kind: by_value
    .kernarg_segment_size: 20
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .max_flat_workgroup_size: 64
    .wavefront_size: 64
    .sgpr_count: 15
    .vgpr_count: 4
    .end_amdgpu_metadata
