#include "sim/verify/real_launch.h"

#include "isa/mir/print.h"
#include "isa/mir/query.h"
#include "sim/exec/coverage.h"
#include "sim/lower/program.h"
#include "sim/verify/pairing.h"
#include "sim/verify/synchronisation.h"

#include <inttypes.h>

enum { BEFORE, AFTER, SIDES, BUFFER_ALIGN = 64 };

typedef struct {
    Arena *text;
    Arena scratch;
    const RealLaunch *launch;
    LaunchSide *sides[SIDES];
    Program *programs[SIDES];
    Grid left[SIDES]; /* with the buffers as each side left them */
} Contest;

Grid grid_on_copies(Arena *arena, const Grid *grid)
{
    Grid copy = *grid;

    memset(&copy.buffers, 0, sizeof copy.buffers);
    EACH(buffer, grid->buffers) {
        u8 *bytes = arena_alloc_aligned(arena, buffer->size + REGION_PADDING, BUFFER_ALIGN);
        PUSH(arena, copy.buffers, {memcpy(bytes, buffer->bytes, buffer->size), buffer->size});
    }
    return copy;
}

/* Looks for the last store to a range of addresses. */
typedef struct {
    u64 start, end;
    bool is_found;
    Source source;
    u32 wave, lane;
} LastStore;

static void note_store(void *context, const Wave *wave, const WaveAccess *made)
{
    LastStore *last = context;

    if (!made->access->stores)
        return;
    EACH_BIT(lane, made->lanes) {
        u64 address = made->addresses[lane];
        const bool is_global = resolve_space(made->access->space, &address) == MEMORY_GLOBAL;
        if (is_global && address < last->end && address + made->access->bytes > last->start)
            *last = (LastStore){last->start, last->end, true, program_source(wave->program, made->step),
                                wave->index, (u32)lane};
    }
}

/* Runs the side again, since watching its accesses would slow every match. */
static LastStore find_last_store(const Contest *c, u32 side, u64 start, u64 end)
{
    Arena arena = {0};
    LastStore last = {start, end};
    Grid grid = grid_on_copies(&arena, &c->sides[side]->grid);

    observers_add(&grid.observers, (Observer){&last, .access = note_store});
    grid_run(&arena, c->programs[side], &grid);
    arena_free(&arena);
    return last;
}

static Witness witness_of(Arena *arena, const char *value, Source source)
{
    if (!source.inst)
        return (Witness){value};
    return (Witness){value, inst_text(arena, source.function, source.inst), source.inst->line, source.inst};
}

static void add_position(const Contest *c, Counterexample *example, u32 wave, u32 lane)
{
    const u32 lanes = c->programs[AFTER]->lanes;
    const u32 waves = (block_items(&c->left[AFTER].geometry) + lanes - 1) / lanes;

    example->lane = (i32)lane;
    PUSH(c->text, example->inputs, {"workgroup", arena_printf(c->text, "%u", wave / waves)});
    PUSH(c->text, example->inputs, {"wave", arena_printf(c->text, "%u", wave % waves)});
}

static Judgement mismatch(const Counterexample *example, const char *reason)
{
    return (Judgement){VERDICT_MISMATCH, reason, .trials = 1, .line = example->after.line, .counterexample = example};
}

static const char *place_text(const Contest *c, u32 buffer, BufferDifference found)
{
    const Tolerance tolerance = c->launch->tolerance;
    const u64 index = found.first_byte / element_bytes(tolerance);

    return arena_printf(c->text, "%s %" PRIu64 " (byte %" PRIu64 ") of %s",
                        tolerance.type ? arena_printf(c->text, "%s element", tolerance.type->name) : "word", index,
                        index * element_bytes(tolerance), c->launch->buffer_names.at[buffer]);
}

