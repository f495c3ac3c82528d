#include "isa/mir/edit.h"
#include "isa/mir/print.h"
#include "sim/driver/judge.h"
#include "sim/driver/optimizers.h"
#include "sim/fuzz/generate.h"
#include "tests/support.h"

static const VerifyOptions OWN = {1, DEFAULT_TRIALS, .placeholders_are_inputs = true};

static const Limits FEWEST_REGISTERS = {.is_set = true, .settles = true};

static const char *after_pass(const Pass *pass, const Function *original)
{
    Function *function = function_clone(original);

    pass_run(pass, function, &(PassContext){FEWEST_REGISTERS});
    const char *text = function_text(test_arena(), function, true);
    function_free(function);
    return text;
}

Test(passes, each_rewrites_its_example_and_a_broken_rewrite_is_caught)
{
    static const struct {
        const char *pass, *cpu, *right, *wrong;
    } cases[] = {
        {"fold-operands", "gfx942", "V_XOR_B32_e32 23130,", "V_XOR_B32_e32 90,"},
        {"dce", "gfx942", "%1:vgpr_32 = COPY $vgpr1", "%1:vgpr_32 = IMPLICIT_DEF"},
        {"av-constants", "gfx90a", "AV_MOV_B32_IMM_PSEUDO 1082130432", "AV_MOV_B32_IMM_PSEUDO 1082130433"},
        {"expand-pseudos", "gfx942", "$agpr2 = V_ACCVGPR_WRITE_B32_e64", "$agpr2 = V_MOV_B32_e32"},
        {"frame-index-to-valu", "gfx90a", "V_ADD_U32_e64", "V_SUB_U32_e64"},
        {"regbank-legalize", "gfx1100", "G_LSHR", "G_SHL"},
        {"schedule", "gfx942",
         "    %1:vgpr_32 =", "    DS_WRITE_B32_gfx9 %at, %0, 16, 0, implicit $exec\n    %1:vgpr_32 ="},
        {"rematerialize", "gfx942", "V_XOR_B32_e32 8,", "V_OR_B32_e32 12,"},
        {"unpack-pk", "gfx942", "V_MUL_F32_e64 0, %a.sub1", "V_MUL_F32_e64 0, %a.sub0"},
    };

    cr_assert(pass_at(COUNT(cases) - 1) && !pass_at(COUNT(cases)), "each pass needs a case");
    for (u32 i = 0; i < COUNT(cases); i++) {
        const Function *original = function_from(cases[i].cpu, file_text(TEXT("docs/examples/%s.mir", cases[i].pass)));
        const char *text = after_pass(pass_find(cases[i].pass, strlen(cases[i].pass)), original);
        cr_expect_eq(verify(test_arena(), original, function_from(cases[i].cpu, text), OWN).verdict, VERDICT_MATCH,
                     "%s", text);
        cr_expect(
            verdict_is_alarm(verify(test_arena(), original,
                                    function_from(cases[i].cpu, replaced(text, cases[i].right, cases[i].wrong)), OWN)
                                 .verdict),
            "%s", cases[i].pass);
    }
}

static void swap_additions(Function *function, PassContext *context)
{
    EACH_INST(inst, function) {
        if (inst_is(inst, OP_V_ADD_U32)) {
            pass_remark(context, function, inst, "now subtracts");
            inst->opcode = function_opcode(function, "V_SUB_U32_e32");
        }
    }
}

Test(passes, check_names_the_first_pass_that_broke_a_function)
{
    const Pass broken = {"broken", .run = swap_additions}, *list[] = {&pass_fold_operands, &broken, &pass_dce};
    const Pipeline pipeline = {.has_list = true, .list = {list, COUNT(list)}};
    Compilation *compilation = compilation_open(optimizer_of_passes(test_arena(), pipeline, (TargetName){"gfx942"}),
                                                (InputFile){"docs/examples/fold-operands.mir"});
    const Result result = judge_function(test_arena(), (JudgeSettings){.trials = 16}, compilation, "scramble").result;

    cr_expect_str_eq(result.verdict, "mismatch");
    cr_expect_str_eq(result.pass, "broken");
    cr_expect_eq(result.change_count, 2);
    EXPECT_CONTAINS(result.excerpt, "+ %sum:vgpr_32 = V_SUB_U32_e32");
    compilation_close(compilation);
}

Test(passes, keep_generated_functions_legal_and_equal)
{
    u32 changes = 0, unreached = 0;

    for (u32 seed = 0; seed < 240; seed++) {
        const Processor *processor = processor_at(seed % 8);
        const char *text = generate_function(test_arena(), "f", target_default(processor), seed);
        const Function *original = function_from(processor->name, text);
        Function *function = function_clone(original);
        PassContext context = {FEWEST_REGISTERS};
        cr_assert_eq(legality_check(test_arena(), original).count, 0, "%s", text);
        for (u32 i = 0; pass_at(i); i++) {
            pass_run(pass_at(i), function, &context);
            changes += context.changes;
            if (!context.changes)
                continue;
            const Judgement judgement = verify(test_arena(), original, function, (VerifyOptions){seed, 32, true});
            unreached += judgement.change_never_ran;
            cr_assert(judgement.verdict == VERDICT_MATCH || judgement.change_never_ran, "%s breaks\n%s",
                      pass_at(i)->name, text);
        }
        function_free(function);
    }
    cr_expect_gt(changes, 240);
    cr_expect_lt(unreached, 12);
}
