#include "sim/exec/grid.h"

#include "isa/mir/print.h"
#include "sim/exec/gang.h"
#include "sim/exec/image.h"
#include "sim/exec/journal.h"
#include "sim/exec/mapped.h"

#include <inttypes.h>

enum { CALL_STACK_BYTES = 16 << 10, GROUPS_AT_A_TIME = 16, LARGEST_LDS = 160 << 10, LARGEST_SCRATCH = 1 << 20 };

typedef struct {
    const Program *program;
    const Grid *grid;
    Executable *executable;
    Memory memory;
    Region *regions;
    u32 region_count, waves_per_group, groups_at_once, gang_size;
    KernargLayout layout;
    WaveImage *images; /* for each wave of a workgroup */
    Bindings group_ids;
    u64 failed_group; /* the lowest so far, so that the error is the same for any number of threads */
    GridResult result;
    Arena *arena;
} Dispatch;

static Region new_region(Arena *arena, u64 size)
{
    return (Region){arena_alloc_aligned(arena, size + REGION_PADDING, 64), size};
}

static void map_memory(Dispatch *dispatch)
{
    const Function *function = dispatch->program->function;
    const Module *module = function->module;
    const Grid *grid = dispatch->grid;
    Arena *arena = dispatch->arena;

    dispatch->layout = kernarg_layout(function, grid->argument_bytes);
    dispatch->region_count = REGION_SYMBOLS - REGION_FIRST + module->ir.symbols.count;
    Region *regions = dispatch->regions = NEW(arena, Region, dispatch->region_count),
           *table = &regions[REGION_GOT - REGION_FIRST];
    regions[0] = new_region(arena, dispatch->layout.size);
    regions[REGION_DISPATCH - REGION_FIRST] = new_region(arena, DISPATCH_BYTES);
    regions[REGION_QUEUE - REGION_FIRST] = new_region(arena, QUEUE_BYTES);
    *table = new_region(arena, module->ir.symbols.count * sizeof(u64));
    if (grid->argument_bytes)
        memcpy(regions[0].bytes + dispatch->layout.explicit_start, grid->arguments, grid->argument_bytes);
    describe_dispatch(function, &grid->geometry, dispatch->layout, regions);
    describe_lds(dispatch->program, grid->dynamic_lds, dispatch->layout, regions);
    for (u32 i = 0; i < grid->buffers.count; i++)
        regions[REGION_BUFFERS - REGION_FIRST + i] = grid->buffers.at[i];
    EACH(each, module->ir.symbols) {
        const IrSymbol *symbol = *each;
        const u64 address = symbol_address(symbol->index);
        u8 *contents = symbol_contents(arena, module, module, symbol);
        memcpy(table->bytes + symbol->index * sizeof address, &address, sizeof address);
        if (symbol->space != SPACE_LDS)
            regions[REGION_SYMBOLS - REGION_FIRST + symbol->index] =
                contents ? (Region){contents, symbol->size} : new_region(arena, symbol->size);
    }
}

static u64 scratch_bytes(const Program *program)
{
    const Allotment *allotment = program->function->emission ? program->function->emission->allotment : NULL;

    if (allotment)
        return (u64)allotment->scratch_bytes + (allotment->has_dynamic_stack ? CALL_STACK_BYTES : 0);
    return program->frame_size + (program->has_calls ? CALL_STACK_BYTES : 0);
}

static Wave **new_waves(Arena *arena, Dispatch *dispatch)
{
    const Program *program = dispatch->program;
    const u32 count = dispatch->waves_per_group * dispatch->groups_at_once;
    const u32 scratch = (u32)MIN(scratch_bytes(program), LARGEST_SCRATCH);
    Wave **waves = NEW(arena, Wave *, count);

    for (u32 i = 0; i < count; i++) {
        Wave *wave = waves[i] = wave_new_partner(dispatch->executable, i + 1);
        wave->memory = &dispatch->memory;
        wave->regions = dispatch->regions;
        wave->region_count = dispatch->region_count;
        wave->lds = i % dispatch->waves_per_group
                        ? waves[i - 1]->lds
                        : new_region(arena, MIN((u64)program->lds_size + dispatch->grid->dynamic_lds, LARGEST_LDS));
        wave->scratch =
            (Region){new_region(arena, (u64)round_up(scratch, sizeof(u32)) * program->lanes).bytes, scratch};
        wave->step_limit = dispatch->grid->step_limit;
        wave->observers = &dispatch->grid->observers;
        wave->moves_in_bulk = !wave->observers->count;
    }
    return waves;
}

