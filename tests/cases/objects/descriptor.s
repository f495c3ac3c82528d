# A descriptor must ask for all that the code needs.
# RUN: mirsim lint %{right}
# RUN: mirsim lint %{vgprs}
# EXIT: 1
# CHECK: vgprs.s:34: kernel: V_MOV_B32_e32 on gfx90a: the code needs 9 VGPRs, and its descriptor asks for 8 [descriptor]
# RUN: mirsim lint %{agprs}
# EXIT: 1
# CHECK: the code needs 5 AGPRs, and its descriptor asks for 4
# RUN: mirsim lint %{sgprs}
# EXIT: 1
# CHECK: SGPRs, with the preloaded and special ones, and its descriptor asks for 32
# RUN: mirsim lint %{scratch}
# EXIT: 1
# CHECK: the code needs 24 bytes of scratch, and its descriptor asks for 20
# RUN: mirsim lint %{pointer}
# EXIT: 1
# CHECK: loads through $sgpr4_sgpr5, where its descriptor asks for no pointer
# RUN: mirsim diff %{right} %{vgprs} --function kernel
# EXIT: 1
# CHECK: illegal: descriptor
# RUN: mirsim diff %{vgprs} %{vgprs} --function kernel
# CHECK: match
    .amdgcn_target "amdgcn-amd-amdhsa--gfx90a:xnack-"
    .type callee,@function
callee:
    s_waitcnt 0
    buffer_store_dword v0, off, s[0:3], s32 offset:4
    s_waitcnt vmcnt(0)
    s_setpc_b64 s[30:31]
    .p2align 8
    .type kernel,@function
kernel:
    s_load_dwordx2 s[34:35], s[4:5], 0
    v_mov_b32 v8, 0
    v_accvgpr_write_b32 a4, v0
    s_add_u32 s0, s0, s7
    s_addc_u32 s1, s1, 0
    s_movk_i32 s32, 16 * 64
    s_getpc_b64 s[8:9]
    s_add_u32 s8, s8, callee@rel32@lo+4
    s_addc_u32 s9, s9, callee@rel32@hi+12
    s_swappc_b64 s[30:31], s[8:9]
    s_waitcnt lgkmcnt(0)
    global_store_dword v8, a4, s[34:35]
    s_endpgm
    .rodata
    .p2align 6
    .amdhsa_kernel kernel
    .amdhsa_user_sgpr_private_segment_buffer 1
    .amdhsa_system_sgpr_private_segment_wavefront_offset 1
    .amdhsa_user_sgpr_kernarg_segment_ptr 1 ; ONLY: right vgprs agprs sgprs scratch
    .amdhsa_user_sgpr_kernarg_segment_ptr 0 ; ONLY: pointer
    .amdhsa_private_segment_fixed_size 24 ; ONLY: right vgprs agprs sgprs pointer
    .amdhsa_private_segment_fixed_size 20 ; ONLY: scratch
    .amdhsa_accum_offset 12 ; ONLY: right agprs sgprs scratch pointer
    .amdhsa_accum_offset 8 ; ONLY: vgprs
    .amdhsa_next_free_vgpr 17 ; ONLY: right vgprs sgprs scratch pointer
    .amdhsa_next_free_vgpr 16 ; ONLY: agprs
    .amdhsa_next_free_sgpr 36 ; ONLY: right vgprs agprs scratch pointer
    .amdhsa_next_free_sgpr 20 ; ONLY: sgprs
    .end_amdhsa_kernel
