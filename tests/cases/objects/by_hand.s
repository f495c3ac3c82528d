# Bare code with a macro and a loop. Findings and errors name the lines of this file.
# RUN: mirsim lint --mcpu gfx1200 %{waits}
# RUN: mirsim lint --mcpu gfx1200 %{rest}
# EXIT: 1
# CHECK: rest.s:19: sum: V_ADD_U32_e32 on gfx1200: reads $vgpr3
# RUN: mirsim stats --mcpu gfx1200 %{waits}
# CHECK: sum (gfx1200): 10 instructions
# RUN: mirsim lint --mcpu gfx1200 %{misspelt}
# EXIT: 2
# CHECK: misspelt.s:27:5: error: invalid instruction
# CHECK: s_cmp_less_u32 s4, 3
# RUN: mirsim lint %{waits}
# EXIT: 2
# CHECK: nothing names this code's target: give --mcpu
.set STRIDE, 4
.macro add_word total, offset
    global_load_b32 v3, v[0:1], off offset:\offset * STRIDE
    s_wait_loadcnt 0 ; ONLY: waits misspelt
    v_add_nc_u32 \total, \total, v3
.endm

sum:    v_mov_b32 v2, 0   // the total
    s_mov_b32 s4, 0
1:  add_word v2, 1
    /* Three times. */
    s_add_co_u32 s4, s4, 1
    s_cmp_less_u32 s4, 3 ; ONLY: misspelt
    S_CMP_LT_U32 s4, 3
    s_cbranch_scc1 1b
    global_store_b32 v[0:1], v2, off
    s_endpgm
