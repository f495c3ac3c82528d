/* Reorders each region: first to fit the register budget, and then, once all fit, to be quick within it. */
#include "isa/mir/allocation.h"
#include "opt/pass.h"
#include "opt/scheduling/search.h"

typedef struct {
    Function *function;
    PassContext *context;
    Load limit;
} Scheduler;

static const u32 *present_order(Region *region)
{
    u32 *order = NEW(&region->arena, u32, region->nodes.count);

    for (u32 node = 0; node < region->nodes.count; node++)
        order[node] = node;
    return order;
}

static bool is_over_limit(void *context, Load peak) { return load_excess(peak, ((const Scheduler *)context)->limit); }

static const u32 *fit_region(void *context, Region *region)
{
    const Scheduler *s = context;
    const u32 *present = present_order(region), *order = order_to_fit(region, present, s->limit);

    if (order == present)
        return NULL;
    const Load before = fit_of(region, present, s->limit).peak, after = fit_of(region, order, s->limit).peak;
    pass_remark(s->context, s->function, region->nodes.at[0].inst,
                arena_printf(&region->arena, "starts a region of %u instructions whose VGPRs go from %u to %u",
                             region->nodes.count, load_registers(before).vgprs, load_registers(after).vgprs));
    return order;
}

static bool is_within_limit(void *context, Load peak) { return !is_over_limit(context, peak); }

static const u32 *shorten_region(void *context, Region *region)
{
    enum { LEAST_GAIN_PERCENT = 3 }; /* the model cannot tell less */
    const Scheduler *s = context;
    const u32 *present = present_order(region), *order = order_to_shorten(region, present, s->limit);
    const u64 before = order_cycles(region, present), after = order_cycles(region, order);

    if (after * 100 >= before * (100 - LEAST_GAIN_PERCENT))
        return NULL;
    pass_remark(s->context, s->function, region->nodes.at[0].inst,
                arena_printf(&region->arena, "starts a region of %u instructions whose cycles go from %u to %u",
                             region->nodes.count, (u32)before, (u32)after));
    return order;
}

static void schedule(Function *function, PassContext *context)
{
    Scheduler s = {function, context, context->limits.load};

    if (!context->limits.is_set)
        return;
    schedule_regions(function, (RegionScheduler){&s, is_over_limit, fit_region});
    /* llc's scheduler has yet to see such code, and loses waves where the registers are already spent. */
    if (awaits_coalescing(function))
        return;
    const Load peak = function_load(function);
    /* Until all fit, spare registers are kept for whatever is recomputed next. */
    if (load_excess(peak, s.limit) && !context->limits.settles)
        return;
    s.limit = load_max(s.limit, peak);
    schedule_regions(function, (RegionScheduler){&s, is_within_limit, shorten_region});
}

const Pass pass_schedule = {"schedule", "reorders instructions to fit the register budget, and to be quick within it",
                            has_register_classes, schedule, .uses_budget = true};
