#include "sim/verify/runs.h"

#include "sim/verify/changes.h"

static bool every_trial_keeps(const Step *step) { return step_is_input(step) || step->kind == STEP_FAULT; }

static bool new_code_keeps(const void *context, const Program *program, const Step *step)
{
    (void)context;
    (void)program;
    return every_trial_keeps(step);
}

static bool original_keeps(const void *context, const Program *program, const Step *step)
{
    (void)context;
    (void)program;
    return every_trial_keeps(step) || step->kind == STEP_ASSUME || step->kind == STEP_UNSELECTABLE;
}

/* A machine instruction is some function of its operands, and the same one on both sides. So its error is free only
 * where the new code has replaced one of its kind, and its rounding only where one that may be regrouped has changed.
 */
static bool is_unused_freedom(const Changes *changes, const Program *program, const Step *step)
{
    const Inst *inst = step_is_marker(step) && step->excuse ? program_source(program, step).inst : NULL;

    if (!inst || inst_is_generic(inst))
        return false;
    switch (step->excuse->id) {
    case EXCUSE_approximation:
        return changes->surplus[inst->opcode->id] <= 0;
    case EXCUSE_contraction:
    case EXCUSE_reassociation:
    case EXCUSE_intermediate_range:
    case EXCUSE_regrouped_range:
        return !changes->may_regroup;
    default:
        return false;
    }
}

static bool free_original_keeps(const void *context, const Program *program, const Step *step)
{
    /* It repeats a trial that has passed this check, and an undefined value may be taken as uniform. */
    if (step->kind == STEP_ASSUME && step->excuse->id == EXCUSE_lanes_disagree)
        return false;
    if (is_unused_freedom(context, program, step))
        return false;
    return original_keeps(context, program, step) || step_is_marker(step) || step->kind == STEP_FENCE;
}

static bool binds_new_code(const Program *program, const Step *step)
{
    return (step->kind == STEP_ASSUME || step_is_marker(step)) && step->excuse && step->excuse->binds == BOTH_SIDES &&
           inst_is_generic(program_source(program, step).inst);
}

static bool poisoned_new_code_keeps(const void *context, const Program *program, const Step *step)
{
    (void)context;
    const bool steers_poison = step_is_marker(step) && !step->excuse;
    return every_trial_keeps(step) || binds_new_code(program, step) || steers_poison || step->kind == STEP_FENCE;
}

StepFilter *run_filter(RunKind kind)
{
    static StepFilter *const filters[] = {[RUN_ORIGINAL] = original_keeps,
                                          [RUN_FREE_ORIGINAL] = free_original_keeps,
                                          [RUN_NEW] = new_code_keeps,
                                          [RUN_POISONED_NEW] = poisoned_new_code_keeps};
    return filters[kind];
}

bool has_binding_freedoms(const Program *program)
{
    EACH_STEP(step, program->steps)
        if (binds_new_code(program, step))
            return true;
    return false;
}
