/* Judging, blame, reduction and fuzzing, through an optimizer that only this file knows. */
#include "isa/mir/edit.h"
#include "isa/mir/read.h"
#include "sim/driver/campaign.h"
#include "sim/driver/reduction.h"
#include "sim/driver/symptom.h"
#include "tests/support.h"

#include <math.h>

enum { STAGE_COUNT = 6, NO_STAGE = STAGE_COUNT };

/* Its stages change nothing, but for one that turns each S_ADD_I32 into a subtraction. */
typedef struct {
    Optimizer base;
    u32 faulty_stage;
    u32 hidden_stage;            /* after which it gives no code */
    bool crashes_on_multiplying; /* S_MUL_I32 */
    const char *first_reference; /* a body to offer ahead of the original, or NULL */
    bool second_fault;           /* the last stage turns each S_MUL_I32 into an S_MUL_HI_U32 */
} Toy;

typedef struct {
    Compilation base;
    Module *module;
} ToyCompilation;

static const Toy *toy_of(const Transformation *t) { return (const Toy *)t->compilation->optimizer; }

static const Function *original_of(const Transformation *t)
{
    const ToyCompilation *self = (const ToyCompilation *)t->compilation;
    return module_find(self->module, t->name);
}

static Compilation *open_file(const Optimizer *optimizer, InputFile file)
{
    ToyCompilation *self = compilation_new(optimizer, file.path, sizeof *self);

    self->module = load_program(file, (TargetName){"gfx942"});
    self->base.source = self->module;
    self->base.error = self->module->error;
    compilation_list_functions(&self->base, self->module);
    return &self->base;
}

static void close_file(Compilation *compilation) { module_free(((ToyCompilation *)compilation)->module); }

static const Function *code_after(Transformation *t, u32 stage)
{
    if (stage == toy_of(t)->hidden_stage)
        return NULL;
    if (stage < toy_of(t)->faulty_stage)
        return original_of(t);
    Function *function = transformation_clone(t, original_of(t));
    EACH_INST(inst, function) {
        if (inst_is(inst, OP_S_ADD_I32))
            inst->opcode = function_opcode(function, "S_SUB_I32");
        if (inst_is(inst, OP_S_MUL_I32) && toy_of(t)->second_fault && stage == STAGE_COUNT - 1)
            inst->opcode = function_opcode(function, "S_MUL_HI_U32");
    }
    return function;
}

static void transform(Transformation *t)
{
    EACH_INST(inst, original_of(t))
        if (toy_of(t)->crashes_on_multiplying && inst_is(inst, OP_S_MUL_I32))
            t->failure = (Failure){FAILURE_CRASHED, "the toy broke here", .signature = "the toy broke"};
    if (!t->failure.kind)
        t->result = code_after(t, STAGE_COUNT - 1);
}

static bool reference(Transformation *t, u32 index, Reference *found)
{
    const char *first = toy_of(t)->first_reference;

    if (first && index == 0)
        *found = (Reference){function_of("gfx942", first), "first"};
    else
        *found = (Reference){original_of(t), "last"};
    return index < (first ? 2 : 1);
}

static Stages stages(Transformation *t)
{
    Stages all = {0};

    for (u32 stage = 0; stage < STAGE_COUNT; stage++)
        PUSH(t->arena, all, {arena_printf(t->arena, "stage-%u", stage)});
    return all;
}

static Toy toy_with_fault(u32 stage)
{
    static const OptimizerMethods methods = {.open = open_file,
                                             .close = close_file,
                                             .transform = transform,
                                             .reference = reference,
                                             .stages = stages,
                                             .code_after = code_after};
    return (Toy){{&methods, "--toy"}, stage, NO_STAGE};
}

static const JudgeSettings SETTINGS = {.seed = 1, .trials = 32};

static const char *const BODY = "%a:sreg_32 = COPY $sgpr4\n"
                                "%b:sreg_32 = COPY $sgpr5\n"
                                "%c:sreg_32 = S_XOR_B32 %a, %b, implicit-def dead $scc\n"
                                "%d:sreg_32 = S_ADD_I32 %c, %b, implicit-def dead $scc\n"
                                "%e:sreg_32 = S_MUL_I32 %d, %a\n"
                                "S_ENDPGM 0, implicit %e";

/* Its text is in the test's arena, but for the names of the file and the function. */
static Ruling judged(const Toy *toy)
{
    const char *text = document_of(BODY);
    Compilation *compilation = compilation_open(&toy->base, (InputFile){"toy.mir", text, strlen(text)});

    cr_assert_null(compilation->error, "%s", compilation->error);
    const Ruling ruling = judge_function(test_arena(), SETTINGS, compilation, compilation->functions.at[0]);
    compilation_close(compilation);
    return ruling;
}

static const char *reduced_text(const Toy *toy, const char *text, Verdict verdict, const char *cause)
{
    const ReductionSettings settings = {&toy->base, &language_mir, {"gfx942"}, SETTINGS, INFINITY};
    const char *error = NULL;
    const Specimen whole = language_mir.extract(test_arena(), (InputFile){"toy.mir", text, strlen(text)},
                                                function_from("gfx942", text)->name, settings.target, &error);

    cr_assert_null(error, "%s", error);
    const Cause alarm = screen_specimen(test_arena(), &settings, whole).cause;
    cr_assert_eq(alarm.verdict, verdict);
    return reduce_alarm(test_arena(), &settings, whole, alarm, cause).text;
}

static const char *reduced(const Toy *toy, Verdict verdict)
{
    return reduced_text(toy, document_of(BODY), verdict, NULL);
}