static void start_group(const Dispatch *dispatch, Wave *const *waves, u64 group, Journal *journal)
{
    const Grid *grid = dispatch->grid;
    const u32 *size = grid->geometry.grid, count = dispatch->waves_per_group;
    const WaveStart start = {
        {(u32)(group % size[0]), (u32)(group / size[0] % size[1]), (u32)(group / size[0] / size[1])}};

    for (u32 i = 0; i < count; i++) {
        Wave *wave = waves[i];
        wave->index = (u32)(group * count + i);
        wave->journal = journal;
        if (!i)
            wave->host = group ? (Host){0} : grid->host;
        image_restore(&dispatch->images[i], wave);
    }
    EACH(binding, dispatch->group_ids) {
        const u32 id = scalar_argument(dispatch->program->function->target, binding, &start);
        for (u32 i = 0; i < count; i++)
            wave_fill(waves[i], binding->place, id);
    }
    for (u32 i = 0; i < count; i++)
        wave_restart(waves[i]);
}

static void report(Dispatch *dispatch, const Wave *wave, u64 first_group)
{
    const Source source = program_source(dispatch->program, wave->at);
    const u32 waves = dispatch->waves_per_group;
    const u32 lane = wave->faulty_lanes ? (u32)__builtin_ctzll(wave->faulty_lanes) : 0;
    Arena *arena = dispatch->arena;

#pragma omp critical(grid_failure)
    if (first_group < dispatch->failed_group) {
        const char *why =
            wave->why ? wave->why
                      : arena_printf(arena, "address %#" PRIx64 " is outside every buffer", wave->faulty_address);
        __atomic_store_n(&dispatch->failed_group, first_group, __ATOMIC_RELAXED);
        dispatch->result.is_unsupported = wave->status == WAVE_UNSUPPORTED;
        dispatch->result.stop = (GridStop){wave->status, why, source, wave->index, lane};
        dispatch->result.error =
            arena_printf(arena, "%s:%u: error: %s%s\n  %s\n  in workgroup %u, wave %u, lane %u",
                         source.function->module->path, source.inst ? source.inst->line : source.function->line,
                         dispatch->result.is_unsupported ? "unsupported: " : "", why,
                         source.inst ? inst_text(arena, source.function, source.inst) : "", wave->index / waves,
                         wave->index % waves, lane);
    }
}

/* One thread's. */
typedef struct {
    Dispatch *dispatch;
    Wave **waves;
    Journal *journal; /* NULL where workgroups go one at a time */
    u64 instructions;
} Worker;

static const Wave *run_at_once(Worker *worker, u64 first, u32 count, Journal *journal)
{
    const Dispatch *dispatch = worker->dispatch;
    const Grid *grid = dispatch->grid;
    const u32 per_group = dispatch->waves_per_group;

    for (u32 i = 0; i < count; i++)
        start_group(dispatch, worker->waves + (size_t)i * per_group, first + i, journal);
    const Wave *failed = grid->runner ? grid->runner(grid->runner_context, worker->waves, per_group, count)
                                      : gangs_run(worker->waves, count * per_group, dispatch->gang_size);
    if (!failed || !journal)
        for (u32 i = 0; i < count * per_group; i++)
            worker->instructions += worker->waves[i]->steps;
    return failed;
}

/* False if they have changed nothing, and must be run one by one. */
static bool run_with_journal(Worker *worker, u64 first, u32 count)
{
    const u32 per_group = worker->dispatch->waves_per_group;
    Journal *journal = worker->journal;

    journal->loaded = journal->stored = journal->count = 0;
    if (run_at_once(worker, first, count, journal)) {
        worker->journal = NULL;
        return false;
    }
    for (u64 group = first; group < first + count; group++)
        journal_commit(journal, (u32)(group * per_group), (u32)((group + 1) * per_group));
    return true;
}

static void run_groups(Worker *worker, u64 first, u32 count)
{
    const u32 at_once = worker->dispatch->grid->runner ? count : 1;

    /* The host sees the first wave, which must therefore run only once. */
    if (worker->journal && first && run_with_journal(worker, first, count))
        return;
    for (u64 group = first; group < first + count; group += at_once) {
        const Wave *failed = run_at_once(worker, group, at_once, NULL);
        if (failed) {
            report(worker->dispatch, failed, group);
            return;
        }
    }
}

/* Without the ids that are always zero and share their register with another. */
static Bindings needed_bindings(Arena *arena, const Program *program, const Geometry *geometry)
{
    const Bindings all = bind_arguments(arena, program, NULL, ~0U);
    Bindings needed = {0};

    EACH(binding, all) {
        const u32 axis = binding->argument - (u32)ARG_ITEM_X;
        if (binding->place.slot && !(binding->shares_word && axis < 3 && geometry->block[axis] == 1))
            PUSH(arena, needed, *binding);
    }
    return needed;
}

