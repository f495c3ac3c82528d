/* How a wave is run must not change what it computes. */
#include "sim/exec/handlers.h"
#include "sim/exec/rows.h"
#include "tests/support.h"

static u32 interesting_word(Random *random)
{
    static const u32 special[] = {0,      1,          ~0U,        31,         32,
                                  64,     0x7f800000, 0xffc00001, 0x7fa00000, 0x80000000,
                                  0x7c00, 0xfe01,     0x7ff00000, 0x3f800000, 0x4f000000};
    return one_in(random, 2) ? PICK(random, special) : (u32)random_bits(random);
}

static void check_handler(Wave *wave, const RowHandlers *rows, LaneId id, Random *random)
{
    enum { FIRST = 4 * MAX_LANES };
    const Lane *function = lane_of(id);
    Step step = {
        .dst = {FIRST + 6 * MAX_LANES, FIRST + 7 * MAX_LANES}, .mask = SLOT_ALL, .k = 1, .lane_function = (u16)id};
    u32 *file = wave->file;

    for (u32 i = 0; i < 6; i++)
        step.src[i / 2][i % 2] =
            lane_type_bits(function->operands[i / 2]) > i % 2 * 32 ? FIRST + i * MAX_LANES : SLOT_ZERO;
    for (u32 slot = FIRST; slot < FIRST + 6 * MAX_LANES; slot++)
        file[slot] = interesting_word(random);
    rows->lanes[id](wave, &(BoundStep){step}.step);
    for (u32 lane = 0; lane < MAX_LANES; lane++) {
        u64 in[3];
        for (u32 i = 0; i < 3; i++)
            in[i] = file[step.src[i][0] + lane] | (u64)file[step.src[i][1] + lane] << 32;
        const u64 got = file[step.dst[0] + lane] |
                        (lane_type_bits(function->result) == 64 ? (u64)file[step.dst[1] + lane] << 32 : 0);
        cr_assert_eq(got, function->compute(in[0], in[1], in[2], step.k), "lane function %u at %s", id, rows->name);
    }
}

Test(wave, every_simd_level_gives_the_bits_of_the_scalar_function)
{
    const Program program = {.lanes = MAX_LANES, .slot_count = 12 * MAX_LANES};
    const Executable executable = {.program = &program};
    Wave *wave = wave_new(&executable);
    Random random = {1};

    for (u32 level = 0; row_handlers_at(level); level++)
        for (LaneId id = 0; id < LANE_COUNT; id++)
            for (u32 round = 0; round < 4 && row_handlers_at(level)->lanes[id] &&
                                row_handlers_at(level)->lanes[id] != run_lane_by_lane;
                 round++)
                check_handler(wave, row_handlers_at(level), id, &random);
    wave_free(wave);
}

Test(wave, simd_levels_and_shortcuts_do_not_change_a_launch)
{
    const char *code = file_text("tests/fixtures/shortcuts.mir");
    Random random = {1};

    for (u32 round = 0; round < 32; round++) {
        Execution plain = {"gfx90a", code, .rows = row_handlers_at(0), .is_watched = true};
        for (u32 i = 0; i < 3 * MAX_LANES; i++)
            plain.inputs[i % 3][i / 3] = interesting_word(&random) | (round % 2 ? 0x7cULL : 0xfffULL) << 32;
        plain.inputs[0][0] &= round % 4 < 2 ? ~0ULL : ~0ULL << 32;
        execute(&plain);
        for (u32 level = 0; row_handlers_at(level); level++) {
            Execution fast = plain;
            fast.rows = row_handlers_at(level);
            fast.is_watched = false;
            fast.buffer = NULL;
            execute(&fast);
            cr_assert_null(fast.outcome.error);
            cr_assert_arr_eq(fast.result, plain.result, sizeof plain.result);
            cr_assert_arr_eq(fast.buffer, plain.buffer, BUFFER_WORDS * sizeof(u32));
        }
    }
}
