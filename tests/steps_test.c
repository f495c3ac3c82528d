/* What lowering gives, what binding makes of it, and what observers hear. */
#include "sim/exec/coverage.h"
#include "sim/fuzz/generate.h"
#include "sim/lower/program.h"
#include "sim/step/print.h"
#include "sim/verify/changes.h"
#include "sim/verify/pairing.h"
#include "sim/verify/runs.h"
#include "tests/support.h"

#include "isa/mir/print.h"

enum { GENERATED_FUNCTIONS = 40 };

static const char *printed(const Program *program)
{
    char *buffer;
    size_t size;
    FILE *out = open_memstream(&buffer, &size);

    program_print(out, program);
    return arena_adopt_stream(test_arena(), out, &buffer);
}

static const Function *generated(u64 seed)
{
    const char *cpu = seed % 2 ? "gfx1100" : "gfx942";
    return function_from(cpu, generate_function(test_arena(), "f", function_of(cpu, "S_ENDPGM 0")->target, seed));
}

static const Function *example(void) { return function_from("gfx90a", file_text("tests/fixtures/steps.mir")); }

Test(steps, both_sides_of_a_comparison_and_a_launch_get_the_same_ones)
{
    for (u64 seed = 0; seed < GENERATED_FUNCTIONS; seed++) {
        const Function *function = generated(seed);
        Layout layouts[2];
        pair_layouts(test_arena(), function, function, layouts);
        Program *programs[] = {lower_alone(function), lower_function(function, &layouts[0]),
                               lower_function(function, &layouts[1])};
        cr_expect_str_eq(printed(programs[1]), printed(programs[0]));
        cr_expect_str_eq(printed(programs[2]), printed(programs[0]));
        for (u32 i = 0; i < COUNT(programs); i++)
            program_free(programs[i]);
    }
}

static void expect_as_specified(const Step *step)
{
    const StepSpec *spec = &step_specs[step->kind];

    cr_expect_eq(spec->dst != SHAPE_NONE, step->dst[0] != SLOT_ZERO, "%s", spec->name);
    for (u32 source = 0; source < STEP_SOURCES; source++)
        cr_expect(spec->src[source] || !(step->src[source][0] | step->src[source][1]), "%s", spec->name);
}

/* Binding counts on both. */
Test(steps, keep_to_their_specification_and_read_no_temporary_of_another_instruction)
{
    for (u64 seed = 0; seed < GENERATED_FUNCTIONS; seed++) {
        Program *program = lower_alone(generated(seed));
        u32 *written_by = NEW(test_arena(), u32, program->slot_count);
        bool *is_temporary = NEW(test_arena(), bool, program->slot_count);
        Slots slots = {0};
        EACH(slot, program->temporaries)
            is_temporary[*slot] = true;
        EACH_STEP(step, program->steps) {
            expect_as_specified(step);
            step_list_reads(test_arena(), step, program->lanes, &slots);
            EACH(slot, slots)
                cr_expect(!is_temporary[*slot] || written_by[*slot] == step->serial + 1, "seed %u", (u32)seed);
            step_list_writes(test_arena(), step, &slots);
            EACH(slot, slots)
                written_by[*slot] = step->serial + 1;
        }
        program_free(program);
    }
}

static u32 count_of(const Executable *executable, StepKind kind, LaneId function)
{
    u32 count = 0;

    EACH(bound, executable->steps)
        count += bound->step.kind == kind && bound->step.lane_function == function;
    return count;
}

Test(steps, binding_keeps_what_each_run_needs_and_no_move)
{
    static const struct {
        RunKind kind;
        u32 topics, perturbations, retirements, waits, scc_results;
    } expected[] = {{RUN_NEW},
                    {RUN_ORIGINAL},
                    {RUN_POISONED_NEW},
                    {RUN_FREE_ORIGINAL, .perturbations = 1},
                    {RUN_NEW, TOPIC_WAITS, .waits = 1},
                    {RUN_NEW, TOPIC_INSTRUCTIONS, .retirements = 10, .scc_results = 1}};
    Program *program = lower_alone(example());

    for (u32 i = 0; i < COUNT(expected); i++) {
        const Changes changes = {.surplus = {[OP_V_RCP_F32] = 1}};
        Executable *executable =
            bind_program(program, (BindOptions){run_filter(expected[i].kind), expected[i].topics, .context = &changes});
        cr_expect_eq(count_of(executable, STEP_LANES, LANE_perturb_f32), expected[i].perturbations, "row %u", i);
        cr_expect_eq(count_of(executable, STEP_RETIRE, LANE_none), expected[i].retirements, "row %u", i);
        cr_expect_eq(count_of(executable, STEP_WAIT, LANE_none), expected[i].waits, "row %u", i);
        cr_expect_eq(count_of(executable, STEP_LANES, LANE_add_carry), expected[i].scc_results, "row %u", i);
        cr_expect_eq(count_of(executable, STEP_LANES, LANE_mov), 0, "row %u", i);
        executable_free(executable);
    }
    program_free(program);
}