static bool is_set_by_hand(const Dispatch *dispatch, Place place)
{
    EACH(setting, dispatch->grid->settings)
        if (dispatch->program->units[setting->unit].slot == place.slot)
            return true;
    return false;
}

static void make_images(Dispatch *dispatch)
{
    const Program *program = dispatch->program;
    const Grid *grid = dispatch->grid;
    Arena *arena = dispatch->arena;
    const Bindings bindings = needed_bindings(arena, program, &grid->geometry);
    Wave *wave = wave_new(dispatch->executable);
    u32 ids[3][MAX_LANES];

    dispatch->images = NEW(arena, WaveImage, dispatch->waves_per_group);
    for (u32 i = 0; i < dispatch->waves_per_group; i++) {
        const WaveStart start = {.items = {ids[0], ids[1], ids[2]},
                                 .exec = wave_item_ids(&grid->geometry, i, program->lanes, ids),
                                 .layout = dispatch->layout,
                                 .kernargs = dispatch->regions[0].bytes,
                                 .wave_id = i};
        start_wave(wave, &bindings, &start);
        dispatch->images[i] = image_of_start(arena, wave, &bindings);
        EACH(setting, grid->settings) {
            const Place place = program->units[setting->unit];
            if (place.slot)
                memcpy(wave->file + place.slot, setting->values, (place.is_row ? wave->lanes : 1) * sizeof(u32));
            image_add(arena, &dispatch->images[i], wave, place);
        }
    }
    EACH(binding, bindings)
        if (binding->argument - (u32)ARG_GROUP_X < 3 && !is_set_by_hand(dispatch, binding->place))
            PUSH(arena, dispatch->group_ids, *binding);
    wave_free(wave);
}

static int thread_count(const Program *program, const Grid *grid, u64 groups)
{
    /* Atomics on global memory apply in the order of workgroups, which only one thread can give. */
    const bool is_serial = program->has_global_atomics || grid->runner || grid->observers.count;
    return is_serial ? 1 : (int)MIN(grid->threads, groups / GROUPS_AT_A_TIME + 1);
}

/* A launch has no inputs to choose, and nothing to hold against the code. It needs real values. */
static bool launch_keeps(const void *context, const Program *program, const Step *step)
{
    (void)context;
    (void)program;
    return step->kind == STEP_STAND_IN;
}

GridResult grid_run(Arena *arena, const Program *program, const Grid *grid)
{
    const Geometry *geometry = &grid->geometry;
    const u64 start = grid->runs_one_group ? grid->only_group : 0;
    const u64 groups =
        grid->runs_one_group ? start + 1 : (u64)geometry->grid[0] * geometry->grid[1] * geometry->grid[2];
    const u32 waves_per_group = (block_items(geometry) + program->lanes - 1) / program->lanes;
    const u32 gang = grid->may_interleave && !grid->observers.count ? gang_size(program) : 1;
    const u32 groups_in_gang = (u32)MIN(MAX(gang / waves_per_group, 1), groups - start);
    const u32 at_once = grid->runner ? grid->resident_groups : groups_in_gang;
    Dispatch dispatch = {
        program,
        grid,
        bind_program(program, (BindOptions){launch_keeps, observers_topics(&grid->observers), true, grid->rows}),
        mapped_memory,
        .waves_per_group = waves_per_group,
        .groups_at_once = at_once,
        .gang_size = gang,
        .failed_group = UINT64_MAX,
        .arena = arena};
    u64 instructions = 0;

    map_memory(&dispatch);
    make_images(&dispatch);

#pragma omp parallel num_threads(thread_count(program, grid, groups)) reduction(+ : instructions)
    {
        Arena own = {0};
        Worker worker = {&dispatch, new_waves(&own, &dispatch)};
        if (at_once > 1 && !grid->runner)
            worker.journal = arena_reserve(&own, sizeof(Journal));
#pragma omp for schedule(dynamic, MAX(GROUPS_AT_A_TIME / at_once, 1))
        for (u64 first = start; first < groups; first += at_once)
            if (first < __atomic_load_n(&dispatch.failed_group, __ATOMIC_RELAXED))
                run_groups(&worker, first, (u32)MIN(at_once, groups - first));
        instructions += worker.instructions;
        for (u32 i = 0; i < waves_per_group * at_once; i++)
            wave_free(worker.waves[i]);
        arena_free(&own);
    }
    executable_free(dispatch.executable);
    dispatch.result.instructions = instructions;
    return dispatch.result;
}
