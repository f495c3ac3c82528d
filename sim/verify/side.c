#include "sim/verify/side.h"

#include "isa/mir/query.h"
#include "sim/verify/callees.h"
#include "sim/verify/endless.h"
#include "sim/verify/preserved.h"

#include <stdlib.h>

enum { LONGEST_BLOCK_MOVE = 1 << 16 };

static void map_symbols(Side *side)
{
    const Setup *setup = side->setup;
    const Module *module = side->program->function->module, *first = setup->original->module;
    Indexes wanted = {0};
    VEC(Region) regions = {0};

    while (regions.count < REGION_BUFFERS - REGION_FIRST)
        PUSH(&side->arena, regions,
             regions.count < COUNT(setup->dispatch) ? setup->dispatch[regions.count] : (Region){0});
    /* A test that declares no arguments may load them all the same, and should not get the hidden ones. */
    if (!setup->explicit_bytes && !setup->reference->launch_values[ARG_IMPLICIT_PTR].is_used)
        regions.at[0].size = 0;
    EACH(number, side->program->symbols)
        PUSH(&side->arena, wanted, *number);
    while (wanted.count) {
        const u32 number = wanted.at[--wanted.count], index = REGION_SYMBOLS - REGION_FIRST + number;
        const IrSymbol *symbol = symbol_by_number(module, first, number);
        if (!symbol || !symbol->is_constant || (index < regions.count && regions.at[index].bytes))
            continue;
        while (regions.count <= index)
            PUSH(&side->arena, regions, {0});
        u8 *contents = symbol_contents(&side->arena, module, first, symbol);
        regions.at[index] = (Region){contents, contents ? symbol->size : 0};
        if (contents)
            for (u32 i = 0; i < symbol->relocations.count; i++)
                PUSH(&side->arena, wanted, symbol_number(module, first, symbol->relocations.at[i].symbol));
    }
    side->memory.regions = regions.at;
    side->memory.region_count = regions.count;
}

static int compare_extents(const void *a, const void *b)
{
    const u32 first = ((const Extent *)a)->start, second = ((const Extent *)b)->start;
    return (first > second) - (first < second);
}

static void list_objects(Side *side)
{
    const Program *program = side->program;
    SparseMemory *memory = &side->memory;
    u32 apart = 0;

    EACH(object, program->objects) {
        if (object->extent.end <= object->extent.start || (i32)object->extent.start < 0)
            continue;
        PUSH(&side->arena, memory->objects, object->extent);
        if (object->declared->is_fixed)
            memory->fixed_end = MAX(memory->fixed_end, object->extent.end);
    }
    if (program->has_calls)
        PUSH(&side->arena, memory->objects, {program->frame_size, side->setup->frame_size});
    if (memory->objects.count)
        qsort(memory->objects.at, memory->objects.count, sizeof(Extent), compare_extents);
    EACH(extent, memory->objects) {
        Extent *last = apart ? &memory->objects.at[apart - 1] : NULL;
        if (last && extent->start <= last->end)
            last->end = MAX(last->end, extent->end);
        else
            memory->objects.at[apart++] = *extent;
    }
    memory->objects.count = apart;
}

/* A function that realigns its frame is allotted that much more than it states. */
static u32 declared_stack(const Side *side)
{
    const Program *program = side->program;
    const u32 slack = program->own_align > STACK_ALIGN && !program->function->is_entry ? program->own_align : 0;

    if (program->grows_stack || program->has_inside_calls || !function_frame_is_lowered(program->function) ||
        function_hides_frame(program->function))
        return side->setup->frame_size;
    return MAX(program->function->stack_size, side->memory.fixed_end) + slack;
}

/* The original has dynamic LDS beyond its own, for all that is known, and what it does there excuses the new code. */
static u64 allotted_lds(const Side *side)
{
    const Function *changed = side->setup->changed;

    if (!changed || !changed->emission || !changed->emission->allotment)
        return UINT64_MAX;
    return round_up(side->program->lds_size, side->is_original ? 1 : changed->target.processor->lds_granule);
}

