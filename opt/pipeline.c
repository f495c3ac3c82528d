#include "opt/pipeline.h"

#include "isa/mir/allocation.h"
#include "isa/mir/edit.h"

/* The first `schedule` frees what order alone can, so that less is recomputed. The second makes the result quick. */
/* clang-format off */
static const Pass *const default_order[] = {
    &pass_regbank_legalize,
    &pass_fold_operands,
    &pass_frame_index_to_valu,
    &pass_av_constants,
    &pass_unpack_pk,
    &pass_dce,
    &pass_schedule,
    &pass_rematerialize,
    &pass_schedule,
    &pass_expand_pseudos,
};
/* clang-format on */

static bool comes_earlier(u32 place)
{
    for (u32 i = 0; i < place; i++)
        if (default_order[i] == default_order[place])
            return true;
    return false;
}

const Pass *pass_at(u32 index)
{
    for (u32 i = 0; i < COUNT(default_order); i++)
        if (!comes_earlier(i) && !index--)
            return default_order[i];
    return NULL;
}

const Pass *pass_find(const char *name, size_t length)
{
    for (u32 i = 0; i < COUNT(default_order); i++)
        if (strlen(default_order[i]->name) == length && !memcmp(default_order[i]->name, name, length))
            return default_order[i];
    return NULL;
}

/* Some passes in a row. */
typedef struct {
    const Pipeline *pipeline;
    const Pass *const *next, *const *end;
    Function *function;
    AfterChange *after_change;
    void *context;
    bool is_stopped;
} Course;

static u32 unpack_above(const Pipeline *pipeline)
{
    const bool only_names_passes = pipeline->has_list && !pipeline->request.waves;

    if (!pipeline->request.has_vgpr_limit && only_names_passes)
        return ADDRESSABLE_VGPRS;
    return request_vgprs(pipeline->request);
}

/* Returns the error that stopped it, or NULL. */
static const char *run_until(Course *course, const Pass *const *end, Limits limits)
{
    limits.unpack_above = unpack_above(course->pipeline);
    PassContext done = {limits};

    while (course->next < end && !course->is_stopped) {
        const Pass *pass = *course->next++;
        if (!course->pipeline->has_list && !pass->suits(course->function))
            continue;
        pass_run(pass, course->function, &done);
        course->is_stopped = done.error || (done.changes && course->after_change &&
                                            !course->after_change(course->context, pass, course->function, &done));
    }
    return done.error;
}

static Function *attempt(void *context, Limits limits)
{
    const Course *real = context;
    Course course = {real->pipeline, real->next, real->end, function_clone(real->function)};

    run_until(&course, course.end, limits);
    return course.function;
}

/* llc's later passes spend registers down to the occupancy that the file states. */
static void state_occupancy(const Goal *goal, Function *function)
{
    const u32 waves = goal_waves_with(goal, function->target, allocation_estimate(function));
    function->stated_occupancy.value = MAX(function->stated_occupancy.value, waves);
}

static PipelineOutcome run_toward_goal(Course *course)
{
    Function *function = course->function;
    const Goal goal = goal_of(function, course->pipeline->request);
    const Plan plan = goal_plan(&goal, function, attempt, course);
    PipelineOutcome outcome = {run_until(course, course->end, plan.limits)};

    if (!course->is_stopped) {
        outcome.note = goal_outcome(&goal, &plan, function);
        if (plan.limits.is_set)
            state_occupancy(&goal, function);
    }
    function_free(plan.nearest);
    return outcome;
}

PipelineOutcome pipeline_run(const Pipeline *pipeline, Function *function, AfterChange *after_change, void *context)
{
    const Pass *const *passes = pipeline->has_list ? pipeline->list.at : default_order;
    const u32 count = pipeline->has_list ? pipeline->list.count : COUNT(default_order);
    u32 plain = 0;

    if (!count)
        return (PipelineOutcome){0};
    Course course = {pipeline, passes, passes + count, function, after_change, context};
    while (plain < count && !passes[plain]->uses_budget)
        plain++;
    const char *error = run_until(&course, passes + plain, (Limits){{0}});
    if (course.is_stopped || plain == count)
        return (PipelineOutcome){error};
    if (!function->failed_isel && has_register_classes(function))
        return run_toward_goal(&course);
    const char *note = pipeline->request.waves ? "no wave can be won: that needs virtual registers with classes" : NULL;
    return (PipelineOutcome){run_until(&course, course.end, (Limits){{0}}), note};
}