static Judgement explain_difference(const Contest *c, u32 buffer, BufferDifference found, u32 other_buffers)
{
    const Tolerance tolerance = c->launch->tolerance;
    const u64 index = found.first_byte / element_bytes(tolerance), address = buffer_address(buffer) + found.first_byte;
    const char *place = place_text(c, buffer, found);
    const char *count =
        arena_printf(c->text, "%" PRIu64 " of its %" PRIu64 " differ%s%s", found.differing, found.elements,
                     found.differing == 1 ? "s" : "", tolerance.type ? " beyond the tolerance" : "");
    Counterexample *example = NEW(c->text, Counterexample, 1);
    Witness *const witnesses[SIDES] = {&example->before, &example->after};
    LastStore stores[SIDES];

    *example = (Counterexample){"memory", arena_printf(c->text, "%s; %s", place, count), .lane = -1};
    for (u32 side = 0; side < SIDES; side++) {
        const char *value = element_text(c->text, c->left[side].buffers.at[buffer], index, tolerance);
        stores[side] = find_last_store(c, side, address, address + 1);
        *witnesses[side] = witness_of(c->text, value, stores[side].source);
    }
    const LastStore *store = &stores[stores[AFTER].is_found ? AFTER : BEFORE];
    if (store->is_found)
        add_position(c, example, store->wave, store->lane);

    const char *reason =
        arena_printf(c->text, "%s is %s, and was %s; %s", place, example->after.value, example->before.value, count);
    if (other_buffers)
        reason = arena_printf(c->text, "%s, and %u more buffer%s", reason, other_buffers,
                              other_buffers == 1 ? " differs" : "s differ");
    return mismatch(example, reason);
}

static bool stores_to_a_buffer(const Contest *c)
{
    const Grid *given = &c->sides[BEFORE]->grid;

    for (u32 i = 0; i < given->buffers.count; i++)
        if (memcmp(given->buffers.at[i].bytes, c->left[BEFORE].buffers.at[i].bytes, given->buffers.at[i].size) != 0)
            return true;
    /* It may have stored what was there. */
    for (u32 side = 0; side < SIDES; side++)
        if (find_last_store(c, side, buffer_address(0), buffer_address(given->buffers.count)).is_found)
            return true;
    return false;
}

static Judgement judge_buffers(const Contest *c)
{
    BufferDifference first = {0};
    u32 first_buffer = 0, differing = 0;
    bool needs_tolerance = false;

    for (u32 i = 0; i < c->left[BEFORE].buffers.count; i++) {
        const BufferDifference found =
            compare_buffers(c->left[BEFORE].buffers.at[i], c->left[AFTER].buffers.at[i], c->launch->tolerance);
        if (found.differing && !differing) {
            first = found;
            first_buffer = i;
        }
        differing += found.differing != 0;
        needs_tolerance |= found.tolerated != 0;
    }
    if (differing)
        return explain_difference(c, first_buffer, first, differing - 1);
    if (!stores_to_a_buffer(c))
        return (Judgement){VERDICT_INCONCLUSIVE, "on this launch, neither side stores to a buffer"};

    Judgement match = {VERDICT_MATCH, .trials = 1};
    if (needs_tolerance)
        PUSH(c->text, match.excuses, {"tolerance", false, 1});
    return match;
}

static const char *kind_of_stop(WaveStatus status)
{
    if (status == WAVE_OUT_OF_STEPS)
        return "termination";
    return status == WAVE_TRAPPED ? "trap" : "access";
}

static Judgement judge_stop(const Contest *c, u32 side, const GridStop *stop)
{
    const Inst *inst = stop->source.inst;

    if (stop->status == WAVE_UNSUPPORTED)
        return judge_obstacle(c->text, (Obstacle){stop->why, inst}, side == BEFORE);

    const char *reason = arena_printf(c->text, "the %s stops at line %u: %s", side == BEFORE ? "original" : "new code",
                                      inst ? inst->line : stop->source.function->line, stop->why);
    if (side == BEFORE)
        return (Judgement){VERDICT_INCONCLUSIVE, reason};

    Counterexample *example = NEW(c->text, Counterexample, 1);
    *example = (Counterexample){
        kind_of_stop(stop->status), "the end of the launch", .before = {"reached"},
        .after = witness_of(c->text, arena_printf(c->text, "not reached: %s", stop->why), stop->source)};
    add_position(c, example, stop->wave, stop->lane);
    return mismatch(example, reason);
}

