/* Programs so long that their steps are kept in pages, their registers share slots, or they spend a budget at once. */
#include "sim/fuzz/generate.h"
#include "sim/lower/program.h"
#include "sim/step/print.h"
#include "sim/verify/divergence.h"
#include "sim/verify/runs.h"
#include "sim/verify/series.h"
#include "tests/support.h"

static const char *printed(const Program *program)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);

    program_print(out, program);
    fclose(out);
    const char *kept = TEXT("%s", text);
    free(text);
    return kept;
}

static void put_in_a_page(Program *program)
{
    StepList *list = &program->steps;

    PUSH(&program->arena, list->pages, {0});
    page_pack(&program->arena, &LAST(list->pages), list->latest.at, list->latest.count, sizeof(Step));
    list->latest = (Steps){0};
    arena_free(&list->arena);
}

static Program *generated(u64 seed)
{
    const Processor *processor = processor_at(seed % 8);
    return lower_alone(
        function_from(processor->name, generate_function(test_arena(), "f", target_default(processor), seed)));
}

Test(long_programs, a_page_gives_back_its_steps_and_their_payloads)
{
    for (u64 seed = 0; seed < 40; seed++) {
        Program *program = generated(seed);
        const char *plain = printed(program);
        put_in_a_page(program);
        cr_expect_str_eq(printed(program), plain, "seed %u", (u32)seed);
        program_free(program);
    }
}

Test(long_programs, a_page_keeps_the_changes_to_its_steps)
{
    Program *program = lower_alone(function_of("gfx90a", "$vgpr0 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0\nS_ENDPGM 0"));
    u32 changed = 0;

    put_in_a_page(program);
    EACH_STEP_TO_CHANGE(step, program)
    if (step->kind == STEP_MEMORY)
        ((Access *)step->access)->object = 7;
    EACH_STEP(step, program->steps)
        changed += step->kind == STEP_MEMORY && step->access->object == 7;
    cr_expect_eq(changed, 1);
    program_free(program);
}

/* `line` is a format, which is given the number of each copy from 1, and that of the one before. */
static const char *numbered(const char *line, u32 count)
{
    const size_t room = count * (strlen(line) + 32);
    char *text = NEW(test_arena(), char, room);

    for (size_t i = 0, used = 0; i < count; i++)
        used += (size_t)snprintf(text + used, room - used, line, (u32)i + 1, (u32)i);
    return text;
}

/* Each of these loads is hundreds of steps, and finds its buffer empty. A loop goes twice through them. */
static const char *paged_loop(const char *ending)
{
    enum { PADDING = 2500 };
    const char *padding = numbered("$vgpr20_vgpr21_vgpr22_vgpr23 = BUFFER_LOAD_FORMAT_XYZW_OFFEN $vgpr4, "
                                   "$sgpr20_sgpr21_sgpr22_sgpr23, 0, 0, 0, 0\n"
                                   "$vgpr4 = V_ADD_U32_e32 1, $vgpr4\n",
                                   PADDING);

    return TEXT("bb.0:\n$sgpr20_sgpr21 = S_MOV_B64 0\n$sgpr22 = S_MOV_B32 0\n$sgpr23 = S_MOV_B32 163756\n"
                "$sgpr24 = S_MOV_B32 2\n$vgpr4 = V_MOV_B32_e32 0\n"
                "bb.1:\n%s%s\n$sgpr24 = S_ADD_U32 $sgpr24, -1\nS_CMP_LG_U32 $sgpr24, 0\nS_CBRANCH_SCC1 %%bb.1\n"
                "bb.2:\nS_ENDPGM 0, implicit $vgpr4_vgpr5",
                padding, ending);
}

Test(long_programs, a_launch_loops_through_pages)
{
    Execution execution = {"gfx90a", paged_loop("$vgpr5 = V_MOV_B32_e32 $sgpr24"), .may_interleave = true,
                           .grid = (const u32[]){3, 1, 1}};
    Program *program = lower_alone(function_of("gfx90a", execution.body));
    Executable *executable = bind_program(program, (BindOptions){run_filter(RUN_NEW)});

    cr_assert_gt(executable->pages.count, WINDOWS);
    cr_assert_null(executable->pages.at[executable->pages.count - WINDOWS - 1].unpacked);
    execute(&execution);
    cr_assert_null(execution.outcome.error, "%s", execution.outcome.error);
    cr_expect_eq(execution.result[0], 1ULL << 32 | 5000);
    executable_free(executable);
    program_free(program);
}

Test(long_programs, an_access_is_blamed_after_its_page_is_gone)
{
    const Function *original = function_of("gfx90a", paged_loop("$vgpr5 = V_MOV_B32_e32 0"));
    const Function *changed =
        function_of("gfx90a", paged_loop("$vgpr6 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0\n$vgpr5 = V_MOV_B32_e32 0"));
    const Judgement judgement = verify(test_arena(), original, changed, (VerifyOptions){.trials = 1});

    cr_assert_eq(judgement.verdict, VERDICT_MISMATCH, "%s", judgement.reason);
    cr_expect(strstr(judgement.counterexample->after.instruction, "GLOBAL_LOAD_DWORD"));
}

/* No copy can be local, since its lanes are looked at. All have sevens in every lane of their first word. */
static const char *after_many_registers(const char *code)
{
    enum { COPIES = 2 * MANY_SLOTS / (MOST_TUPLE_BITS / 32 * MAX_LANES) };

    return TEXT("bb.0:\n%%9000:vgpr_32 = V_MOV_B32_e32 7\n%%0:vreg_1024 = REG_SEQUENCE %%9000, %%subreg.sub0\n%s"
                "$sgpr1 = S_MOV_B32 0\n%s\nS_ENDPGM 0, implicit $sgpr0_sgpr1",
                numbered("%%%1$u:vreg_1024 = COPY %%%2$u\n$sgpr0 = V_READLANE_B32 %%%1$u.sub0, 1\n", COPIES), code);
}

