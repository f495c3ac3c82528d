/* llc's schedulers mix scalar instructions among the vector ones, where each would end a run. */
#include "sim/exec/jit/run.h"

static bool computes_on_rows(const Step *step) { return step_has(step, STEP_IS_PURE) && !step->is_scalar; }

static bool can_overtake(Binder *binder, const Step *scalar, const Step *step)
{
    step_list_reads(&binder->scratch, step, binder->executable->program->lanes, &binder->reads);
    step_list_writes(&binder->scratch, step, &binder->writes);
    for (u32 word = 0; word < COUNT(scalar->dst); word++) {
        if (slots_hold(&binder->reads, scalar->dst[word]) || slots_hold(&binder->writes, scalar->dst[word]))
            return false;
        for (u32 source = 0; source < STEP_SOURCES; source++)
            if (slots_hold(&binder->writes, scalar->src[source][word]))
                return false;
    }
    return true;
}

/* To go part of the way would only move the end of the run. */
static u32 place_for(Binder *binder, u32 at)
{
    u32 place = at;

    for (; place && at - place < FARTHEST_PRODUCER && computes_on_rows(step_at(binder, place - 1)); place--)
        if (!can_overtake(binder, step_at(binder, at), step_at(binder, place - 1)))
            return at;
    return place;
}

void hoist_scalars(Binder *binder)
{
    BoundStep *steps = binder->executable->steps.at;

    for (u32 at = 0; at < binder->executable->steps.count; at++) {
        const BoundStep bound = steps[at];
        if (!step_computes_scalar(&bound.step))
            continue;
        const u32 place = place_for(binder, at);
        memmove(steps + place + 1, steps + place, (at - place) * sizeof *steps);
        steps[place] = bound;
    }
}
