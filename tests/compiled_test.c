/* Steps that a launch has simplified and compiled must leave what they leave when each is taken by itself. */
#include "sim/exec/gang.h"
#include "sim/exec/handlers.h"
#include "sim/exec/rows.h"
#include "sim/step/lane_functions.h"
#include "tests/support.h"

enum {
    SCALARS = 2 * MAX_LANES,
    SCALAR_COUNT = 8,
    ROWS = 3 * MAX_LANES,
    ROW_COUNT = 24,
    TEMPORARY_MASK = ROWS + ROW_COUNT * MAX_LANES,
    TEMPORARY_ROWS = TEMPORARY_MASK + MAX_LANES,
    TEMPORARY_ROW_COUNT = 16,
    SLOTS = TEMPORARY_ROWS + TEMPORARY_ROW_COUNT * MAX_LANES,
};

/* Writes steps as lowering does: each instruction computes into temporaries, and then moves. */
typedef struct {
    Program program;
    Random *random;
    u32 rows_in_use, temporaries_used, serial;
} Writer;

static void add(Writer *writer, Step step)
{
    step.serial = writer->serial;
    step.mask = step.mask ?: SLOT_ALL;
    PUSH(&writer->program.arena, writer->program.steps.latest, step);
}

static u32 any_row(Writer *writer) { return ROWS + random_below(writer->random, writer->rows_in_use) * MAX_LANES; }
static u32 any_scalar(Writer *writer) { return SCALARS + random_below(writer->random, SCALAR_COUNT); }
static u32 any_mask(Writer *writer) { return SCALARS + random_below(writer->random, SCALAR_COUNT - 1); }
static u32 new_row(Writer *writer) { return TEMPORARY_ROWS + writer->temporaries_used++ * MAX_LANES; }
static u32 high_word(const Writer *writer, u32 mask) { return writer->program.lanes == MAX_LANES ? mask + 1 : 0; }

static u32 any_word(Writer *writer, bool is_third)
{
    const u32 mask = any_mask(writer), choice = random_below(writer->random, 8);

    if (choice > 2)
        return choice == 3 ? SLOT_ZERO : any_row(writer);

    const u32 row = new_row(writer);
    if (is_third && choice)
        add(writer, (Step){{row}, {{mask, high_word(writer, mask)}}, .kind = STEP_UNPACK});
    else
        add(writer, (Step){{row}, {{any_scalar(writer)}}, .kind = STEP_BROADCAST});
    return row;
}

static Step add_function(Writer *writer, LaneId id, const Step *earlier)
{
    const Lane *function = lane_of(id);
    Step step = {.k = random_below(writer->random, NARROW_FP4 + 1), .lane_function = (u16)id};

    for (u32 source = 0; source < STEP_SOURCES; source++)
        for (u32 word = 0; word < words_for(lane_type_bits(function->operands[source])); word++)
            step.src[source][word] = !source && earlier ? earlier->dst[word] : any_word(writer, source == 2);
    for (u32 word = 0; word < words_for(lane_type_bits(function->result)); word++)
        step.dst[word] = new_row(writer);
    add(writer, step);
    return step;
}

static void move_to_mask(Writer *writer, u32 row)
{
    const u32 mask = one_in(writer->random, 8) ? SLOT_EXEC : any_mask(writer);
    const u32 lanes = one_in(writer->random, 8) ? SLOT_ALL : SLOT_EXEC;

    add(writer, (Step){{TEMPORARY_MASK, high_word(writer, TEMPORARY_MASK)},
                       {{row}, {lanes, high_word(writer, lanes)}},
                       .kind = STEP_PACK,
                       .is_scalar = true});
    for (u32 word = 0; word < writer->program.lanes / CHUNK; word++)
        add(writer, (Step){{mask + word}, {{TEMPORARY_MASK + word}}, .lane_function = LANE_mov, .is_scalar = true});
}

static void add_instruction(Writer *writer, LaneId id)
{
    static const LaneId of_scalars[] = {LANE_mov, LANE_xor};
    Step step = add_function(writer, id, NULL);

    if (one_in(writer->random, 3))
        step = add_function(writer, id, &step);
    if (lane_of(id)->result == LANE_BOOL && !one_in(writer->random, 4)) {
        move_to_mask(writer, step.dst[0]);
    } else {
        const u32 mask = one_in(writer->random, 8) ? SLOT_ALL : SLOT_EXEC;
        for (u32 word = 0; word < step_result_words(&step); word++)
            add(writer, (Step){{any_row(writer)}, {{step.dst[word]}}, mask, .lane_function = LANE_mov});
    }
    writer->serial++;
    writer->temporaries_used = 0;
    if (one_in(writer->random, 6)) {
        Step scalar = {{any_scalar(writer)}, .lane_function = (u16)PICK(writer->random, of_scalars), .is_scalar = true};
        for (u32 source = 0; source < STEP_SOURCES && lane_of(scalar.lane_function)->operands[source]; source++)
            scalar.src[source][0] = any_scalar(writer);
        add(writer, scalar);
        writer->serial++;
    }
}

