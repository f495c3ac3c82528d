/* A handler for rows must give what its lane function gives for each lane, at every SIMD level. */
#include "sim/exec/handlers.h"
#include "sim/exec/rows.h"
#include "sim/step/lane_functions.h"
#include "tests/support.h"

#include <fenv.h>

enum { SOURCES = 4 * MAX_LANES, RESULTS = SOURCES + 6 * MAX_LANES, SLOTS = RESULTS + 2 * MAX_LANES };

typedef struct {
    LaneId function;
    OperandShape result, operands[STEP_SOURCES];
    u32 k; /* 0 for any */
} Shapes;

static u32 interesting_word(Random *random)
{
    static const u32 special[] = {0,          1,          ~0U,        31,         32,         64,         0x7f800000,
                                  0xffc00001, 0x7fa00000, 0x80000000, 0x7c00,     0xfe01,     0x7ff00000, 0x3f800000,
                                  0x4f000000, 0x3f000000, 0x3800,     0x3fe00000, 0x0c0b0a09, 0x7bff,     0x40200000};
    return one_in(random, 2) ? PICK(random, special) : (u32)random_bits(random);
}

static u64 operand_in_lane(const Wave *wave, const u32 *slots, OperandShape shape, u32 lane)
{
    if (shape == SHAPE_MASK)
        return wave_value(wave, slots, 0) >> lane & 1;
    return wave_value(wave, slots, shape == SHAPE_ROW ? lane : 0);
}

static Step step_of(Shapes shapes, Random *random)
{
    const Lane *function = lane_of(shapes.function);
    Step step = {.dst = {RESULTS, RESULTS + MAX_LANES},
                 .mask = SLOT_EXEC,
                 .k = shapes.k ?: random_below(random, NARROW_FP4) + 1,
                 .lane_function = (u16)shapes.function};

    for (u32 source = 0; source < STEP_SOURCES; source++) {
        const OperandShape shape = shapes.operands[source];
        const u32 bits = shape == SHAPE_MASK ? MAX_LANES : lane_type_bits(function->operands[source]);
        for (u32 word = 0; word < words_for(bits) && shape != SHAPE_NONE; word++)
            step.src[source][word] = SOURCES + (2 * source + word) * MAX_LANES;
    }
    return step;
}

static void check_wave(const Wave *wave, const u32 *before, const Step *step, Shapes shapes, const char *level)
{
    const Lane *function = lane_of(shapes.function);

    for (u32 lane = 0; lane < wave->lanes; lane++) {
        const bool is_on = wave_exec(wave) >> lane & 1, packs = shapes.result == SHAPE_MASK;
        const u64 old = packs ? 0 : before[lane] | (u64)before[MAX_LANES + lane] << 32;
        const u64 computed = function->compute(operand_in_lane(wave, step->src[0], shapes.operands[0], lane),
                                               operand_in_lane(wave, step->src[1], shapes.operands[1], lane),
                                               operand_in_lane(wave, step->src[2], shapes.operands[2], lane), step->k);
        const u64 wrong = operand_in_lane(wave, step->dst, shapes.result, lane) ^ (is_on ? computed : old);
        if (lane_type_bits(function->result) == 64 ? wrong : (u32)wrong)
            cr_assert_fail("%s at %s, lane %u", function->name, level, lane);
    }
}

/* On two partners, in each rounding mode. */
static void check_handler(Handler *handler, Shapes shapes, const char *level, Random *random)
{
    static const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    const Program program = {.lanes = one_in(random, 2) ? MAX_LANES : MAX_LANES / 2, .slot_count = SLOTS};
    const Executable executable = {.program = &program};
    Wave *const waves[] = {wave_new(&executable), wave_new(&executable)};
    u32 before[COUNT(waves)][SLOTS - RESULTS];

    waves[0]->partner = waves[1];
    for (u32 round = 0; round < COUNT(modes); round++) {
        const BoundStep bound = {step_of(shapes, random), handler};
        for (u32 i = 0; i < COUNT(waves); i++) {
            for (u32 slot = SOURCES; slot < SLOTS; slot++)
                waves[i]->file[slot] = interesting_word(random);
            wave_set_exec(waves[i], i == round % 2 ? UINT64_MAX : random_bits(random));
            memcpy(before[i], waves[i]->file + RESULTS, sizeof before[i]);
        }
        fesetround(modes[round]);
        step_run(waves[0], &bound.step);
        for (u32 i = 0; i < COUNT(waves); i++)
            check_wave(waves[i], before[i], &bound.step, shapes, level);
    }
    fesetround(FE_TONEAREST);
    wave_free(waves[0]);
    wave_free(waves[1]);
}