static void set_up_memory(Side *side)
{
    const Setup *setup = side->setup;
    const Program *program = side->program;
    const bool is_lowered = function_frame_is_lowered(program->function);
    SparseMemory *memory = &side->memory;

    sparse_init(memory);
    memory->checks_accesses = side->is_original;
    memory->keeps_to_objects = side->is_original && !is_lowered;
    memory->follows_stack = setup->frame_size && (is_lowered || program->has_outside_calls);
    memory->foreign_lds = setup->foreign_lds;
    memory->allotted_lds = allotted_lds(side);
    memory->callees_reach_segments = !setup->has_noalias_segments;
    list_objects(side);
    map_symbols(side);
    side->declared_stack = declared_stack(side);
}

static void set_up_log(Side *side)
{
    const Setup *setup = side->setup;

    side->log = (AccessLog){.keeps_pages = side->is_original,
                            .keeps_order = setup->reference->has_ordered_accesses,
                            .trusts_dereferenceable = setup->reference->has_dereferenceable_loads,
                            .excuses_prologue = !function_frame_is_lowered(setup->original)};
    observers_add(&side->observers, access_log_observer(&side->log));
}

Side *side_new(const Setup *setup, RunKind kind, const Observers *observers, const struct RowHandlers *rows,
               const Changes *changes)
{
    const bool is_original = runs_original(kind);
    const Program *program = is_original ? setup->reference : setup->program;
    Arena arena = {0};
    Side *side = NEW(&arena, Side, 1);

    side->arena = arena;
    side->setup = setup;
    side->program = program;
    side->is_original = is_original;
    side->bindings =
        bind_arguments(&side->arena, program, is_original ? setup->changed : setup->original, setup->bound_arguments);
    set_up_memory(side);
    if (observers)
        side->observers = *observers;
    side->given_observers = side->observers.count;
    if (setup->changed)
        set_up_log(side);
    side->executable = bind_program(
        program, (BindOptions){run_filter(kind), observers_topics(&side->observers), .rows = rows, .context = changes});
    if (!is_original)
        list_preserved(side);
    if (program->has_outside_calls)
        side->callees = callees_new(side);
    return side;
}

void side_free(Side *side)
{
    if (!side)
        return;
    for (u32 i = 0; i < MOST_WAVES; i++)
        wave_free(side->waves[i]);
    sparse_free(&side->memory);
    access_log_free(&side->log);
    executable_free(side->executable);
    Arena arena = side->arena;
    arena_free(&arena);
}

/* A run that shows much will likely go on to the limit. Room for that at once spares the copies, and costs nothing
 * until it is used. */
void side_grow_pool(Side *side, Indexes *pool)
{
    enum { FIRST_ROOM = 8 * MAX_LANES, MUCH = MOST_OBSERVED_VALUES / 64 };
    const bool shows_much = pool->capacity == MUCH;

    RESERVE(&side->arena, *pool, shows_much ? MOST_OBSERVED_VALUES + MUCH : MAX(pool->capacity + 1, FIRST_ROOM));
}

void side_record_row(Side *side, const Wave *wave, Place place)
{
    u32 *values = side_add_row(side, &side->shown[wave->index].values);

    if (place.is_row)
        memcpy(values, wave->file + place.slot, wave->lanes * sizeof *values);
    else
        for (u32 lane = 0, value = wave->file[place.slot]; lane < MAX_LANES; lane++)
            values[lane] = value;
    if (side->follower.row)
        side->follower.row(side->follower.context, wave, place);
}

static void record(void *context, Wave *wave, const Step *step)
{
    Side *side = context;
    Shown *shown = &side->shown[wave->index];
    const Event *event = step->event;
    Record made = {step, wave_exec(wave), shown->values.count, event->words.count};

    if (!made.lanes && event->kind != EVENT_EXIT)
        return;
    if (event->kind == EVENT_OBJECT_DIES) {
        if (side->callees && side->is_original)
            end_object(side->callees, wave, step);
        return;
    }
    if (made.first + shown->skipped_values > MOST_OBSERVED_VALUES ||
        shown->records[event->kind].count + shown->skipped_records[event->kind] > MOST_OBSERVED_WORDS) {
        wave_stop(wave, step, WAVE_OUT_OF_STEPS, "the limit on observed values is reached", made.lanes);
        return;
    }
    EACH(word, event->words)
        side_record_row(side, wave, word->place);
    if (event->call && !run_callee(side->callees, wave, &made))
        return;
    PUSH(&side->arena, shown->records[event->kind], made);
    if (side->follower.event)
        side->follower.event(side->follower.context, wave, step);
}

