#include "isa/mir/edit.h"
#include "isa/mir/print.h"
#include "sim/exec/rows.h"
#include "sim/fuzz/generate.h"
#include "sim/fuzz/reduce.h"
#include "tests/support.h"

/* The new code is the old with one replacement. */
typedef struct {
    Verdict verdict;
    const char *code, *old, *new;
} Case;

static void check(const Case *cases, u32 count)
{
    for (const Case *c = cases; c < cases + count; c++) {
        const char *after = replaced(c->code, c->old, c->new);
        const Judgement judgement = judge_bodies("gfx90a", c->code, after);
        cr_expect_eq(judgement.verdict, c->verdict, "%s (%s), not %s, for\n%s\nagainst\n%s",
                     verdict_name(judgement.verdict), judgement.reason, verdict_name(c->verdict), after, c->code);
        cr_expect_eq(judgement.counterexample != NULL, judgement.verdict == VERDICT_MISMATCH);
    }
}

#define X "%x:_(s32) = COPY $vgpr0\n%y:_(s32) = COPY $vgpr1\n"
#define END "\nS_ENDPGM 0, implicit %r"

Test(verify, inputs_find_what_random_bits_miss)
{
    static const Case cases[] = {
        {VERDICT_MISMATCH,
         "%c:sreg_64 = V_CMP_LT_U32_e64 $vgpr0, $vgpr1\n%r:vgpr_32 = V_CNDMASK_B32_e64 0, 0, 0, 1, %c" END, "_LT_",
         "_LE_"},
        {VERDICT_MISMATCH, "S_CMP_EQ_U32 $sgpr0, 305419896\n%r:sreg_32 = S_CSELECT_B32 1, 0" END, "S_CSELECT_B32 1",
         "S_CSELECT_B32 0"},
        {VERDICT_MISMATCH, "%r:vgpr_32 = V_ADD_F32_e32 0, $vgpr0" END, "V_ADD_F32_e32 0", "V_MUL_F32_e32 1065353216"},
        {VERDICT_MISMATCH, "$vgpr0 = V_ADD_U32_e32 4, $vgpr0\n%r:vgpr_32 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0" END,
         "$vgpr0 = V_ADD_U32_e32 4, $vgpr0\n%r:vgpr_32 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0",
         "%r:vgpr_32 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 4"},
        {VERDICT_MISMATCH,
         "GLOBAL_STORE_DWORD $vgpr0_vgpr1, $vgpr4, 0, 0\n%r:vgpr_32 = GLOBAL_LOAD_DWORD $vgpr2_vgpr3, 0, 0" END,
         "GLOBAL_STORE_DWORD $vgpr0_vgpr1, $vgpr4, 0, 0\n%r:vgpr_32 = GLOBAL_LOAD_DWORD $vgpr2_vgpr3, 0, 0",
         "%r:vgpr_32 = GLOBAL_LOAD_DWORD $vgpr2_vgpr3, 0, 0\nGLOBAL_STORE_DWORD $vgpr0_vgpr1, $vgpr4, 0, 0"},
        {VERDICT_MISMATCH, "%r:sreg_32 = V_READFIRSTLANE_B32 $vgpr0" END, "V_READFIRSTLANE_B32 $vgpr0",
         "V_READLANE_B32 $vgpr0, 0"},
    };
    check(cases, COUNT(cases));
}

Test(verify, what_is_observed)
{
    static const Case cases[] = {
        {VERDICT_MISMATCH, "S_NOP 0\nSI_RETURN implicit $vgpr0", "S_NOP 0", "$exec = S_MOV_B64 -1"},
        {VERDICT_MISMATCH, "S_NOP 0\nS_ENDPGM 0, implicit $vgpr0", "S_NOP 0", "DS_WRITE_B32_gfx9 $vgpr0, $vgpr1, 0, 0"},
        {VERDICT_MISMATCH, "bb.0:\nS_BRANCH %bb.1\nbb.1:\nS_ENDPGM 0, implicit $vgpr0", "%bb.1", "%bb.0"},
        {VERDICT_MISMATCH, "frameInfo: { maxCallFrameSize: 0 }\nbb.0:\nS_NOP 0\nSI_RETURN implicit $vgpr0", "S_NOP 0",
         "$vgpr40 = V_MOV_B32_e32 0"},
        {VERDICT_MATCH, "frameInfo: { maxCallFrameSize: 0 }\nbb.0:\nS_NOP 0\nSI_RETURN implicit $vgpr0", "S_NOP 0",
         "$vgpr39 = V_MOV_B32_e32 0"},
        {VERDICT_MATCH, "stack: [{ id: 0, size: 4, alignment: 4 }]\nbb.0:\nS_NOP 0\nSI_RETURN implicit $vgpr0",
         "S_NOP 0", "SI_SPILL_V32_SAVE $vgpr0, %stack.0, $sgpr32, 0"},
        {VERDICT_MISMATCH, "%u:_(s32) = G_IMPLICIT_DEF\n$sgpr15 = COPY %u\n%r:_(s32) = COPY $vgpr0" END, "$vgpr0",
         "$vgpr1"},
        {VERDICT_MISMATCH, "$vgpr3 = V_MOV_B32_e32 1", "e32 1", "e32 2"},
        {VERDICT_INCONCLUSIVE, "%0:vgpr_32 = V_MOV_B32_e32 1\nS_ENDPGM 0", "e32 1", "e32 2"},
        {VERDICT_INCONCLUSIVE, "bb.0:\nS_NOP 0, implicit $vgpr0\nS_BRANCH %bb.0", "$vgpr0", "$vgpr1"},
        {VERDICT_UNSUPPORTED, "S_NOP 0\nS_ENDPGM 0, implicit $vgpr0", "S_NOP 0", "NO_SUCH_OPCODE"},
    };
    check(cases, COUNT(cases));
}