static Program random_program(Random *random, LaneId featured, u32 instructions)
{
    static const LaneId common[] = {LANE_mov,       LANE_add,         LANE_select,     LANE_add3,
                                    LANE_add_carry, LANE_compare_u32, LANE_sub_borrow, LANE_mad_u64,
                                    LANE_add_u64,   LANE_mul_f32,     LANE_fma_f64,    LANE_compare_f64};
    Writer writer = {{.lanes = one_in(random, 2) ? MAX_LANES : CHUNK, .slot_count = SLOTS, .slot_numbers.count = SLOTS},
                     random};
    Program *program = &writer.program;

    writer.rows_in_use = one_in(random, 2) ? 4 : ROW_COUNT;
    for (u32 slot = 0; slot < SLOTS; slot += SLOT_BLOCK)
        PUSH(&program->arena, program->slot_numbers.of_blocks, slot);
    PUSH(&program->arena, program->temporaries, TEMPORARY_MASK + 1);
    for (u32 slot = TEMPORARY_MASK; slot < SLOTS; slot += MAX_LANES)
        PUSH(&program->arena, program->temporaries, slot);
    for (u32 i = 0; i < instructions; i++)
        add_instruction(&writer, one_in(random, 2) ? featured : PICK(random, common));
    add(&writer, (Step){.kind = STEP_END});
    return *program;
}

static bool keeps_all(const void *context, const Program *program, const Step *step)
{
    (void)context, (void)program, (void)step;
    return true;
}

static Wave *run_to_end(const Executable *executable, Random random)
{
    Wave *wave = wave_new_wide(executable, (u32)__builtin_ctz(gang_room(executable->program)));

    for (u32 *word = wave_slot(wave, SCALARS); word < wave_slot(wave, TEMPORARY_MASK); word++)
        *word = interesting_word(&random);
    for (u32 *word = wave_slot(wave, SLOT_EXEC); word < wave_slot(wave, SLOT_ALL + 2); word++)
        *word = word >= wave_slot(wave, SLOT_ALL) || one_in(&random, 2) ? ~0U : (u32)random_bits(&random);
    wave_select(wave, ((u32)random_bits(&random) & (u32)low_bits(1U << wave->spread)) | 1);
    for (const Step *step = &executable->steps.at->step; step->kind != STEP_END;)
        step = step_run(wave, step);
    return wave;
}

/* Returns how many runs were compiled. */
static u32 expect_same(LaneId featured, u32 instructions, Random *random)
{
    Program program = random_program(random, featured, instructions);
    Executable *plain = bind_program(&program, (BindOptions){keeps_all});
    Executable *compiled = bind_program(&program, (BindOptions){keeps_all, .is_launch = true, .compiles = true});
    Wave *expected = run_to_end(plain, *random), *got = run_to_end(compiled, *random);
    u32 runs = 0;

    if (memcmp(got->file, expected->file, (TEMPORARY_MASK * sizeof(u32)) << got->spread) != 0)
        cr_assert_fail("among %s, on %u lanes", lane_of(featured)->name, program.lanes);
    EACH(bound, compiled->steps)
        runs += bound->step.kind == STEP_COMPILED;
    wave_free(expected);
    wave_free(got);
    executable_free(plain);
    executable_free(compiled);
    arena_free(&program.arena);
    return runs;
}

Test(compiled, runs_give_the_bits_of_their_steps)
{
    enum { ROUNDS = 2, INSTRUCTIONS = 16 };
    const RowHandlers *rows = row_handlers_best();
    Random random = {1};
    u32 runs = 0;

    for (u32 i = 0; i < ROUNDS * LANE_COUNT; i++)
        if (rows->lanes[i % LANE_COUNT] != run_lane_by_lane)
            runs += expect_same(i % LANE_COUNT, INSTRUCTIONS, &random);
    cr_assert_eq(runs > LANE_COUNT, rows->stencils != NULL);
}

Test(compiled, so_do_those_that_need_more_registers_than_the_host_has)
{
    enum { ROUNDS = 40, INSTRUCTIONS = 100 };
    Random random = {2};

    for (u32 i = 0; i < ROUNDS; i++)
        expect_same(i % 2 ? LANE_div_fixup_f64 : LANE_add, INSTRUCTIONS, &random);
}

Test(compiled, no_function_of_a_float_value_tells_one_nan_from_another)
{
    enum { ROUNDS = 64 };
    Random random = {3};

    for (u32 i = 0; i < ROUNDS * STEP_SOURCES * LANE_COUNT; i++) {
        const Lane *function = lane_of(i % LANE_COUNT);
        const u32 source = i / LANE_COUNT % STEP_SOURCES, k = random_below(&random, NARROW_FP4 + 1);
        const LaneType type = function->operands[source];
        u64 operands[STEP_SOURCES];
        if (type != LANE_F32 && type != LANE_F64)
            continue;
        for (u32 other = 0; other < STEP_SOURCES; other++)
            operands[other] = interesting_word(&random) * (one_in(&random, 2) ? 1 : 1ULL << 32);
        operands[source] = default_nan(type == LANE_F32 ? FORMAT_f32 : FORMAT_f64);

        const u64 expected = function->compute(operands[0], operands[1], operands[2], k);
        operands[source] |= random_bits(&random) & low_bits(lane_type_bits(type));
        if (function->compute(operands[0], operands[1], operands[2], k) != expected)
            cr_expect_fail("%s", function->name);
    }
}
