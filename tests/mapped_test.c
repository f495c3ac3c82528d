/* The fast paths to real memory must do what the general one does, faults included. */
#include "sim/exec/handlers.h"
#include "sim/exec/journal.h"
#include "sim/exec/mapped.h"
#include "sim/exec/rows.h"
#include "tests/support.h"

enum {
    BASE = SLOT_FIRST_FREE,
    LOW = 2 * MAX_LANES,
    HIGH = 3 * MAX_LANES,
    DATA = 4 * MAX_LANES,
    SLOTS = 12 * MAX_LANES
};
enum { REGION_BYTES = 2048, SCRATCH_BYTES = 64, MOST_LOADS = 3 };

/* All that an access can change. */
typedef struct {
    u32 file[SLOTS];
    u32 buffer[(REGION_BYTES + REGION_PADDING) / 4], lds[(REGION_BYTES + REGION_PADDING) / 4];
    u32 scratch[SCRATCH_BYTES * MAX_LANES / 4];
    u64 faulty_lanes;
} State;

typedef struct {
    u32 lanes;
    Access accesses[MOST_LOADS];
    State state;
} Scene;

/* One place, neighbours, a few of each, a stride, or anywhere. */
static u32 lane_offset(u32 pattern, u32 lane, u32 bytes, u32 room, Random *random)
{
    const u32 offsets[] = {
        0, lane * bytes, lane / 4 * bytes, lane % 8 * bytes, lane * (bytes + 4), random_below(random, room)};
    return offsets[pattern % COUNT(offsets)];
}

static void place_lanes(Scene *scene, Random *random)
{
    static const u32 flat_highs[] = {REGION_FIRST, APERTURE_SHARED, APERTURE_PRIVATE};
    Access *access = scene->accesses;
    u32 *file = scene->state.file;
    const u32 high = access->space == MEMORY_FLAT ? PICK(random, flat_highs) : REGION_FIRST,
              pattern = random_below(random, 60);
    const u32 room = access->space == MEMORY_PRIVATE || high == APERTURE_PRIVATE ? SCRATCH_BYTES : REGION_BYTES;
    const u32 start = random_below(random, one_in(random, 4) ? room : room / 4) & (one_in(random, 4) ? ~0U : ~3U);
    const bool has_base = access->space != MEMORY_FLAT && one_in(random, 2);
    const u64 in_base = has_base ? random_bits(random) : 0;

    for (u32 lane = 0; lane < scene->lanes; lane++) {
        const u32 offset = start + lane_offset(pattern, lane, access->bytes, room - room / 2, random);
        const u64 address = ((u64)high << 32) + offset - (u64)access->offset - in_base;
        file[LOW + lane] = (u32)address;
        file[HIGH + lane] = (u32)(address >> 32);
    }
    if (one_in(random, 4))
        file[LOW + random_below(random, 2 * MAX_LANES)] ^= 1U << random_below(random, 32);
    file[BASE] = (u32)in_base;
    file[BASE + 1] = (u32)(in_base >> 32);
    access->address[1] = access->space <= MEMORY_FLAT ? HIGH : SLOT_ZERO;
}

static void set_scene(Scene *scene, MemorySpace space, u32 bytes, bool stores, Random *random)
{
    const u64 masks[] = {UINT64_MAX, UINT64_MAX, random_bits(random), low_bits(random_below(random, MAX_LANES))};
    const u64 exec = PICK(random, masks);
    u32 *words = (u32 *)&scene->state;

    scene->lanes = one_in(random, 2) ? MAX_LANES : MAX_LANES / 2;
    for (u32 i = 0; i < sizeof scene->state / sizeof *words; i++)
        words[i] = i < MAX_LANES ? 0 : i * 0x9e3779b1;
    scene->state.file[SLOT_EXEC] = (u32)exec;
    scene->state.file[SLOT_EXEC + 1] = (u32)(exec >> 32);
    scene->accesses[0] = (Access){{BASE, BASE + 1},
                                  {LOW},
                                  one_in(random, 2) ? 0 : (i64)random_below(random, 9) * 4 - 16,
                                  bytes,
                                  .space = (u8)space,
                                  .loads = !stores,
                                  .stores = stores};
    for (u32 word = 0; word < words_for(bytes * 8); word++)
        (stores ? scene->accesses->data : scene->accesses->result)[word] = DATA + word * MAX_LANES;
    place_lanes(scene, random);
}

