#include "opt/goal.h"

#include "isa/mir/allocation.h"
#include "isa/mir/edit.h"
#include "isa/mir/query.h"

/* llc keeps a few for itself, and tuples leave gaps. */
enum { SPARE_SGPRS = 10 };

static Demand with_registers(Demand demand, Pressure registers)
{
    demand.sgprs = registers.sgprs;
    demand.vgprs = registers.vgprs;
    demand.agprs = registers.agprs;
    return demand;
}

u32 goal_waves_with(const Goal *goal, Target target, Pressure allocated)
{
    return occupancy_of(target, with_registers(goal->demand, allocated)).waves;
}

static u32 vector_excess(const Goal *goal, Target target, Pressure allocated)
{
    const u32 used = vector_registers(target, with_registers(goal->demand, allocated));
    const u32 limit = goal->vgpr_limit;

    return MAX(MAX(used, goal->budget.vector) - goal->budget.vector, MAX(allocated.vgprs, limit) - limit);
}

static u32 sgpr_excess(const Goal *goal, Pressure allocated)
{
    return goal->budget.sgprs_cost_waves ? MAX(allocated.sgprs, goal->budget.sgprs) - goal->budget.sgprs : 0;
}

bool goal_allows(const Goal *goal, Target target, Pressure allocated)
{
    return !vector_excess(goal, target, allocated) && !sgpr_excess(goal, allocated);
}

/* Enough for all its registers side by side, however they are aligned. It spares small functions the estimate. */
static Pressure most_registers(const Function *function)
{
    Pressure virtual = {0}, physical = {0};

    EACH(vreg, function->vregs)
        *pressure_of_file(&virtual, vreg->class.files) += 2 * words_for(vreg->class.bits) - 1;
    EACH_INST(inst, function)
        EACH_OPERAND(operand, inst)
            if (operand->kind == OPERAND_PHYSICAL)
                count_physical(&physical, operand);
    return (Pressure){virtual.sgprs + physical.sgprs, virtual.vgprs + physical.vgprs, virtual.agprs + physical.agprs};
}

static void aim_for(Goal *goal, Target target, u32 waves)
{
    goal->waves = waves;
    goal->budget = occupancy_budget(target, goal->demand, waves);
}

/* The fewest waves whose budget it is over, and then all that this budget gives. */
static GoalState aim_for_next_step(Goal *goal, Target target, Pressure allocated, u32 most_waves)
{
    for (u32 waves = 1; waves <= most_waves; waves++) {
        aim_for(goal, target, waves);
        if (goal_allows(goal, target, allocated))
            continue;
        goal->waves =
            goal_waves_with(goal, target, (Pressure){MIN(allocated.sgprs, goal->budget.sgprs), goal->budget.vector});
        return GOAL_OPEN;
    }
    return GOAL_NONE;
}

Goal goal_of(const Function *function, Request request)
{
    const Target target = function->target;
    const bool is_asked = request.waves || request.has_vgpr_limit;
    Goal goal = {GOAL_NONE, request_vgprs(request), function_demand(function, (Pressure){0})};
    const u32 most_waves = occupancy_of(target, goal.demand).waves;

    if (!is_asked) {
        aim_for(&goal, target, most_waves);
        if (goal_allows(&goal, target, most_registers(function)))
            return goal;
    }
    const Pressure allocated = allocation_estimate(function);
    goal.demand = with_registers(goal.demand, allocated);
    if (!is_asked) {
        goal.state = aim_for_next_step(&goal, target, allocated, most_waves);
    } else if (request.waves > most_waves) {
        goal.state = GOAL_BLOCKED;
        goal.waves = request.waves;
    } else {
        aim_for(&goal, target, MAX(request.waves, 1U));
        goal.waves = request.waves;
        goal.state = goal_allows(&goal, target, allocated) ? GOAL_MET : GOAL_OPEN;
    }
    goal.sgpr_pressure = goal.budget.sgprs;
    if (goal.state != GOAL_NONE && !goal.budget.sgprs_cost_waves)
        goal.sgpr_pressure = MAX(goal.budget.sgprs - SPARE_SGPRS, load_registers(function_load(function)).sgprs);
    return goal;
}

typedef struct {
    const Goal *goal;
    const Function *function;
    Attempt *attempt;
    void *context;
    Plan plan;
    u32 least_excess;
    bool may_unpack;
} Planner;