Test(verify, the_new_code_may_refine_and_no_more)
{
    static const Case cases[] = {
        {VERDICT_MATCH, X "%h:_(s16) = G_TRUNC %x\n%r:_(s32) = G_ANYEXT %h" END, "G_ANYEXT", "G_SEXT"},
        {VERDICT_MISMATCH, X "%h:_(s16) = G_TRUNC %x\n%r:_(s32) = G_SEXT %h" END, "G_SEXT", "G_ANYEXT"},
        {VERDICT_MATCH, X "%r:_(s32) = nsw G_ADD %x, %y" END, "nsw G_ADD", "G_SADDSAT"},
        {VERDICT_MISMATCH, X "%r:_(s32) = nuw G_ADD %x, %y" END, "nuw G_ADD", "G_SADDSAT"},
        {VERDICT_MATCH, X "%p:_(s32) = contract G_FMUL %x, %y\n%r:_(s32) = contract G_FADD %p, %x" END, "G_FADD %p",
         "G_FMA %x, %y"},
        {VERDICT_MISMATCH, X "%p:_(s32) = G_FMUL %x, %y\n%r:_(s32) = G_FADD %p, %x" END, "G_FADD %p", "G_FMA %x, %y"},
        {VERDICT_MATCH, X "%z:_(s32) = G_FCONSTANT float -0.0\n%r:_(s32) = G_FSUB %z, %x" END, "G_FSUB %z,", "G_FNEG"},
        {VERDICT_MATCH,
         "%x:_(s64) = COPY $vgpr0_vgpr1\n%z:_(s64) = G_FCONSTANT double -0.0\n%r:_(s64) = G_FSUB %z, %x" END,
         "G_FSUB %z,", "G_FNEG"},
        {VERDICT_MATCH, X "%q:_(s32) = G_UDIV %x, %y\n%p:_(s32) = G_MUL %q, %y\n%r:_(s32) = G_SUB %x, %p" END,
         "G_SUB %x, %p", "G_UREM %x, %y"},
        {VERDICT_MATCH, "%r:vgpr_32 = V_MAC_F16_e64 0, $vgpr0, 0, $vgpr1, 0, $vgpr2, 0, 0" END, "V_MAC", "V_MAD"},
        {VERDICT_INCONCLUSIVE, "%r:vgpr_32 = V_MOV_B32_e32 undef %u:vgpr_32" END, "undef %u:vgpr_32", "5"},
        {VERDICT_MISMATCH, "%r:sreg_64 = S_MOV_B64 81985529216486895" END, "81985529216486895", "1"},
    };
    check(cases, COUNT(cases));
}

Test(verify, what_the_original_leaves_undefined_raises_no_alarm)
{
    static const Case cases[] = {
        /* A block that wraps its address space. */
        {VERDICT_MATCH,
         "%p:_(p3) = COPY $vgpr0\n%v:_(s8) = G_CONSTANT i8 0\n%n:_(s32) = G_CONSTANT i32 4\n%z:_(s32) = G_CONSTANT i32 "
         "0\n"
         "G_MEMSET %p, %v, %n, 0 :: (store (s8), addrspace 3)\nS_ENDPGM 0",
         "G_MEMSET %p, %v, %n, 0 :: (store (s8),", "G_STORE %z, %p :: (store (s32), align 1,"},
        /* Which kind of NaN arithmetic gives. */
        {VERDICT_MATCH,
         X "%z:_(s32) = G_FCONSTANT float -0.0\n%n:_(s32) = G_FSUB %z, %x\n%r:_(s1) = G_IS_FPCLASS %n, 1" END,
         "G_FSUB %z,", "G_FNEG"},
        /* A scalar load whose offset differs by lane. */
        {VERDICT_MATCH,
         "%o:sreg_32_xm0 = COPY $vgpr0\n%r:sreg_32_xm0_xexec = S_BUFFER_LOAD_DWORD_SGPR $sgpr0_sgpr1_sgpr2_sgpr3, %o, "
         "0" END,
         "= COPY", "= V_READFIRSTLANE_B32"},
        /* The padding of a load that is no whole byte. */
        {VERDICT_MATCH, "%p:_(p1) = COPY $vgpr0_vgpr1\n%r:_(s32) = G_ZEXTLOAD %p :: (load (s7), addrspace 1)" END,
         "(s7)", "(s8)"},
        {VERDICT_UNSUPPORTED, "%c:vcc(s1) = COPY $vcc\n%b:vgpr(s1) = COPY %c\n%r:vgpr(s32) = G_ZEXT %b" END, "G_ZEXT",
         "G_SEXT"},
    };
    check(cases, COUNT(cases));
}