/* Runs the first handler, and then run_access for any step that it leaves. */
static void play(const Scene *scene, Handler *first, u32 count, Journal *journal, State *state)
{
    const Program program = {.lanes = scene->lanes, .slot_count = SLOTS};
    const Executable executable = {.program = &program};
    const Region buffer = {(u8 *)state->buffer, REGION_BYTES};
    Wave *wave = wave_new(&executable);
    Memory memory = mapped_memory;
    BoundStep steps[MOST_LOADS + 1];

    *state = scene->state;
    memcpy(wave->file, state->file, sizeof state->file);
    wave->memory = &memory;
    wave->regions = &buffer;
    wave->region_count = 1;
    wave->lds = (Region){(u8 *)state->lds, REGION_BYTES};
    wave->scratch = (Region){(u8 *)state->scratch, SCRATCH_BYTES};
    wave->journal = journal;
    for (u32 i = 0; i < count; i++)
        steps[i] =
            (BoundStep){{.mask = SLOT_EXEC, .series_length = count, .access = &scene->accesses[i], .kind = STEP_MEMORY},
                        i ? run_access : first};
    for (const Step *step = &steps->step; step && step != &steps[count].step;)
        step = step_run(wave, step);
    memcpy(state->file, wave->file, sizeof state->file);
    state->faulty_lanes = wave->faulty_lanes;
    wave_free(wave);
}

/* After a fault, nothing is kept but where it was. */
static void expect_same(const State *fast, const State *general, u32 round)
{
    cr_assert_eq(fast->faulty_lanes, general->faulty_lanes, "round %u", round);
    cr_assert(general->faulty_lanes || !memcmp(fast, general, sizeof *fast), "round %u", round);
}

Test(mapped, fast_paths_agree_with_the_general_one)
{
    enum { ROUNDS = 4000 };
    static const MemorySpace spaces[] = {MEMORY_GLOBAL, MEMORY_FLAT, MEMORY_LDS, MEMORY_PRIVATE};
    static const u32 sizes[] = {1, 2, 4, 4, 8, 12, 16};
    Journal *journal = journal_new(test_arena());
    Random random = {1};
    Scene scene;
    State general, fast;
    u32 faults = 0, waited = 0;

    for (u32 round = 0; round < ROUNDS; round++) {
        set_scene(&scene, spaces[round % COUNT(spaces)], sizes[round % COUNT(sizes)], one_in(&random, 2), &random);
        play(&scene, run_access, 1, NULL, &general);
        faults += general.faulty_lanes != 0;
        for (u32 level = 0; row_handlers_at(level); level++) {
            Handler *handler = row_handlers_at(level)->mapped_access(scene.accesses);
            play(&scene, handler, 1, NULL, &fast);
            expect_same(&fast, &general, round);

            journal->in_place = 0;
            journal_begin(journal, 1);
            play(&scene, handler, 1, journal, &fast);
            cr_assert(!memcmp(fast.buffer, scene.state.buffer, sizeof fast.buffer), "a store did not wait");
            cr_assert(journal_commit(journal));
            waited += journal->count && !fast.faulty_lanes;
            if (!fast.faulty_lanes)
                expect_same(&fast, &general, round);

            journal->in_place = journal_bit(0);
            journal_begin(journal, 1);
            play(&scene, handler, 1, journal, &fast);
            if (!fast.faulty_lanes)
                expect_same(&fast, &general, round);
            journal_undo(journal);
            cr_assert(!memcmp(fast.buffer, scene.state.buffer, sizeof fast.buffer), "a store was not undone");
        }
    }
    cr_assert(faults > ROUNDS / 10 && faults < ROUNDS * 3 / 4, "%u faults", faults);
    cr_assert_gt(waited, ROUNDS / 20);
}

Test(mapped, so_does_a_series_of_loads)
{
    enum { ROUNDS = 500 };
    Random random = {1};
    Scene scene;
    State general, fast;

    for (u32 round = 0; round < ROUNDS; round++) {
        set_scene(&scene, MEMORY_LDS, sizeof(u32), false, &random);
        for (u32 i = 1; i < MOST_LOADS; i++) {
            scene.accesses[i] = scene.accesses[i - 1];
            scene.accesses[i].offset += random_below(&random, REGION_BYTES / 4);
            scene.accesses[i].result[0] += MAX_LANES;
        }
        play(&scene, run_access, MOST_LOADS, NULL, &general);
        for (u32 level = 0; row_handlers_at(level); level++) {
            play(&scene, row_handlers_at(level)->load_series, MOST_LOADS, NULL, &fast);
            expect_same(&fast, &general, round);
        }
    }
}
