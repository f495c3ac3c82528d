#include "sim/exec/handlers.h"
#include "sim/exec/mapped.h"
#include "sim/exec/rows.h"
#include "sim/exec/simplify.h"

#include <sys/mman.h>

static void resolve_labels(Executable *executable)
{
    u32 kept = 0;

    executable->targets = NEW(&executable->arena, JumpTarget, executable->program->label_count);
    EACH(bound, executable->steps) {
        if (bound->step.kind == STEP_LABEL)
            executable->targets[bound->step.label] = (JumpTarget){&executable->steps.at[kept].step, bound->step.serial};
        else
            executable->steps.at[kept++] = *bound;
    }
    executable->steps.count = kept;
    EACH(bound, executable->steps) {
        if (step_has(&bound->step, STEP_JUMPS)) {
            const JumpTarget target = executable->targets[bound->step.label];
            bound->step.target = target.step;
            bound->step.target_serial = target.serial;
        }
    }
}

static Handler *access_handler(const Binder *binder, const Step *step)
{
    const Access *access = step->access;

    if (binder->options.topics & TOPIC_ACCESSES)
        return run_observed_access;
    if (!binder->options.is_launch)
        return run_access;
    if (access->atomic)
        return run_mapped_atomic;
    if (!step->is_scalar)
        return binder->executable->rows->mapped_access(access) ?: run_access;
    return is_mapped_scalar_load(step) ? run_mapped_scalar_load : run_access;
}

static Handler *handler_for(const Binder *binder, const Step *step)
{
    const RowHandlers *rows = binder->executable->rows;
    Handler *for_gangs = binder->options.is_for_gangs ? rows->gang_handler(step) : NULL;

    if (for_gangs)
        return for_gangs;
    if (step->kind == STEP_LANES)
        return step->is_scalar ? scalar_handler(step->lane_function) : rows->lanes[step->lane_function];
    if (step->kind == STEP_BROADCAST && binder->options.is_launch)
        return form_handler(binder, LANE_mov, SHAPE_SCALAR);
    if (step->kind == STEP_MEMORY)
        return access_handler(binder, step);
    return rows->steps[step->kind] ?: plain_handler(step->kind, binder->options.topics);
}

static bool loads_lds_word(const Step *step)
{
    const Access *access = step->kind == STEP_MEMORY ? step->access : NULL;

    return access && access->space == MEMORY_LDS && access->bytes == sizeof(u32) && !access->stores &&
           !access->atomic && !step->is_scalar && access->result[0] != access->address[0];
}

static bool continues_series(const Step *last, const Step *next)
{
    enum { LONGEST_STRIDE = 1 << 16 };

    return loads_lds_word(next) && next->mask == last->mask && next->access->base[0] == last->access->base[0] &&
           next->access->address[0] == last->access->address[0] &&
           (u64)(next->access->offset - last->access->offset) <= LONGEST_STRIDE;
}

/* The later steps of a series keep their own handlers, for jumps that land among them. */
static void join_lds_loads(Executable *executable)
{
    BoundStep *steps = executable->steps.at;

    for (u32 first = 0, end = 1; first < executable->steps.count; first = end++) {
        if (!loads_lds_word(&steps[first].step))
            continue;
        while (end < MIN(executable->steps.count, first + LONGEST_SERIES) &&
               continues_series(&steps[end - 1].step, &steps[end].step))
            end++;
        steps[first].step.series_length = end - first;
        steps[first].run = executable->rows->load_series;
    }
}

static void give_handlers(const Binder *binder)
{
    EACH(bound, binder->executable->steps) {
        const Step *step = &bound->step;
        bound->run = bound->run ?: handler_for(binder, step);
        binder->executable->can_make_poison |=
            step->kind == STEP_LANES && lane_of(step->lane_function)->flow == FLOW_POISON_IF;
    }
}

/* Room that is never used costs nothing. A marker that is stripped leaves a move for each word. */
static BoundSteps room_for(Arena *arena, u32 steps)
{
    const u32 capacity = steps * COUNT((Step){0}.dst);
    return (BoundSteps){arena_reserve(arena, capacity * sizeof(BoundStep)), 0, capacity};
}

/* These passes look no further than an instruction. So a long program goes through them a part at a time, which stays
 * in the host's caches, and is never held with all its moves. */
static void simplify_in_parts(Binder *binder)
{
    Executable *executable = binder->executable;
    const StepList *list = &executable->program->steps;
    /* Each step that lasts may be followed by a STEP_PAGED, and each part may begin with one. */
    const u32 most_kept =
        is_paged(list) ? list->lasting_count + list->pages.count + list->latest.count : step_count(list);
    BoundSteps kept = room_for(&executable->arena, most_kept);
    StepReader reader = {list};

    while (read_part(&reader)) {
        executable->steps =
            is_paged(list) ? room_for(&binder->part, reader.part.count) : (BoundSteps){kept.at + kept.count};
        strip_steps(binder, reader.part);
        find_needs(binder);
        coalesce_moves(binder);
        give_handlers(binder);
        if (is_paged(list))
            page_bound_steps(binder, &kept);
        else
            kept.count += executable->steps.count;
        arena_free(&binder->part);
    }
    end_reading(&reader);
    executable->steps = kept;
}

static void simplify_for_launch(Binder *binder)
{
    Executable *executable = binder->executable;
    const Steps steps = executable->program->steps.latest;

    executable->steps = room_for(&executable->arena, steps.count);
    strip_steps(binder, steps);
    find_needs(binder);
    choose_forms(binder);
    drop_dead_steps(binder);
    find_needs(binder);
    coalesce_moves(binder);
    drop_unread_carries(binder);
    if (binder->options.is_for_gangs)
        take_shortcuts(executable);
    if (binder->options.compiles && executable->rows->stencils)
        compile_runs(binder);
    give_handlers(binder);
    arena_free(&binder->part);
}

Executable *bind_program(const Program *program, BindOptions options)
{
    Arena arena = {0};
    Executable *executable = NEW(&arena, Executable, 1);
    Binder binder = {executable, options};

    *executable = (Executable){arena, program, options.rows ? options.rows : row_handlers_best(), options.topics};
    binder.slots = (SlotFactsTable)NEW_SLOT_TABLE(&binder.scratch, SlotFacts, program->slot_numbers);
    EACH(slot, program->temporaries)
        BY_SLOT(binder.slots, *slot).is_temporary = true;

    if (options.is_launch && !is_paged(&program->steps))
        simplify_for_launch(&binder);
    else
        simplify_in_parts(&binder);
    resolve_labels(executable);
    release_pages(executable->steps.at + executable->steps.count, executable->steps.at + executable->steps.capacity);
    if (options.is_launch)
        join_twins(executable);
    if (options.is_launch && !(options.topics & TOPIC_ACCESSES))
        join_lds_loads(executable);
    if (options.is_for_gangs)
        rank_steps(&binder);
    arena_free(&binder.scratch);
    return executable;
}

void executable_free(Executable *executable)
{
    Arena arena = executable ? executable->arena : (Arena){0};

    if (executable && executable->code)
        munmap(executable->code, executable->code_bytes);
    arena_free(&arena);
}