static u64 result_of(const char *body)
{
    Execution execution = {"gfx90a", body};

    execute(&execution);
    cr_assert_null(execution.outcome.error, "%s", execution.outcome.error);
    return execution.result[0];
}

Test(long_programs, registers_that_are_done_with_give_up_their_slots)
{
    Program *program = lower_alone(function_of("gfx90a", after_many_registers("")));

    cr_expect_lt(program->slot_count, MANY_SLOTS + MANY_SLOTS / 8);
    cr_expect_eq(result_of(after_many_registers("")), 7);
    program_free(program);
}

Test(long_programs, the_idle_lanes_of_a_recycled_row_show_nothing_of_its_last_owner)
{
    const char *code = "$exec = S_MOV_B64 1\n%9001:vgpr_32 = V_MOV_B32_e32 5\n$sgpr0 = V_READLANE_B32 %9001, 1";

    cr_expect_eq(result_of(after_many_registers(code)), 0);
}

Test(long_programs, the_idle_lanes_of_a_register_in_a_loop_keep_their_values)
{
    const char *code = "$exec = S_MOV_B64 2\nbb.1:\n%9001:vgpr_32 = V_MOV_B32_e32 5\n$sgpr0 = V_READLANE_B32 %9001, 1\n"
                       "$exec = S_LSHR_B64 $exec, 1\nS_CBRANCH_SCC1 %bb.1\nbb.2:\n$exec = S_MOV_B64 1";

    cr_expect_eq(result_of(after_many_registers(code)), 5);
}

Test(long_programs, a_row_is_not_recycled_where_a_jump_may_leave_it_written)
{
    const char *code = "%9001:vgpr_32 = V_MOV_B32_e32 9\nS_CMP_EQ_U32 0, 0\nS_CBRANCH_SCC1 %bb.2\n"
                       "bb.1:\n$sgpr0 = V_READLANE_B32 %9001, 1\nS_NOP 0\n"
                       "bb.2:\n$exec = S_MOV_B64 1\n%9002:vgpr_32 = V_MOV_B32_e32 5\n$sgpr0 = V_READLANE_B32 %9002, 1";

    cr_expect_eq(result_of(after_many_registers(code)), 0);
}

Test(long_programs, the_rows_of_phis_are_recycled_too)
{
    enum { BLOCKS = MANY_SLOTS / (MOST_TUPLE_BITS / 32 * MAX_LANES) };
    const char *body =
        TEXT("bb.0:\n%%9000:vgpr_32 = V_MOV_B32_e32 7\n%%0:vreg_1024 = REG_SEQUENCE %%9000, %%subreg.sub0\n%s"
             "$sgpr0 = V_READLANE_B32 %%%u.sub0, 1\n$sgpr1 = S_MOV_B32 0\nS_ENDPGM 0, implicit $sgpr0_sgpr1",
             numbered("bb.%1$u:\n%%%1$u:vreg_1024 = PHI %%%2$u, %%bb.%2$u\n", BLOCKS), BLOCKS);
    Program *program = lower_alone(function_of("gfx90a", body));

    cr_expect_lt(program->slot_count, MANY_SLOTS + MANY_SLOTS / 8);
    cr_expect_eq(result_of(body), 7);
    program_free(program);
}

static const Function *costly(u32 result)
{
    const char *products =
        numbered("$agpr0_agpr1_agpr2_agpr3 = V_MFMA_I32_16X16X32I8_e64 $vgpr0_vgpr1, $vgpr0_vgpr1, 0, 0, 0, 0\n", 8000);

    return function_of("gfx942", TEXT("$vgpr4 = BUFFER_LOAD_DWORD_OFFEN $vgpr0, $sgpr0_sgpr1_sgpr2_sgpr3, 0, 0, 0, 0\n"
                                      "%s$vgpr8 = V_MOV_B32_e32 %u\nS_ENDPGM 0, implicit $vgpr8",
                                      products, result));
}

/* With this seed, the descriptor of the first trial rearranges its buffer. */
Test(long_programs, a_first_trial_that_spends_the_budget_is_tamed_all_the_same)
{
    const VerifyOptions options = {.seed = 1, .trials = 1, .skips_explanation = true};

    cr_expect_eq(verify(test_arena(), costly(0), costly(4), options).verdict, VERDICT_MISMATCH);
}

static const char *faulty_operation(u32 copies)
{
    const char *code =
        TEXT("%%0:vreg_1024 = IMPLICIT_DEF\n%s$vgpr0 = V_MUL_LO_U32_e64 $vgpr0, 3\nS_ENDPGM 0, implicit $vgpr0",
             numbered("%%%1$u:vreg_1024 = COPY %%%2$u\n", copies));
    Comparison *comparison =
        comparison_new(function_of("gfx942", code), function_of("gfx942", replaced(code, "$vgpr0, 3", "$vgpr0, 5")),
                       (VerifyOptions){.trials = 1});
    const Judgement judgement = comparison_judge(comparison, test_arena());

    cr_assert_eq(judgement.verdict, VERDICT_MISMATCH);
    const Divergence divergence = find_divergence(comparison, test_arena(), judgement.counterexample);
    comparison_free(comparison);
    return divergence.operation;
}

Test(long_programs, the_faulty_operation_is_not_sought_among_too_many_results)
{
    cr_expect_str_eq(faulty_operation(10), "V_MUL_LO_U32");
    cr_expect_null(faulty_operation(MOST_SERIES / (MOST_TUPLE_BITS / 32)));
}