Test(rows, every_level_gives_the_bits_of_the_lane_function)
{
    Random random = {1};

    for (u32 level = 0; row_handlers_at(level); level++) {
        const RowHandlers *rows = row_handlers_at(level);
        for (LaneId id = 0; id < LANE_COUNT; id++)
            if (rows->lanes[id] != run_lane_by_lane)
                check_handler(rows->lanes[id], (Shapes){id, SHAPE_ROW, {SHAPE_ROW, SHAPE_ROW, SHAPE_ROW}}, rows->name,
                              &random);
    }
}

static const struct {
    Shapes shapes;
    const char *order;
} forms[] = {
#define FORM(name, R, A, B, C, order, ...) \
    {{LANE_##name, SHAPE_##R, {SHAPE_##A, SHAPE_##B, SHAPE_##C}, FORM_K(__VA_ARGS__)}, #order},
#include "sim/exec/forms.def"
#undef FORM
};

Test(rows, so_does_every_form)
{
    Random random = {1};

    for (u32 level = 0; row_handlers_at(level); level++)
        for (u32 i = 0; i < COUNT(forms); i++)
            check_handler(row_handlers_at(level)->forms[i], forms[i].shapes, row_handlers_at(level)->name, &random);
}

static u64 interesting_pair(Random *random)
{
    const u32 low = interesting_word(random);
    return low | (u64)interesting_word(random) << 32;
}

Test(rows, operands_may_change_places_where_a_form_says_so)
{
    Random random = {1};

    for (u32 i = 0; i < COUNT(forms) * MAX_LANES; i++) {
        const Lane *function = lane_of(forms[i % COUNT(forms)].shapes.function);
        const char *order = forms[i % COUNT(forms)].order;
        const u64 a = interesting_pair(&random), b = interesting_pair(&random), c = interesting_pair(&random);
        if (equals(order, "ANY"))
            cr_assert_eq(function->compute(a, b, c, 0), function->compute(b, a, c, 0), "%s", function->name);
        else if (equals(order, "MIRRORED"))
            cr_assert_eq(function->compute(a, b, c, PREDICATE_LESS), function->compute(b, a, c, PREDICATE_GREATER));
    }
}

Test(rows, a_floor_keeps_its_sign_where_the_host_rounds_down)
{
    fesetround(FE_DOWNWARD);
    const u64 single = lane_of(LANE_floor_f32)->compute(f32_bits(0.5F), 0, 0, 0);
    const u64 of_double = lane_of(LANE_floor_f64)->compute(f64_bits(0.5), 0, 0, 0);
    fesetround(FE_TONEAREST);
    cr_assert_eq(single, 0);
    cr_assert_eq(of_double, 0);
}

Test(rows, the_series_round_as_the_c_library_does)
{
    enum { SAMPLES = 20000 };
    Random random = {1};

    for (u32 i = 0; i < SAMPLES; i++) {
        const float any = f32_value(interesting_word(&random)), small = (float)(i32)random_bits(&random) * 0x1.4p-24F;
        cr_assert_eq(f32_result(exp2_of_float(any)), f32_result((float)exp2((double)any)), "%a", any);
        cr_assert_eq(f32_result(exp2_of_float(small)), f32_result((float)exp2((double)small)), "%a", small);
        cr_assert_eq(f32_result(log2_of_float(any)), f32_result((float)log2((double)any)), "%a", any);
    }
}