Test(verify, a_scalar_phi_cannot_hold_what_a_divergent_branch_chose)
{
    const char *code = "bb.0:\n%x:vgpr(s32) = COPY $vgpr0\n%a:sgpr(s32) = G_CONSTANT i32 7\n%c:sreg_64_xexec(s1) = "
                       "G_ICMP intpred(ult), %x, %a\n"
                       "%m:sreg_64_xexec(s64) = SI_IF %c, %bb.2\nG_BR %bb.1\nbb.1:\n%b:sgpr(s32) = G_CONSTANT i32 9\n"
                       "bb.2:\n%p:vgpr(s32) = G_PHI %a, %bb.0, %b, %bb.1\nSI_END_CF %m\n%r:vgpr(s32) = COPY %p" END;
    check(&(Case){VERDICT_MISMATCH, code, "%p:vgpr", "%p:sgpr"}, 1);
}

Test(verify, a_work_item_id_is_undefined_only_where_it_is_really_withheld)
{
    const char *ir = "--- |\n  define amdgpu_kernel void @f() \"amdgpu-no-workitem-id-x\" \"amdgpu-no-workitem-id-y\" "
                     "{ ret void }\n...\n";
    const char *x = TEXT("%s%s", ir, document_of("%r:_(s32) = G_INTRINSIC intrinsic(@llvm.amdgcn.workitem.id.x)" END));
    const Function *constant =
        function_from("gfx90a", TEXT("%s%s", ir, document_of("%r:_(s32) = G_CONSTANT i32 77" END)));
    const VerifyOptions options = {1, DEFAULT_TRIALS};

    cr_expect_eq(verify(test_arena(), function_from("gfx90a", x), constant, options).verdict, VERDICT_MISMATCH);
    cr_expect_eq(verify(test_arena(), function_from("gfx90a", replaced(x, "id.x", "id.y")), constant, options).verdict,
                 VERDICT_INCONCLUSIVE);
}

Test(verify, a_tail_call_returns_only_what_its_callee_does)
{
    const char *text =
        TEXT("%s%s", document_of("S_NOP 0\nSI_TCRETURN $sgpr4_sgpr5, @g, 0, csr_amdgpu, implicit $vgpr0"),
             replaced(document_of("SI_RETURN implicit $vgpr0"), "name: f", "name: g"));
    const VerifyOptions options = {1, DEFAULT_TRIALS};

    cr_expect_eq(verify(test_arena(), function_from("gfx90a", text),
                        function_from("gfx90a", replaced(text, "S_NOP", "$vgpr1 = V_MOV_B32_e32")), options)
                     .verdict,
                 VERDICT_MATCH);
    cr_expect_eq(verify(test_arena(), function_from("gfx90a", text),
                        function_from("gfx90a", replaced(text, "S_NOP", "$vgpr0 = V_MOV_B32_e32")), options)
                     .verdict,
                 VERDICT_MISMATCH);
}

Test(verify, a_functions_attributes_count_as_flags)
{
    const char *text = TEXT("--- |\n  define void @f() \"no-signed-zeros-fp-math\"=\"true\" { ret void }\n...\n%s",
                            document_of(X "%z:_(s32) = G_FCONSTANT float 0.0\n%r:_(s32) = G_FSUB %z, %x" END));
    const Function *negation = function_from("gfx90a", replaced(text, "G_FSUB %z,", "G_FNEG"));
    const VerifyOptions options = {1, DEFAULT_TRIALS};

    cr_expect_eq(verify(test_arena(), function_from("gfx90a", text), negation, options).verdict, VERDICT_MATCH);
    cr_expect_eq(
        verify(test_arena(), function_from("gfx90a", replaced(text, "true", "false")), negation, options).verdict,
        VERDICT_MISMATCH);
}