static Limits limits_of(const Planner *planner, Pressure registers)
{
    return (Limits){load_of(registers) * HALVES_PER_WORD, .is_set = true, .settles = !planner->goal->vgpr_limit,
                    .may_unpack = planner->may_unpack};
}

static void note_nearest(Planner *planner, Function *result, u32 excess)
{
    if (planner->plan.nearest && excess >= planner->least_excess) {
        function_free(result);
        return;
    }
    function_free(planner->plan.nearest);
    planner->plan.nearest = result;
    planner->least_excess = excess;
}

/* Gaps between tuples take registers too, so the limit on pressure goes down until the allocation fits. */
static bool tighten_until_it_fits(Planner *planner, Pressure limit)
{
    enum { MOST_ATTEMPTS = 8, MOST_SHORTFALLS = 2 };
    const Goal *goal = planner->goal;
    const Target target = planner->function->target;

    for (u32 attempts = 0, shortfalls = 0; attempts < MOST_ATTEMPTS && shortfalls < MOST_SHORTFALLS; attempts++) {
        const Limits limits = limits_of(planner, limit);
        Function *result = planner->attempt(planner->context, limits);
        const Pressure allocated = allocation_estimate(result), peak = load_registers(function_load(result));
        const u32 vectors = vector_excess(goal, target, allocated);
        /* More SGPRs than there are would be spilled. */
        const u32 sgprs = MAX(sgpr_excess(goal, allocated), MAX(peak.sgprs, goal->sgpr_pressure) - goal->sgpr_pressure);
        note_nearest(planner, result, vectors + sgprs);
        if (!vectors && !sgprs) {
            planner->plan.limits = limits;
            return true;
        }
        if (vector_excess(goal, target, peak))
            return false;
        shortfalls += peak.vgprs > limit.vgprs || peak.sgprs > limit.sgprs;
        if (vectors)
            limit.vgprs = MIN(limit.vgprs, peak.vgprs) - MIN((vectors + 1) / 2, MIN(limit.vgprs, peak.vgprs));
        limit.sgprs -= MIN(sgprs, limit.sgprs);
    }
    return false;
}

/* The VGPRs that are left beside so many AGPRs. */
static u32 vgprs_beside(const Goal *goal, Target target, u32 agprs)
{
    u32 vgprs = goal->budget.vector;

    if (agprs && target_has(target, HAS_GFX90A))
        vgprs = (vgprs - MIN(agprs, vgprs)) / AGPR_ALIGN * AGPR_ALIGN;
    return MIN(vgprs, goal->vgpr_limit);
}

/* Where the two share a file, what must go is first taken from the VGPRs, then from both, then from the AGPRs. */
static bool try_each_split(Planner *planner)
{
    enum { SPLITS = 2 };
    const Goal *goal = planner->goal;
    const Target target = planner->function->target;
    const Demand *now = &goal->demand;
    const u32 excess = vector_excess(goal, target, (Pressure){now->sgprs, now->vgprs, now->agprs});
    const u32 last_split = now->agprs && excess && target_has(target, HAS_GFX90A) ? SPLITS : 0;

    for (u32 split = 0; split <= last_split; split++) {
        const u32 agprs = MIN(now->agprs - MIN(excess * split / SPLITS, now->agprs), goal->budget.vector);
        if (tighten_until_it_fits(planner, (Pressure){goal->sgpr_pressure, vgprs_beside(goal, target, agprs), agprs}))
            return true;
    }
    return false;
}

Plan goal_plan(const Goal *goal, const Function *function, Attempt *attempt, void *context)
{
    Planner planner = {goal, function, attempt, context};

    if (goal->state == GOAL_NONE || goal->state == GOAL_BLOCKED)
        return planner.plan;
    if (!goal->vgpr_limit)
        return (Plan){limits_of(&planner, (Pressure){0})};
    bool fits = try_each_split(&planner);
    /* Unpacking doubles instructions, so it comes last. */
    if (!fits && pass_unpack_pk.suits(function)) {
        planner.may_unpack = true;
        fits = try_each_split(&planner);
    }
    if (!fits)
        return planner.plan;
    function_free(planner.plan.nearest);
    return (Plan){planner.plan.limits};
}