static const char *operations_in(const char *text)
{
    return essential_operations(test_arena(), function_from("gfx942", text));
}

Test(driver, a_sound_optimizer_matches_and_is_measured)
{
    const Toy toy = toy_with_fault(NO_STAGE);
    const Ruling ruling = judged(&toy);

    cr_expect_eq(ruling.verdict, VERDICT_MATCH);
    cr_expect_null(ruling.result.pass);
    cr_expect_str_eq(ruling.result.flags, "--toy");
    cr_expect_gt(ruling.result.after.metrics.values[METRIC_CYCLES], 0);
}

Test(driver, blame_finds_whichever_stage_is_faulty)
{
    for (u32 stage = 0; stage < STAGE_COUNT; stage++) {
        const Toy toy = toy_with_fault(stage);
        const Ruling ruling = judged(&toy);
        cr_assert_eq(ruling.verdict, VERDICT_MISMATCH);
        cr_expect_str_eq(ruling.result.pass, TEXT("stage-%u", stage));
        EXPECT_CONTAINS(ruling.result.excerpt, "+ %d:sreg_32 = S_SUB_I32");
        cr_expect_null(strstr(ruling.result.excerpt, "could not be judged"));
    }
}

Test(driver, blame_says_when_an_earlier_stage_could_not_be_seen)
{
    Toy toy = toy_with_fault(2);

    toy.hidden_stage = 2;
    const Result result = judged(&toy).result;
    cr_expect_str_eq(result.pass, "stage-3");
    EXPECT_CONTAINS(result.excerpt, "could not be judged from stage-2 on");
}

Test(driver, the_first_reference_that_runs_is_used)
{
    Toy toy = toy_with_fault(NO_STAGE);

    toy.first_reference = BODY;
    cr_expect_str_eq(judged(&toy).result.reference, "first");
    toy.first_reference = replaced(BODY, "S_MUL_I32", "S_NO_SUCH_THING");
    const Ruling ruling = judged(&toy);
    cr_expect_str_eq(ruling.result.reference, "last");
    cr_expect_eq(ruling.verdict, VERDICT_MATCH);
}

Test(driver, reduction_keeps_what_a_mismatch_needs)
{
    const Toy toy = toy_with_fault(1);

    cr_expect_str_eq(operations_in(reduced(&toy, VERDICT_MISMATCH)), "S_ADD_I32");
}

Test(driver, reduction_does_not_slip_from_a_crash_to_a_mismatch)
{
    Toy toy = toy_with_fault(1);

    toy.crashes_on_multiplying = true;
    cr_expect_str_eq(judged(&toy).result.reason, "the toy broke here");
    cr_expect_str_eq(operations_in(reduced(&toy, VERDICT_CRASH)), "S_MUL_I32");
}

Test(driver, reduction_leaves_one_instruction_of_a_function_with_branches)
{
    const Toy toy = toy_with_fault(1);
    const char *text = reduced_text(&toy, file_text("tests/fixtures/reducible.mir"), VERDICT_MISMATCH, NULL);
    const Function *function = function_from("gfx942", text);

    cr_expect_eq(function->blocks.count, 1, "%s", text);
    cr_expect_str_eq(operations_in(text), "S_ADD_I32");
}

Test(driver, reduction_does_not_slip_to_another_cause)
{
    Toy toy = toy_with_fault(1);

    toy.second_fault = true;
    const char *cause = judged(&toy).result.cause;
    cr_expect_str_eq(operations_in(reduced(&toy, VERDICT_MISMATCH)), "S_MUL_I32");
    cr_expect_str_eq(operations_in(reduced_text(&toy, document_of(BODY), VERDICT_MISMATCH, cause)), "S_ADD_I32");
}

Test(driver, a_reduced_cause_may_lose_only_bystanders)
{
    cr_expect(cause_covers("isel: G_ADD(G_MUL, G_AND)", "isel: G_ADD"));
    cr_expect(cause_covers("isel: G_ADD(G_MUL, G_AND)", "isel: G_AND(G_MUL)"));
    cr_expect_not(cause_covers("isel: G_ADD(G_MUL)", "legalizer: G_ADD(G_MUL)"));
    cr_expect_not(cause_covers("isel: G_ADD(G_MULH)", "isel: G_MUL"));
    cr_expect_not(cause_covers("llc crashed (Aborted)", "llc crashed (Killed)"));
}

static bool check_finding(void *context, const Job *job, const Task *task)
{
    cr_assert_not_null(task, "%s", job->error);
    if (!task->is_finding)
        return true;
    ++*(u32 *)context;
    cr_expect_str_eq(task->result.pass, "stage-4");
    EXPECT_CONTAINS(task->result.excerpt, "S_ADD_I32");
    return true;
}

static void ignore_progress(void *context, double jobs, u64 functions) { (void)context, (void)jobs, (void)functions; }

Test(driver, fuzzing_gives_each_cause_once)
{
    const Toy toy = toy_with_fault(4);
    const CampaignSettings settings = {.optimizer = &toy.base,
                                       .supply = &supply_of_mir,
                                       .judging = SETTINGS,
                                       .target = target_default(processor_find("gfx942")),
                                       .functions = 40,
                                       .selection = {.shard = 1, .shards = 1},
                                       .threads = 1};
    u32 delivered = 0;
    const CampaignTotals totals =
        campaign_run(test_arena(), &settings, (Receiver){check_finding, ignore_progress, &delivered});

    cr_expect_eq(totals.batch.functions, settings.functions);
    cr_expect_eq(totals.causes, delivered);
    cr_expect(delivered >= 1 && delivered <= 3, "%u findings", delivered);
}