Test(verify, a_local_callee_need_not_save_registers_itself)
{
    const char *ir =
        "--- |\n  define void @f() { ret void }\n  define internal void @g() norecurse { ret void }\n...\n";
    const char *caller = document_of(
        "$vgpr40 = COPY $vgpr0\n$sgpr30_sgpr31 = SI_CALL $sgpr4_sgpr5, @g, csr_amdgpu\nS_ENDPGM 0, implicit $vgpr40");
    const char *callee =
        replaced(document_of("frameInfo: { maxCallFrameSize: 0 }\nbb.0:\n$vgpr39 = V_MOV_B32_e32 0\nSI_RETURN"),
                 "name: f", "name: g");
    const char *local = TEXT("%s%s%s", ir, caller, callee), *external = replaced(local, "internal ", "");
    const VerifyOptions options = {1, DEFAULT_TRIALS};

    cr_expect_eq(verify(test_arena(), function_from("gfx90a", local),
                        function_from("gfx90a", replaced(local, "$vgpr39", "$vgpr40")), options)
                     .verdict,
                 VERDICT_MATCH);
    cr_expect_eq(verify(test_arena(), function_from("gfx90a", external),
                        function_from("gfx90a", replaced(external, "$vgpr39", "$vgpr40")), options)
                     .verdict,
                 VERDICT_MISMATCH);
}

Test(verify, a_counterexample_is_small_and_names_both_sources)
{
    const char *code = "%t:vgpr_32 = V_MOV_B32_e32 $vgpr7\n%r:vgpr_32 = V_MIN_I32_e32 $vgpr0, $vgpr1" END;
    const Counterexample *example = judge_bodies("gfx90a", code, replaced(code, "I32", "U32")).counterexample;

    cr_assert(example);
    cr_expect(equals(example->location, "%r") && example->before.line == 6 &&
              strstr(example->after.instruction, "V_MIN_U32"));
    cr_expect_str_eq(example->inputs.at[0].value, TEXT("%#llx", 1ULL << example->lane));
    EACH(input, example->inputs)
        cr_expect_str_neq(input->name, "$vgpr7");
}

Test(verify, generated_functions_match_themselves_and_fail_alike_at_every_simd_level)
{
    u32 failures = 0;

    for (u32 seed = 0; seed < 24; seed++) {
        const Processor *processor = processor_at(seed % 8);
        const char *text = generate_function(test_arena(), "f", target_default(processor), seed);
        const Function *function = function_from(processor->name, text),
                       *broken = function_from(processor->name, replaced(text, "COPY $vgpr0", "COPY $vgpr1"));
        const Judgement first =
            verify(test_arena(), function, broken, (VerifyOptions){seed, 32, .rows = row_handlers_at(0)});
        cr_assert_eq(verify(test_arena(), function, function, (VerifyOptions){seed, 32}).verdict, VERDICT_MATCH, "%s",
                     text);
        failures += first.verdict == VERDICT_MISMATCH;
        for (u32 level = 1; row_handlers_at(level); level++)
            cr_assert_str_eq(
                verify(test_arena(), function, broken, (VerifyOptions){seed, 32, .rows = row_handlers_at(level)}).reason
                    ?: "",
                first.reason ?: "");
    }
    cr_expect_gt(failures, 0);
}

static bool shifts_wrongly(void *context, const Function *candidate)
{
    const char *text = function_text(test_arena(), candidate, true);

    (void)context;
    return strstr(text, "V_ASHRREV") &&
           verify(test_arena(), candidate, function_from("gfx90a", replaced(text, "V_ASHRREV_I32", "V_LSHRREV_B32")),
                  (VerifyOptions){1, 64, .skips_explanation = true})
                   .verdict == VERDICT_MISMATCH;
}

Test(verify, reduction_leaves_the_instruction_at_fault)
{
    const Function *function = function_of("gfx90a", "bb.0:\n%0:vgpr_32 = V_NOT_B32_e32 $vgpr0\n%1:vgpr_32 = "
                                                     "V_ADD_U32_e32 5, %0\n%2:sreg_32 = S_MOV_B32 1\nS_BRANCH %bb.1\n"
                                                     "bb.1:\n%3:vgpr_32 = V_ASHRREV_I32_e32 3, %1\n%4:vgpr_32 = "
                                                     "V_XOR_B32_e32 9, %3\nS_ENDPGM 0, implicit %4, implicit %2");
    Function *reduced = reduce_function(function, shifts_wrongly, NULL);

    cr_expect_str_eq(body_text(test_arena(), reduced), "bb.0:\n  S_NOP 0, implicit-def %1:vgpr_32\n  %3:vgpr_32 = "
                                                       "V_ASHRREV_I32_e32 3, %1\n  S_ENDPGM 0, implicit %3\n");
    function_free(reduced);
}
