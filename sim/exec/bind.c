#include "sim/exec/handlers.h"
#include "sim/exec/rows.h"
#include "sim/exec/simplify.h"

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

static bool feeds_a_pack(const Step *step)
{
    const Step *next = step_after(step);
    return step->mask == SLOT_ALL && next->kind == STEP_PACK && next->src[0][0] == step->dst[0];
}

/* A handler that packs runs the next step too. That stays in place, and says what is done. */
static Handler *lane_handler(const Binder *binder, const Step *step)
{
    const RowHandlers *rows = binder->executable->rows;
    const FusedHandlers *fused = &rows->fused[step->lane_function];

    if (step->is_scalar)
        return scalar_handler(step->lane_function);
    if (binder->options.is_launch && fused->packing && feeds_a_pack(step))
        return step->spreads_first ? fused->packing_of_scalar : fused->packing;
    return step->spreads_first ? fused->of_scalar : rows->lanes[step->lane_function];
}

static Handler *access_handler(const Binder *binder, const Step *step)
{
    const Access *access = step->access;
    const bool moves_whole_words = !access->atomic && access->bytes % sizeof(u32) == 0;

    if (binder->options.topics & TOPIC_ACCESSES)
        return run_observed_access;
    if (!binder->options.is_launch || !moves_whole_words || access->space == MEMORY_PRIVATE ||
        access->space == MEMORY_GDS)
        return run_access;
    if (!step->is_scalar)
        return binder->executable->rows->mapped_access;
    return access->space == MEMORY_GLOBAL && !access->stores ? run_mapped_scalar_load : run_access;
}

static Handler *handler_for(const Binder *binder, const Step *step)
{
    Handler *const of_rows = binder->executable->rows->steps[step->kind];

    if (step->kind == STEP_LANES)
        return lane_handler(binder, step);
    if (step->kind == STEP_MEMORY)
        return access_handler(binder, step);
    return of_rows ? of_rows : plain_handler(step->kind, binder->options.topics);
}

Executable *bind_program(const Program *program, BindOptions options)
{
    Arena arena = {0};
    Executable *executable = NEW(&arena, Executable, 1);
    Binder binder = {executable, options};

    *executable = (Executable){arena, program, options.rows ? options.rows : row_handlers_best(), options.topics};
    /* Growing the array would leave its copies behind. */
    executable->steps.capacity = program->steps.count;
    executable->steps.at = arena_reserve(&executable->arena, program->steps.count * sizeof(BoundStep));
    binder.slots = NEW(&binder.scratch, SlotFacts, program->slot_count);
    EACH(slot, program->temporaries)
        binder.slots[*slot].is_temporary = true;

    strip_steps(&binder);
    find_dead_steps(&binder);
    coalesce_moves(&binder);
    resolve_labels(executable);
    EACH(bound, executable->steps)
        bound->run = handler_for(&binder, &bound->step);
    arena_free(&binder.scratch);
    return executable;
}

void executable_free(Executable *executable)
{
    Arena arena = executable ? executable->arena : (Arena){0};
    arena_free(&arena);
}
