/* Leaves out the steps that a use of the program does not want. */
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
    return BY_SLOT(binder->slots, copy->copy_of).written_at < copy->written_at && binder->last_call < copy->written_at;
}

static void read_through_copies(const Binder *binder, Step *step)
{
    for (u32 source = 0; source < STEP_SOURCES; source++) {
        for (u32 half = 0; half < 2; half++) {
            const SlotFacts *facts = &BY_SLOT(binder->slots, step->src[source][half]);
            if (facts->is_copy && is_fresh(binder, facts))
                step->src[source][half] = facts->copy_of;
        }
    }
}

/* A register whose input is stripped keeps its value, so nothing that leads from the one to the other is left. */
static bool reads_absent_value(const Binder *binder, const Step *step)
{
    for (u32 source = 0; source < STEP_SOURCES; source++)
        if (BY_SLOT(binder->slots, step->src[source][0]).is_absent ||
            BY_SLOT(binder->slots, step->src[source][1]).is_absent)
            return true;
    return false;
}

static void note_absent(const Binder *binder, const Step *step)
{
    for (u32 half = 0; half < 2; half++)
        BY_SLOT(binder->slots, step->dst[half]).is_absent = BY_SLOT(binder->slots, step->dst[half]).is_temporary;
}

static void note_writes(Binder *binder, const Step *step)
{
    const u32 at = ++binder->taken;

    step_list_writes(&binder->scratch, step, &binder->writes);
    EACH(slot, binder->writes)
        BY_SLOT(binder->slots, *slot) = (SlotFacts){at, .is_temporary = BY_SLOT(binder->slots, *slot).is_temporary};
    if (step->kind == STEP_CALL)
        binder->last_call = at;

    SlotFacts *result = &BY_SLOT(binder->slots, step->dst[0]);
    if (result->is_temporary && step->mask == SLOT_ALL) {
        result->copy_of = step->src[0][0];
        result->is_copy = step_applies(step, LANE_mov);
    }
}

static void append(Binder *binder, Step step)
{
    Executable *executable = binder->executable;

    if (reads_absent_value(binder, &step)) {
        note_absent(binder, &step);
        return;
    }
    /* A check follows marks by the row, so what a temporary held before would cling to the result. */
    if (step.may_ignore_mask && !binder->options.is_launch)
        step.mask = SLOT_ALL;
    read_through_copies(binder, &step);
    if (step_applies(&step, LANE_mov) && step.src[0][0] == step.dst[0])
        return;
    executable->steps.at[executable->steps.count++] = (BoundStep){step};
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

void strip_steps(Binder *binder, Steps steps)
{
    EACH(step, steps) {
        if (is_wanted(binder, step))
            append(binder, *step);
        else if (step_is_marker(step))
            append_without_marker(binder, step);
        else if (step_is_input(step))
            note_absent(binder, step);
    }
}