static const u32 *give_input(void *context, const Wave *wave, const Step *step)
{
    return setup_step_values(((const Side *)context)->setup, wave, step);
}

static const Step *forward_step(void *context, Wave *wave, const Step *step)
{
    const Side *side = context;
    return side->follower.step(side->follower.context, wave, step);
}

static bool extend(void *context, Wave *wave, const Step *step, const Step *target)
{
    return vigil_extend(((const Side *)context)->vigil, wave, step, target);
}

static void start_one(Side *side, u32 index)
{
    const Setup *setup = side->setup;
    const Trial *trial = setup->trial;
    const Program *program = side->program;
    Wave *wave = side->waves[index] = side->waves[index] ? side->waves[index] : wave_new(side->executable);
    const WaveStart start = {{trial->group[0], trial->group[1], trial->group[2]},
                             {setup->item_ids[index][0], setup->item_ids[index][1], setup->item_ids[index][2]},
                             setup->lanes[index],
                             setup->layout,
                             setup->dispatch[0].bytes,
                             setup_frame_base(setup),
                             trial->wave + index};

    wave->index = index;
    wave->memory = side->memory_override ? side->memory_override : &side->memory.memory;
    /* A trial's pointers are any 64 bits, so memory looks only at those that an address has. */
    wave->address_mask = low_bits(ADDRESS_BITS);
    wave->longest_move = LONGEST_BLOCK_MOVE;
    wave->moves_in_bulk = side->moves_in_bulk;
    wave->faults = &side->faults;
    wave->host =
        (Host){side, record, give_input, side->follower.step ? forward_step : NULL, side->vigil ? extend : NULL};
    wave->observers = &side->observers;
    wave->step_limit = side->step_limit;
    wave->file[SLOT_UNDEF] = trial->undef;
    EACH(place, program->undefined_places)
        wave_fill(wave, *place, trial->undef);
    EACH(input, program->inputs)
        setup_set_input(setup, wave, input);
    start_wave(wave, &side->bindings, &start);
    side->shown[index].values.count = side->shown[index].skipped_values = 0;
    for (u32 kind = 0; kind < EVENT_KINDS; kind++)
        side->shown[index].records[kind].count = side->shown[index].skipped_records[kind] = 0;
}

void side_start(Side *side)
{
    const Setup *setup = side->setup;
    SparseMemory *memory = &side->memory;

    sparse_reset(memory);
    memory->memory.load = side->is_original && setup->disturbance.flipped_bits ? load_disturbed : sparse_load;
    memory->generator = &setup->trial->generator;
    memory->callees_rewrite = setup->trial->callees == CALLEES_REWRITE;
    memory->frame = (Extent){setup_frame_base(setup), setup_frame_base(setup) + setup->frame_size};
    memory->realignment = setup_realignment(setup, side->program);
    /* One that calls puts arguments there, and is held to its size by its stack pointer. */
    if (!side->program->has_calls)
        memory->undeclared = (Extent){memory->frame.start + side->declared_stack, memory->frame.end};
    access_log_reset(&side->log, setup->followed_lane);
    side->faults.kinds = 0;
    if (side->callees)
        callees_reset(side->callees);
    for (u32 i = 0; i < setup->wave_count; i++)
        start_one(side, i);
    note_entry_values(side);
    if (side->vigil)
        vigil_start(side->vigil);
}

void side_finish(Side *side)
{
    const Wave *stopped = workgroup_run(side->waves, side->setup->wave_count);
    const bool traps = stopped && stopped->status == WAVE_TRAPPED;

    side->trapped = traps ? stopped : NULL;
    side->stopped = traps ? NULL : stopped;
    side->steps = 0;
    for (u32 i = 0; i < side->setup->wave_count; i++)
        side->steps = MAX(side->steps, side->waves[i]->steps);
}
