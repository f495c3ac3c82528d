#include "sim/exec/worker.h"

#include "sim/exec/gang.h"
#include "sim/exec/journal.h"

enum { CALL_STACK_BYTES = 16 << 10, LARGEST_LDS = 160 << 10, LARGEST_SCRATCH = 1 << 20 };

/* A holder is a wave alone, or the wide one of a gang. The waves of all workgroups fill them in order. */
struct Worker {
    Arena arena;
    Dispatch *dispatch;
    u32 room, holder_count; /* each has room for so many waves */
    Wave **holders;
    Gang **gangs;      /* by holder, if they are gangs */
    WaveImage *images; /* likewise */
    Bindings group_ids;
    bool has_ids_in_one_gang; /* and all are scalars */
    Journal *journal;         /* NULL where workgroups go one at a time */
    u64 instructions;
};

static u64 scratch_bytes(const Program *program)
{
    const Allotment *allotment = program->function->emission ? program->function->emission->allotment : NULL;

    if (allotment)
        return (u64)allotment->scratch_bytes + (allotment->has_dynamic_stack ? CALL_STACK_BYTES : 0);
    return program->frame_size + (program->has_calls ? CALL_STACK_BYTES : 0);
}

static void give_memory(Worker *worker)
{
    Dispatch *dispatch = worker->dispatch;
    const Program *program = dispatch->program;
    const u32 scratch = (u32)MIN(scratch_bytes(program), LARGEST_SCRATCH), per_group = dispatch->waves_per_group;
    const u32 lds = (u32)MIN((u64)program->lds_size + dispatch->grid->dynamic_lds, LARGEST_LDS);
    const u32 lds_pitch = round_up(lds + REGION_PADDING, CACHE_LINE);
    u8 *all_lds = new_region(&worker->arena, (u64)lds_pitch * dispatch->groups_at_once).bytes;

    for (u32 i = 0; i < worker->holder_count; i++) {
        Wave *holder = worker->holders[i];
        const u64 all_scratch = (u64)round_up(scratch, sizeof(u32)) * program->lanes * worker->room;
        holder->memory = &dispatch->memory;
        holder->regions = dispatch->regions;
        holder->region_count = dispatch->region_count;
        holder->lds = (Region){all_lds + (size_t)(i * worker->room / per_group) * lds_pitch, lds};
        holder->lds_pitch = lds_pitch;
        holder->group_lanes = per_group * program->lanes;
        for (u32 member = 0; member < worker->room; member++)
            holder->group_of[member] = member / per_group;
        holder->scratch = (Region){new_region(&worker->arena, all_scratch).bytes, scratch};
        holder->step_limit = dispatch->grid->step_limit;
        holder->observers = &dispatch->grid->observers;
        holder->moves_in_bulk = !holder->observers->count;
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

/* As the wave with this number in the first workgroup. */
static void start_model(const Dispatch *dispatch, Wave *model, const Bindings *bindings, u32 number)
{
    u32 ids[3][MAX_LANES];
    const WaveStart start = {.items = {ids[0], ids[1], ids[2]},
                             .exec = wave_item_ids(&dispatch->grid->geometry, number, model->lanes, ids),
                             .layout = dispatch->layout,
                             .kernargs = dispatch->regions[0].bytes,
                             .wave_id = number};

    start_wave(model, bindings, &start);
    EACH(setting, dispatch->grid->settings) {
        const Place place = dispatch->program->units[setting->unit];
        if (place.slot)
            memcpy(model->file + place.slot, setting->values, (place.is_row ? model->lanes : 1) * sizeof(u32));
    }
}

static void make_images(Worker *worker)
{
    const Dispatch *dispatch = worker->dispatch;
    const Program *program = dispatch->program;
    const u32 waves = dispatch->waves_per_group * dispatch->groups_at_once;
    Arena *arena = &worker->arena;
    const Bindings bindings = needed_bindings(arena, program, &dispatch->grid->geometry);
    Places places = places_of_start(arena, program, &bindings);
    Wave *model = wave_new(dispatch->executable);

    EACH(setting, dispatch->grid->settings)
        if (program->units[setting->unit].slot)
            PUSH(arena, places, program->units[setting->unit]);
    for (u32 i = 0; i < waves; i++) {
        start_model(dispatch, model, &bindings, i % dispatch->waves_per_group);
        copy_to_member(worker->holders[i / worker->room], i % worker->room, model, places);
    }
    places = places_that_change(arena, program, places);
    worker->images = NEW(arena, WaveImage, worker->holder_count);
    for (u32 i = 0; i < worker->holder_count; i++)
        worker->images[i] = image_of(arena, worker->holders[i], MIN(worker->room, waves - i * worker->room), places);
    EACH(binding, bindings)
        if (binding->argument - (u32)ARG_GROUP_X < 3 && !is_set_by_hand(dispatch, binding->place))
            PUSH(arena, worker->group_ids, *binding);
    worker->has_ids_in_one_gang = dispatch->has_gangs && worker->holder_count == 1;
    EACH(binding, worker->group_ids)
        worker->has_ids_in_one_gang &= !binding->place.is_row;
    wave_free(model);
}

Worker *worker_new(Dispatch *dispatch)
{
    const u32 room = dispatch->has_gangs ? gang_room(dispatch->program) : 1;
    const u32 count = (dispatch->waves_per_group * dispatch->groups_at_once + room - 1) / room;
    Arena arena = {0};
    Worker *worker = NEW(&arena, Worker, 1);

    *worker = (Worker){arena, dispatch, room, count};
    worker->holders = NEW(&worker->arena, Wave *, count);
    worker->gangs = NEW(&worker->arena, Gang *, count);
    for (u32 i = 0; i < count; i++) {
        worker->gangs[i] = dispatch->has_gangs ? gang_new(dispatch->executable) : NULL;
        worker->holders[i] = dispatch->has_gangs ? worker->gangs[i]->wide : wave_new(dispatch->executable);
    }
    if (dispatch->has_gangs && dispatch->groups_at_once > 1)
        worker->journal = journal_new(&worker->arena);
    give_memory(worker);
    make_images(worker);
    return worker;
}

void worker_free(Worker *worker)
{
    Arena arena = worker->arena;

    for (u32 i = 0; i < worker->holder_count; i++) {
        if (worker->gangs[i])
            gang_free(worker->gangs[i]);
        else
            wave_free(worker->holders[i]);
    }
    arena_free(&arena);
}

u64 worker_instructions(const Worker *worker) { return worker->instructions; }

/* `first` counts the waves of all holders. */
static void fill_waves(const Worker *worker, Place place, u32 first, u32 count, u32 value)
{
    const u32 spread = worker->holders[0]->spread, last_member = worker->room - 1;

    for (u32 wave = first; wave < first + count; wave++)
        member_fill(worker->holders[wave >> spread], place, wave & last_member, value);
}

static void find_ids(const Dispatch *dispatch, u64 group, u32 *ids)
{
    const u32 *size = dispatch->grid->geometry.grid;
    const u64 line = group / size[0], plane = line ? line / size[1] : 0;

    ids[0] = (u32)(group - line * size[0]);
    ids[1] = (u32)(line - plane * size[1]);
    ids[2] = (u32)plane;
}

/* For a scalar of a gang whose workgroups differ only in X. */
static void fill_in_line(Wave *wide, Place place, u32 value, bool rises)
{
    enum { MEMBERS_AT_ONCE = GANG_CHUNKS / 2 };
    const u32 kept = rises ? ~0U : 0;

    for (size_t at = 0; at >> wide->spread == 0; at += MEMBERS_AT_ONCE) {
        u32 *words = wave_slot(wide, place.slot) + at;
#pragma omp simd
        for (size_t member = 0; member < MEMBERS_AT_ONCE; member++)
            words[member] = value + (wide->group_of[at + member] & kept);
    }
}

static void set_group_ids(const Worker *worker, u64 first, u32 count)
{
    const Dispatch *dispatch = worker->dispatch;
    const Target *target = &dispatch->program->function->target;
    const u32 per_group = dispatch->waves_per_group;
    u32 ids[3];

    find_ids(dispatch, first, ids);
    if (worker->has_ids_in_one_gang && ids[0] + (u64)count <= dispatch->grid->geometry.grid[0]) {
        EACH(binding, worker->group_ids)
            fill_in_line(worker->holders[0], binding->place, group_argument(target, binding, ids),
                         binding->argument == ARG_GROUP_X);
        return;
    }
    for (u32 i = 0; i < count; i++) {
        find_ids(dispatch, first + i, ids);
        EACH(binding, worker->group_ids)
            fill_waves(worker, binding->place, i * per_group, per_group, group_argument(target, binding, ids));
    }
}

/* Returns how many holders they take. */
static u32 start_groups(const Worker *worker, u64 first, u32 count, Journal *journal)
{
    const u32 per_group = worker->dispatch->waves_per_group, waves = count * per_group;
    u32 used = 0;

    for (u32 started = 0; started < waves; started += worker->room, used++) {
        Wave *holder = worker->holders[used];
        holder->index = (u32)(first * per_group + started);
        holder->journal = journal;
        holder->host = first || used ? (Host){0} : worker->dispatch->grid->host;
        image_restore(&worker->images[used], holder);
    }
    set_group_ids(worker, first, count);
    for (u32 i = 0; i < used; i++) {
        if (worker->gangs[i])
            gang_restart(worker->gangs[i], MIN(worker->room, waves - i * worker->room));
        else
            wave_restart(worker->holders[i]);
    }
    return used;
}

static const Wave *run_at_once(const Worker *worker, u64 first, u32 count, Journal *journal, u64 *instructions)
{
    const Dispatch *dispatch = worker->dispatch;
    const Grid *grid = dispatch->grid;
    const u32 used = start_groups(worker, first, count, journal);
    const Wave *failed = NULL;

    if (dispatch->has_gangs)
        failed = gangs_run(worker->gangs, used);
    else if (grid->runner)
        failed = grid->runner(grid->runner_context, worker->holders, dispatch->waves_per_group, count);
    else
        failed = workgroup_run(worker->holders, used);
    for (u32 i = 0; i < used && !failed; i++)
        *instructions += dispatch->has_gangs ? gang_instructions(worker->gangs[i]) : worker->holders[i]->steps;
    return failed;
}

/* False if they have changed nothing, and must be run one by one. */
static bool run_with_journal(Worker *worker, u64 first, u32 count)
{
    do {
        u64 instructions = 0;
        journal_begin(worker->journal, count);
        if (!run_at_once(worker, first, count, worker->journal, &instructions) && journal_commit(worker->journal)) {
            worker->instructions += instructions;
            if (worker->journal->is_costly && has_large_groups(worker->dispatch))
                worker->journal = NULL;
            return true;
        }
    } while (journal_undo(worker->journal));
    worker->journal = NULL;
    return false;
}

const Wave *worker_run(Worker *worker, u64 first, u32 count)
{
    if (!worker->dispatch->has_gangs)
        return run_at_once(worker, first, count, NULL, &worker->instructions);
    for (const u64 end = first + count; first < end; first++) {
        /* The host sees the first wave, which must therefore run only once. */
        if (worker->journal && first && run_with_journal(worker, first, (u32)(end - first)))
            return NULL;
        const Wave *failed = run_at_once(worker, first, 1, NULL, &worker->instructions);
        if (failed)
            return failed;
    }
    return NULL;
}