static Judgement judge_synchronisation(Contest *c)
{
    SyncCheck *check = sync_check_new(c->programs[BEFORE], c->programs[AFTER], c->launch->owed);
    Grid grids[SIDES];

    if (!check)
        return (Judgement){VERDICT_MATCH};
    for (u32 side = 0; side < SIDES; side++) {
        grids[side] = grid_on_copies(&c->scratch, &c->sides[side]->grid);
        /* A workgroup may wait for one that is left out. */
        grids[side].step_limit = MIN(grids[side].step_limit, c->sides[side]->instructions);
    }
    const Judgement judgement = sync_check_launch(check, grids, c->text);
    sync_check_free(check);
    return judgement;
}

static Judgement run_sides(Contest *c, Coverage *coverage)
{
    for (u32 side = 0; side < SIDES; side++) {
        Grid *grid = &c->left[side];
        *grid = grid_on_copies(&c->scratch, &c->sides[side]->grid);
        /* Workgroups that race then do so in the same order each time. */
        grid->threads = 1;
        if (side == AFTER)
            observers_add(&grid->observers, coverage_observer(coverage));
        const GridResult result = grid_run(&c->scratch, c->programs[side], grid);
        if (result.error)
            return judge_stop(c, side, &result.stop);
        c->sides[side]->instructions = result.instructions;
    }
    const Judgement of_buffers = judge_buffers(c);
    if (of_buffers.verdict == VERDICT_MISMATCH)
        return of_buffers;
    const Judgement of_edges = judge_synchronisation(c);
    return of_edges.verdict == VERDICT_MATCH ? of_buffers : of_edges;
}

/* Code may count on the sizes that it declares, so that a difference on any other would be no fault. */
static bool allows_block(const LaunchSide *side)
{
    const IrSymbol *ir = side->function->ir;
    const Geometry *geometry = &side->grid.geometry;
    u32 least, most;

    if (ir && ir->required_block[0])
        return !memcmp(ir->required_block, geometry->block, sizeof geometry->block);
    function_block_sizes(side->function, &least, &most);
    return block_items(geometry) >= least && block_items(geometry) <= most;
}

/* A match here means that there is no verdict without running. */
static Judgement judge_without_running(const Contest *c)
{
    const Function *original = c->sides[BEFORE]->function, *changed = c->sides[AFTER]->function;

    if (original->failed_isel || changed->failed_isel)
        return (Judgement){VERDICT_INCONCLUSIVE, "instruction selection failed"};

    const Judgement legality = judge_legality(c->text, original, changed);
    if (legality.verdict != VERDICT_MATCH)
        return legality;
    for (u32 side = 0; side < SIDES; side++) {
        const u32 *block = c->sides[side]->grid.geometry.block;
        if (!allows_block(c->sides[side]))
            return (Judgement){VERDICT_INCONCLUSIVE,
                               arena_printf(c->text, "the %s declares workgroup sizes that rule out %u,%u,%u",
                                            side == BEFORE ? "original" : "new code", block[0], block[1], block[2])};
    }
    const Obstacle obstacle = find_obstacle(c->programs[BEFORE], changed);
    return obstacle.what ? judge_obstacle(c->text, obstacle, true) : (Judgement){VERDICT_MATCH};
}

Judgement judge_real_launch(Arena *arena, RealLaunch *launch)
{
    Contest c = {arena,
                 .launch = launch,
                 {&launch->before, &launch->after},
                 {lower_alone(launch->before.function), lower_alone(launch->after.function)}};
    Judgement judgement = judge_without_running(&c);

    if (judgement.verdict == VERDICT_MATCH) {
        Coverage coverage = coverage_new(&c.scratch, c.programs[AFTER]);
        judgement = run_sides(&c, &coverage);
        judgement.executed = coverage_count(&coverage);
        judgement.instructions = c.programs[AFTER]->own_sources - 1;
    }
    program_free(c.programs[BEFORE]);
    program_free(c.programs[AFTER]);
    arena_free(&c.scratch);
    return judgement;
}
