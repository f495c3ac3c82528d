/* A handler for rows must give what its lane function gives for each lane, at every SIMD level. */
#include "sim/exec/gang.h"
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

static u64 value_in_lane(Wave *wave, const u32 *slots, OperandShape shape, size_t member, u32 lane)
{
    if (shape == SHAPE_ROW)
        return *member_lane(wave, slots[0], member, lane) | (u64)*member_lane(wave, slots[1], member, lane) << 32;
    return shape == SHAPE_MASK ? member_value(wave, slots, member) >> lane & 1 : member_value(wave, slots, member);
}

static Step step_of(Shapes shapes, Random *random)
{
    const Lane *function = lane_of(shapes.function);
    Step step = {.dst = {RESULTS, RESULTS + MAX_LANES},
                 .mask = SLOT_EXEC,
                 .k = shapes.k ?: random_below(random, NARROW_FP4) + 1,
                 .lane_function = (u16)shapes.function,
                 .is_scalar = shapes.result == SHAPE_SCALAR};

    for (u32 source = 0; source < STEP_SOURCES; source++) {
        const OperandShape shape = shapes.operands[source];
        const u32 bits = shape == SHAPE_MASK ? MAX_LANES : lane_type_bits(function->operands[source]);
        for (u32 word = 0; word < words_for(bits) && shape != SHAPE_NONE; word++)
            step.src[source][word] = SOURCES + (2 * source + word) * MAX_LANES;
    }
    return step;
}

static void check_member(Wave *wave, Wave *before, size_t member, const Step *step, Shapes shapes, const char *level)
{
    const Lane *function = lane_of(shapes.function);
    const bool takes_step = wave->members >> member & 1;

    for (u32 lane = 0; lane < wave->lanes; lane++) {
        const bool is_on = takes_step && (step->is_scalar || member_mask(before, SLOT_EXEC, member) >> lane & 1);
        const bool is_cleared = takes_step && shapes.result == SHAPE_MASK;
        u64 operands[STEP_SOURCES];
        for (u32 source = 0; source < STEP_SOURCES; source++)
            operands[source] = value_in_lane(before, step->src[source], shapes.operands[source], member, lane);

        const u64 old = is_cleared ? 0 : value_in_lane(before, step->dst, shapes.result, member, lane);
        const u64 expected = is_on ? function->compute(operands[0], operands[1], operands[2], step->k) : old;
        const u64 wrong = value_in_lane(wave, step->dst, shapes.result, member, lane) ^ expected;
        if (lane_type_bits(function->result) == 64 ? wrong : (u32)wrong)
            cr_assert_fail("%s at %s, member %zu, lane %u", function->name, level, member, lane);
    }
}

/* Or a power of two to scale by, or the high word of a float near the largest integers or the least normal value. */
static u32 operand_word(Random *random)
{
    static const u32 near[] = {0x4f000000, 0x4f800000, 0x41e00000, 0x41f00000, 0x4b000000, 0x43300000, 0x00800000};
    const u32 sign = (u32)one_in(random, 2) << 31;

    if (!one_in(random, 4))
        return interesting_word(random);
    if (one_in(random, 2))
        return random_below(random, 4400) / PICK(random, ((const u32[]){1, 14})) * (sign ? -1U : 1);
    return (PICK(random, near) + random_below(random, 5) - 2) | sign;
}

static void fill_at_random(Wave *wave, bool is_full, Random *random)
{
    const u32 all = (u32)low_bits(1U << wave->spread), quads[] = {all, all & 0xf0ff, 0xf};
    const u32 members = is_full ? PICK(random, quads) & all : (u32)random_bits(random) & all;

    for (u32 *word = wave_slot(wave, SOURCES); word < wave_slot(wave, SLOTS); word++)
        *word = operand_word(random);
    for (u32 *word = wave_slot(wave, SLOT_EXEC); word < wave_slot(wave, SLOT_EXEC + 2); word++)
        *word = is_full || one_in(random, 2) ? ~0U : (u32)random_bits(random);
    wave_select(wave, members ?: 1);
}