Test(steps, only_a_launch_leaves_lanes_of_a_temporary_unwritten)
{
    Program *program =
        lower_alone(function_of("gfx90a", "$vgpr0 = V_DIV_FMAS_F32_e64 0, $vgpr0, 0, $vgpr1, 0, $vgpr2, 0, 0\n"
                                          "S_ENDPGM 0, implicit $vgpr0"));
    const Changes changes = {0};

    for (u32 is_launch = 0; is_launch < 2; is_launch++) {
        Executable *executable =
            bind_program(program, (BindOptions){run_filter(RUN_NEW), 0, is_launch, .context = &changes});
        cr_assert_eq(count_of(executable, STEP_LANES, LANE_div_fmas_f32), 1);
        EACH(bound, executable->steps)
            if (step_applies(&bound->step, LANE_div_fmas_f32))
                cr_expect_eq(bound->step.mask != SLOT_ALL, is_launch);
        executable_free(executable);
    }
    program_free(program);
}

typedef struct {
    const char *text;
} Hearing;

static void hear(void *context, const char *what)
{
    Hearing *hearing = context;
    hearing->text = TEXT("%s%s ", hearing->text, what);
}

static void on_start(void *context, const Wave *wave) { hear(context, TEXT("wave%u", wave->index)); }

static void on_instruction(void *context, const Wave *wave, const Step *retire)
{
    (void)wave;
    hear(context, TEXT("%u", retire->serial));
}

static void on_access(void *context, const Wave *wave, const WaveAccess *made)
{
    (void)wave;
    hear(context, TEXT("%s@%u", memory_space_name(made->access->space), (u32)made->addresses[0]));
}

static void on_wait(void *context, const Wave *wave, const Step *step)
{
    (void)wave;
    hear(context, TEXT("lgkm%u", step->wait.allowed[COUNTER_LGKM]));
}

static void on_barrier(void *context, const Wave *wave, const Step *step)
{
    (void)wave;
    hear(context, step_specs[step->kind].name);
}

Test(steps, each_observer_hears_its_topics_in_order)
{
    Program *program = lower_alone(example());
    Coverage coverage = coverage_new(test_arena(), program);
    Hearing all = {""}, waits = {""};
    Grid grid = {{{1, 1, 1}, {MAX_LANES, 1, 1}}, .dynamic_lds = 16, .threads = 1, .step_limit = 100};

    observers_add(&grid.observers, (Observer){&all, on_start, on_instruction, NULL, on_access, on_wait, on_barrier});
    observers_add(&grid.observers, (Observer){&waits, .wait = on_wait});
    observers_add(&grid.observers, coverage_observer(&coverage));
    cr_assert_null(grid_run(test_arena(), program, &grid).error);
    cr_expect_str_eq(all.text, "wave0 LDS@8 1 lgkm2 2 3 4 FENCE 5 BARRIER 6 7 8 10 ");
    cr_expect_str_eq(waits.text, "lgkm2 ");
    cr_expect_eq(coverage_count(&coverage), 9);
    program_free(program);
}

Test(steps, each_scalar_has_a_number_of_its_own_and_a_row_only_one)
{
    Program *program = lower_alone(function_of("gfx90a", "$vgpr0_vgpr1 = V_MOV_B64_PSEUDO $sgpr0_sgpr1\n"
                                                         "$sgpr2 = V_READFIRSTLANE_B32 $vgpr3\nS_ENDPGM 0"));
    const SlotFlags is_taken = NEW_SLOT_TABLE(test_arena(), bool, program->slot_numbers);
    const u32 *row = program->rows.at, *end = row + program->rows.count;
    u32 count = 0;

    for (u32 slot = 0; slot < program->slot_count; count++) {
        const bool is_row = row < end && *row == slot;
        cr_assert_not(BY_SLOT(is_taken, slot), "slot %u", slot);
        BY_SLOT(is_taken, slot) = true;
        row += is_row;
        slot += is_row ? program->lanes : 1;
    }
    cr_expect_eq(count, program->slot_numbers.count);
    program_free(program);
}
