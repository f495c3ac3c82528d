/* Leaves out the steps that a use of the program does not want, and finds those that only fed them. */
#include "sim/exec/rows.h"
#include "sim/exec/simplify.h"

static u32 topic_of(const Step *step)
{
    static const u8 topics[STEP_COUNT] = {[STEP_RETIRE] = TOPIC_INSTRUCTIONS,
                                          [STEP_NEW_EXEC] = TOPIC_RUNS,
                                          [STEP_WAIT] = TOPIC_WAITS,
                                          [STEP_FENCE] = TOPIC_BARRIERS};
    return topics[step->kind];
}

static bool is_wanted(const Binder *binder, const Step *step)
{
    if (step->is_unread)
        return binder->options.topics & TOPIC_INSTRUCTIONS;
    if (!step_has(step, STEP_IS_OPTIONAL) && !step_is_marker(step))
        return true;
    return binder->options.topics & topic_of(step) ||
           binder->options.keeps(binder->options.context, binder->executable->program, step);
}

/* Whether what the temporary was copied from has stayed the same since. */
static bool is_fresh(const Binder *binder, const SlotFacts *copy)
{
    return binder->slots[copy->copy_of].written_at < copy->written_at && binder->last_call < copy->written_at;
}

static void read_through_copies(const Binder *binder, Step *step)
{
    for (u32 source = 0; source < STEP_SOURCES; source++) {
        for (u32 half = 0; half < 2; half++) {
            const SlotFacts *facts = &binder->slots[step->src[source][half]];
            if (facts->is_copy && is_fresh(binder, facts))
                step->src[source][half] = facts->copy_of;
        }
    }
}

/* Some lane functions have a handler that takes the first operand as a scalar, which saves the broadcast. */
static void read_through_broadcast(const Binder *binder, Step *step)
{
    const SlotFacts *first = &binder->slots[step->src[0][0]];

    if (step->kind != STEP_LANES || !first->is_spread || !is_fresh(binder, first) ||
        !binder->executable->rows->fused[step->lane_function].of_scalar)
        return;
    step->src[0][0] = first->copy_of;
    step->spreads_first = true;
}

/* A register whose input is stripped keeps its value, so nothing that leads from the one to the other is left. */
static bool reads_absent_value(const Binder *binder, const Step *step)
{
    for (u32 source = 0; source < STEP_SOURCES; source++)
        if (binder->slots[step->src[source][0]].is_absent || binder->slots[step->src[source][1]].is_absent)
            return true;
    return false;
}

static void note_absent(const Binder *binder, const Step *step)
{
    for (u32 half = 0; half < 2; half++)
        binder->slots[step->dst[half]].is_absent = binder->slots[step->dst[half]].is_temporary;
}

static void note_writes(Binder *binder, const Step *step)
{
    const u32 at = binder->executable->steps.count;

    step_list_writes(&binder->scratch, step, &binder->writes);
    EACH(slot, binder->writes)
        binder->slots[*slot] = (SlotFacts){at, .is_temporary = binder->slots[*slot].is_temporary};
    if (step->kind == STEP_CALL)
        binder->last_call = at;

    SlotFacts *result = &binder->slots[step->dst[0]];
    if (result->is_temporary && step->mask == SLOT_ALL) {
        result->copy_of = step->src[0][0];
        result->is_copy = step_applies(step, LANE_mov);
        result->is_spread = step->kind == STEP_BROADCAST;
    }
}

static void append(Binder *binder, Step step)
{
    Executable *executable = binder->executable;

    if (reads_absent_value(binder, &step)) {
        note_absent(binder, &step);
        return;
    }
    read_through_copies(binder, &step);
    if (binder->options.is_launch)
        read_through_broadcast(binder, &step);
    if (step_applies(&step, LANE_mov) && step.src[0][0] == step.dst[0])
        return;
    PUSH(&executable->arena, executable->steps, {step});
    note_writes(binder, &step);
}

static void append_without_marker(Binder *binder, const Step *marker)
{
    for (u32 half = 0; half < step_result_words(marker); half++)
        append(binder, (Step){.dst = {marker->dst[half]},
                              .src = {{marker->src[0][half]}},
                              .mask = SLOT_ALL,
                              .serial = marker->serial,
                              .lane_function = LANE_mov,
                              .kind = STEP_LANES,
                              .is_scalar = marker->is_scalar});
}

void strip_steps(Binder *binder)
{
    EACH(step, binder->executable->program->steps) {
        if (is_wanted(binder, step))
            append(binder, *step);
        else if (step_is_marker(step))
            append_without_marker(binder, step);
        else if (step_is_input(step))
            note_absent(binder, step);
    }
}

static bool writes_only_dead_temporaries(const Binder *binder)
{
    EACH(slot, binder->writes)
        if (!binder->slots[*slot].is_temporary || binder->slots[*slot].is_live)
            return false;
    return true;
}

/* No temporary lives across a backward jump, so one pass from the end finds where each is live. */
void find_dead_steps(Binder *binder)
{
    const Executable *executable = binder->executable;

    binder->facts = NEW(&binder->scratch, StepFacts, executable->steps.count);
    for (u32 i = executable->steps.count; i--;) {
        const Step *step = &executable->steps.at[i].step;
        const SlotFacts *first = &binder->slots[step->src[0][0]];
        const bool is_move = step_applies(step, LANE_mov);
        StepFacts *facts = &binder->facts[i];

        step_list_writes(&binder->scratch, step, &binder->writes);
        facts->is_dead = step_has(step, STEP_IS_PURE) && writes_only_dead_temporaries(binder);
        if (facts->is_dead)
            continue;
        EACH(slot, binder->writes) {
            facts->needs_all_lanes |= binder->slots[*slot].needs_all_lanes;
            binder->slots[*slot].is_live = binder->slots[*slot].needs_all_lanes = false;
        }
        facts->is_last_use = is_move && first->is_temporary && !first->is_live;
        step_list_reads(&binder->scratch, step, executable->program->lanes, &binder->reads);
        EACH(slot, binder->reads) {
            binder->slots[*slot].is_live = true;
            binder->slots[*slot].needs_all_lanes |= !is_move || step->mask != SLOT_EXEC;
        }
    }
}