/* In each rounding mode, on a gang and on a wave alone, with all lanes on and with some. */
static void check_handler(Handler *handler, Shapes shapes, const char *level, Random *random)
{
    static const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    const u32 first_mode = random_below(random, COUNT(modes));

    for (u32 round = 0; round < COUNT(modes); round++) {
        const Program program = {.lanes = one_in(random, 2) ? MAX_LANES : CHUNK, .slot_count = SLOTS};
        const Executable executable = {.program = &program};
        const bool is_alone = round / 2 && shapes.result != SHAPE_SCALAR;
        const u32 spread = is_alone ? 0 : (u32)__builtin_ctz(gang_room(&program));
        const BoundStep bound = {step_of(shapes, random), handler};
        Wave *wave = wave_new_wide(&executable, spread), *before = wave_new_wide(&executable, spread);

        fill_at_random(wave, round % 2, random);
        memcpy(before->file, wave->file, (SLOTS * sizeof(u32)) << spread);
        fesetround(modes[(first_mode + round) % COUNT(modes)]);
        step_run(wave, &bound.step);
        for (size_t member = 0; member < 1U << spread; member++)
            check_member(wave, before, member, &bound.step, shapes, level);
        fesetround(FE_TONEAREST);
        wave_free(wave);
        wave_free(before);
    }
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

Test(rows, so_do_the_hosts_own_instructions_at_their_edges)
{
    static const LaneId direct[] = {LANE_ldexp_f32,    LANE_ldexp_f64,    LANE_rndne_f32,    LANE_rndne_f64,
                                    LANE_u32_from_f32, LANE_i32_from_f32, LANE_u32_from_f64, LANE_i32_from_f64,
                                    LANE_f64_from_u32, LANE_ffbh_u32,     LANE_ffbl_b32};
    const RowHandlers *rows = row_handlers_best();
    Random random = {1};

    for (u32 i = 0; i < 40 * COUNT(direct); i++) {
        const LaneId id = direct[i % COUNT(direct)];
        const u32 exponent_bits = one_in(&random, 4) ? 16 : 32;
        check_handler(rows->lanes[id], (Shapes){id, SHAPE_ROW, {SHAPE_ROW, SHAPE_ROW, SHAPE_ROW}, exponent_bits},
                      rows->name, &random);
    }
}

Test(rows, so_does_every_scalar_of_a_gang)
{
    Random random = {1};

    for (u32 level = 0; row_handlers_at(level); level++) {
        const RowHandlers *rows = row_handlers_at(level);
        for (LaneId id = 0; id < LANE_COUNT; id++) {
            const Shapes shapes = {id, SHAPE_SCALAR, {SHAPE_SCALAR, SHAPE_SCALAR, SHAPE_SCALAR}};
            Handler *handler = rows->gang_handler(&(Step){.kind = STEP_LANES, .lane_function = id, .is_scalar = true});
            if (handler)
                check_handler(handler, shapes, rows->name, &random);
        }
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

Test(rows, twins_give_what_their_two_steps_do)
{
    static const Shapes twins[] = {
#define TWINS(first, second, A, B, C) {LANE_##second, SHAPE_ROW, {SHAPE_##A, SHAPE_##B, SHAPE_##C}},
#include "sim/exec/twins.def"
    };
    enum { ROUNDS = 4 };
    Random random = {1};

    for (u32 i = 0; row_handlers_at(i / ROUNDS / COUNT(twins)); i++) {
        const Twins handlers = row_handlers_at(i / ROUNDS / COUNT(twins))->twins[i / ROUNDS % COUNT(twins)];
        const Program program = {.lanes = i & 1 ? MAX_LANES : CHUNK, .slot_count = SLOTS};
        const Executable executable = {.program = &program};
        const u32 spread = (u32)__builtin_ctz(gang_room(&program));
        const Step of_row = step_of(twins[i / ROUNDS % COUNT(twins)], &random);
        BoundStep steps[] = {{of_row, handlers.first}, {of_row, handlers.second}, {{{0}}}};
        Wave *together = wave_new_wide(&executable, spread), *apart = wave_new_wide(&executable, spread);

        steps->step.dst[0] = SLOT_FIRST_FREE;
        steps->step.dst[1] = SLOT_FIRST_FREE + 1;
        fill_at_random(together, i & 2, &random);
        memcpy(apart->file, together->file, (SLOTS * sizeof(u32)) << spread);
        wave_select(apart, together->members);
        cr_assert_eq(handlers.both(together, &steps->step), step_run(apart, step_run(apart, &steps->step)));
        cr_assert_arr_eq(together->file, apart->file, (SLOTS * sizeof(u32)) << spread, "round %u", i);
        wave_free(together);
        wave_free(apart);
    }
}

/* Mostly with exponents up to the ends of the range that a shortcut takes, and in some rounds with one just past them.
 */
static void fill_with_divisions(Wave *wave, Format f, Random *random)
{
    const u32 bias = (u32)exponent_bias(f), reach = bias * 3 / 8, shift = f.mantissa % 32;
    const u32 exponents[] = {bias - reach, bias, bias + reach - 1};
    const u32 unusual[] = {0, bias - reach - 1, bias + reach, 2 * bias + 1};
    const u32 exponent_bits = (2 * bias + 1) << shift, lanes = GANG_CHUNKS * CHUNK;

    for (u32 source = 0; source < STEP_SOURCES; source++) {
        u32 *tops = wave_slot(wave, SOURCES + (2 * source + f.bits / 32 - 1) * MAX_LANES);
        const u32 odd_lane = random_below(random, 4 * lanes);
        for (u32 lane = 0; lane < lanes; lane++)
            tops[lane] = (tops[lane] & ~exponent_bits) |
                         (lane == odd_lane ? PICK(random, unusual) : PICK(random, exponents)) << shift;
    }
}

Test(rows, a_shortcut_gives_what_its_form_does)
{
    static const Shapes shortcuts[] = {
#define SHORTCUT(name, R, ...) {LANE_##name, SHAPE_##R, {SHAPE_ROW, SHAPE_ROW, SHAPE_ROW}},
#include "sim/exec/shortcuts.def"
    };
    enum { ROUNDS = 16 };
    Random random = {1};

    for (u32 i = 0; row_handlers_at(i / ROUNDS / COUNT(shortcuts)); i++) {
        const RowHandlers *rows = row_handlers_at(i / ROUNDS / COUNT(shortcuts));
        const Shapes shapes = shortcuts[i / ROUNDS % COUNT(shortcuts)];
        const Program program = {.lanes = i & 1 ? MAX_LANES : CHUNK, .slot_count = SLOTS};
        const Executable executable = {.program = &program};
        const u32 spread = (u32)__builtin_ctz(gang_room(&program));
        const BoundStep bound = {step_of(shapes, &random), rows->shortcuts[i / ROUNDS % COUNT(shortcuts)].quick};
        Wave *wave = wave_new_wide(&executable, spread), *before = wave_new_wide(&executable, spread);

        fill_at_random(wave, i & 2, &random);
        fill_with_divisions(wave, lane_of(shapes.function)->operands[0] == LANE_B64 ? FORMAT_f64 : FORMAT_f32, &random);
        memcpy(before->file, wave->file, (SLOTS * sizeof(u32)) << spread);
        step_run(wave, &bound.step);
        for (size_t member = 0; member < 1U << spread; member++)
            check_member(wave, before, member, &bound.step, shapes, rows->name);
        wave_free(wave);
        wave_free(before);
    }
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

Test(rows, an_unsigned_zero_has_no_sign_where_the_host_rounds_down)
{
    static const LaneId conversions[] = {LANE_f32_from_u32, LANE_f64_from_u32};
    const Program program = {.lanes = CHUNK, .slot_count = SLOTS};
    Wave *wave = wave_new(&(const Executable){.program = &program});

    fesetround(FE_DOWNWARD);
    for (u32 level = 0; row_handlers_at(level); level++) {
        for (u32 i = 0; i < COUNT(conversions); i++) {
            const BoundStep bound = {{.dst = {RESULTS, RESULTS + MAX_LANES}, .mask = SLOT_ALL},
                                     row_handlers_at(level)->lanes[conversions[i]]};
            step_run(wave, &bound.step);
            cr_expect_eq(wave_value(wave, bound.step.dst, 0), 0, "at level %u", level);
        }
    }
    fesetround(FE_TONEAREST);
    wave_free(wave);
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
