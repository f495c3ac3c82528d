/* Finds what is needed of each step's result, if anything. */
#include "sim/exec/simplify.h"

static bool writes_nothing_needed(const Binder *binder)
{
    EACH(slot, binder->writes) {
        const SlotFacts *facts = &BY_SLOT(binder->slots, *slot);
        if (facts->is_temporary ? facts->is_live : facts->overwritten_in != binder->runs)
            return false;
    }
    return true;
}

/* Those who follow a check look at registers between steps, and a wave that stops tells its EXEC. */
static bool hides_earlier_value(const Binder *binder, const Step *step, u32 slot)
{
    return binder->options.is_launch && step->is_scalar && step_has(step, STEP_IS_STRAIGHT) && slot - SLOT_EXEC >= 2;
}

static void note_writes(Binder *binder, const Step *step, StepFacts *facts)
{
    EACH(slot, binder->writes) {
        SlotFacts *written = &BY_SLOT(binder->slots, *slot);
        facts->needs_all_lanes |= written->needs_all_lanes;
        facts->needs_high_half |= written->needs_high_half || !written->is_temporary;
        written->is_live = written->needs_all_lanes = written->needs_high_half = false;
        if (hides_earlier_value(binder, step, *slot))
            written->overwritten_in = binder->runs;
    }
}

static bool is_only_read_in_low_half(const Step *step, StepFacts facts, u32 slot)
{
    for (u32 source = 0; source < STEP_SOURCES; source++)
        if (step->src[source][1] == slot ||
            (step->src[source][0] == slot && reads_high_half(step, source, facts.needs_high_half)))
            return false;
    return true;
}

static void note_reads(Binder *binder, const Step *step, StepFacts facts)
{
    const bool follows_halves = binder->options.is_launch && step_computes_row(step);

    step_list_reads(&binder->scratch, step, binder->executable->program->lanes, &binder->reads);
    EACH(slot, binder->reads) {
        SlotFacts *read = &BY_SLOT(binder->slots, *slot);
        read->is_live = true;
        read->needs_all_lanes |= !step_applies(step, LANE_mov) || step->mask != SLOT_EXEC;
        read->needs_high_half |= !follows_halves || !is_only_read_in_low_half(step, facts, *slot);
        read->overwritten_in = 0;
    }
}

/* No temporary lives across a backward jump, so one pass from the end finds where each is live. */
void find_needs(Binder *binder)
{
    const Executable *executable = binder->executable;

    binder->facts = NEW(&binder->part, StepFacts, executable->steps.count);
    binder->runs++;
    for (u32 i = executable->steps.count; i--;) {
        const Step *step = &executable->steps.at[i].step;
        const SlotFacts *first = &BY_SLOT(binder->slots, step->src[0][0]);
        StepFacts *facts = &binder->facts[i];

        if (!step_has(step, STEP_IS_STRAIGHT) && step->kind != STEP_LABEL)
            binder->runs++;
        step_list_writes(&binder->scratch, step, &binder->writes);
        facts->is_dead = step_has(step, STEP_IS_PURE) && writes_nothing_needed(binder);
        if (facts->is_dead)
            continue;
        note_writes(binder, step, facts);
        facts->is_last_use = first->is_temporary && !first->is_live;
        note_reads(binder, step, *facts);
    }
}

void drop_dead_steps(Binder *binder)
{
    Executable *executable = binder->executable;
    u32 kept = 0;

    for (u32 i = 0; i < executable->steps.count; i++)
        if (!binder->facts[i].is_dead)
            executable->steps.at[kept++] = executable->steps.at[i];
    executable->steps.count = kept;
}
