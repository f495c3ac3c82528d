#include "sim/exec/grid.h"

#include "isa/mir/print.h"
#include "sim/exec/gang.h"
#include "sim/exec/mapped.h"
#include "sim/exec/worker.h"

#include <inttypes.h>

enum {
    GROUPS_AT_A_TIME = 16, /* or more, in a large launch */
    MOST_PORTIONS = 1024,
    MANY_GROUPS = 64,     /* so that large ones gain more by sharing a gang than a new journal costs */
    MANY_ITEMS = 1 << 15, /* so that compiling a step that each takes once costs less than it saves */
};

/* Of the lowest workgroup so far, so that the error is the same for any number of threads. */
typedef struct {
    Arena *arena;
    u64 group;
    GridResult result;
} Failure;

static void map_memory(Arena *arena, Dispatch *dispatch)
{
    const Function *function = dispatch->program->function;
    const Module *module = function->module;
    const Grid *grid = dispatch->grid;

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

static void report(Failure *failure, const Dispatch *dispatch, const Wave *wave, u64 first_group)
{
    const Source source = program_source(dispatch->program, wave->at);
    const u32 waves = dispatch->waves_per_group;
    const u32 lane = wave->faulty_lanes ? (u32)__builtin_ctzll(wave->faulty_lanes) : 0;
    Arena *arena = failure->arena;
    GridResult *result = &failure->result;

#pragma omp critical(grid_failure)
    if (first_group < failure->group) {
        const char *why =
            wave->why ? wave->why
                      : arena_printf(arena, "address %#" PRIx64 " is outside every buffer", wave->faulty_address);
        __atomic_store_n(&failure->group, first_group, __ATOMIC_RELAXED);
        result->is_unsupported = wave->status == WAVE_UNSUPPORTED;
        result->stop = (GridStop){wave->status, why, source, wave->index, lane};
        result->error = arena_printf(
            arena, "%s:%u: error: %s%s\n  %s\n  in workgroup %u, wave %u, lane %u", source.function->module->path,
            source.inst ? source.inst->line : source.function->line, result->is_unsupported ? "unsupported: " : "", why,
            source.inst ? inst_text(arena, source.function, source.inst) : "", wave->index / waves, wave->index % waves,
            lane);
    }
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

static u32 groups_at_once(const Dispatch *dispatch, u64 groups)
{
    const Program *program = dispatch->program;

    if (dispatch->grid->runner)
        return dispatch->grid->resident_groups;
    if (!dispatch->has_gangs || (has_large_groups(dispatch) && groups < MANY_GROUPS))
        return 1;
    return (u32)MIN(MAX(gang_room(program) / dispatch->waves_per_group, 1U), groups);
}

/* How many runs of `at_once` workgroups a thread takes at a time. */
static u64 portion(u64 groups, u32 at_once) { return MAX(MAX(GROUPS_AT_A_TIME, groups / MOST_PORTIONS) / at_once, 1); }

static Dispatch plan_dispatch(Arena *arena, const Program *program, const Grid *grid, u64 groups)
{
    Dispatch dispatch = {program, grid, .memory = mapped_memory};

    dispatch.waves_per_group = (block_items(&grid->geometry) + program->lanes - 1) / program->lanes;
    dispatch.has_gangs = grid->may_interleave && !grid->observers.count && !grid->runner &&
                         gangs_serve(program, groups * dispatch.waves_per_group);
    dispatch.groups_at_once = groups_at_once(&dispatch, groups);

    const bool compiles =
        dispatch.has_gangs && (program->has_loops || groups * block_items(&grid->geometry) >= MANY_ITEMS);
    dispatch.executable =
        bind_program(program, (BindOptions){launch_keeps, observers_topics(&grid->observers), true, grid->rows,
                                            .is_for_gangs = dispatch.has_gangs, .compiles = compiles});
    map_memory(arena, &dispatch);
    return dispatch;
}

GridResult grid_run(Arena *arena, const Program *program, const Grid *grid)
{
    const u32 *size = grid->geometry.grid;
    const u64 start = grid->runs_one_group ? grid->only_group : 0;
    const u64 end = grid->runs_one_group ? start + 1 : (u64)size[0] * size[1] * size[2];
    Dispatch dispatch = plan_dispatch(arena, program, grid, end - start);
    const u32 at_once = dispatch.groups_at_once;
    Failure failure = {arena, UINT64_MAX};
    u64 instructions = 0;

#pragma omp parallel num_threads(thread_count(program, grid, end)) reduction(+ : instructions)
    {
        Worker *worker = worker_new(&dispatch);
#pragma omp for schedule(dynamic, portion(end - start, at_once))
        for (u64 first = start; first < end; first += at_once) {
            const bool is_needed = first < __atomic_load_n(&failure.group, __ATOMIC_RELAXED);
            const Wave *failed = is_needed ? worker_run(worker, first, (u32)MIN(at_once, end - first)) : NULL;
            if (failed)
                report(&failure, &dispatch, failed, first);
        }
        instructions += worker_instructions(worker);
        worker_free(worker);
    }
    executable_free(dispatch.executable);
    failure.result.instructions = instructions;
    return failure.result;
}
