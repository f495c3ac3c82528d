/* Lowering computes into temporaries and then moves. This has the step that computes write to the register at once. */
#include "sim/exec/simplify.h"

/* A form gives the low half of its mask before it computes the high one. Only its third operand can be a mask. */
static bool spoils_operand(const Step *form, const Step *move)
{
    const u32 to = move->dst[0];
    const bool is_read = to == form->src[0][0] || to == form->src[0][1] || to == form->src[1][0] ||
                         to == form->src[1][1] || to == form->src[2][1] || to == form->mask + 1;

    return is_read && move->src[0][0] == form->dst[0] && form->dst[1] != SLOT_ZERO;
}

static bool can_write_elsewhere(const Step *producer, StepFacts facts, const Step *move)
{
    if (producer->kind == STEP_MEMORY)
        return !producer->access->atomic && (producer->is_scalar || producer->mask == move->mask);
    if (!step_has(producer, STEP_IS_PURE))
        return false;
    if (move->is_scalar)
        return producer->is_scalar || !spoils_operand(producer, move);
    if (producer->mask == move->mask)
        return true;
    /* Its other word would be masked too. */
    return producer->mask == SLOT_ALL && !facts.needs_all_lanes;
}

/* Whether the register may be written before this step, whose reads and writes are listed. */
static bool can_pass(const Binder *binder, const Step *step, const Step *move)
{
    const u32 from = move->src[0][0], to = move->dst[0];

    if (!step_has(step, STEP_IS_STRAIGHT) || slots_hold(&binder->reads, to) || slots_hold(&binder->writes, to) ||
        slots_hold(&binder->writes, move->mask) || slots_hold(&binder->writes, move->mask + 1))
        return false;
    /* A scalar has no lanes to lose, so a step that reads the temporary can read the register instead. */
    const bool is_its_mask = from == step->mask || from == step->mask + 1;
    return !slots_hold(&binder->reads, from) || (move->is_scalar && step->kind == STEP_LANES && !is_its_mask);
}

static void replace(u32 *slots, u32 count, u32 from, u32 to)
{
    for (u32 i = 0; i < count; i++)
        if (slots[i] == from)
            slots[i] = to;
}

static void redirect(Binder *binder, u32 producer_at, u32 end, const Step *move)
{
    Executable *executable = binder->executable;
    Step *producer = &executable->steps.at[producer_at].step;
    const u32 from = move->src[0][0], to = move->dst[0];

    if (producer->kind == STEP_MEMORY) {
        Arena *arena = is_paged(&executable->program->steps) ? &binder->part : &executable->arena;
        Access *access = binder->facts[producer_at].owns_access ? (Access *)producer->access
                                                                : arena_copy(arena, producer->access, sizeof *access);
        replace(access->result, COUNT(access->result), from, to);
        producer->access = access;
        binder->facts[producer_at].owns_access = true;
    }
    replace(producer->dst, COUNT(producer->dst), from, to);
    if (!move->is_scalar)
        producer->mask = move->mask;
    for (u32 i = producer_at + 1; i < end; i++)
        for (u32 source = 0; source < STEP_SOURCES; source++)
            replace(executable->steps.at[i].step.src[source], 2, from, to);
}

/* `end` is the number of steps that have been kept so far. */
static bool coalesce(Binder *binder, u32 end, const Step *move)
{
    const Executable *executable = binder->executable;

    for (u32 at = end; at-- > end - MIN(end, FARTHEST_PRODUCER);) {
        const Step *step = &executable->steps.at[at].step;
        step_list_writes(&binder->scratch, step, &binder->writes);
        if (slots_hold(&binder->writes, move->src[0][0])) {
            if (slots_hold(&binder->writes, move->dst[0]) || !can_write_elsewhere(step, binder->facts[at], move))
                return false;
            redirect(binder, at, end, move);
            return true;
        }
        step_list_reads(&binder->scratch, step, executable->program->lanes, &binder->reads);
        if (!can_pass(binder, step, move))
            return false;
    }
    return false;
}

static bool moves_to_scalar_register(const Binder *binder, const Step *step)
{
    return step_applies(step, LANE_mov) && step->is_scalar && !BY_SLOT(binder->slots, step->dst[0]).is_temporary;
}

static bool join_scalar_moves(const Binder *binder, Step *first, const Step *second)
{
    if (!moves_to_scalar_register(binder, first) || !moves_to_scalar_register(binder, second) ||
        second->src[0][0] == first->dst[0])
        return false;
    first->lane_function = LANE_mov_b64;
    first->dst[1] = second->dst[0];
    first->src[0][1] = second->src[0][0];
    return true;
}

void coalesce_moves(Binder *binder)
{
    Executable *executable = binder->executable;
    u32 kept = 0;

    for (u32 i = 0; i < executable->steps.count; i++) {
        const StepFacts facts = binder->facts[i];
        const Step *step = &executable->steps.at[i].step;
        if (facts.is_dead || (facts.is_last_use && step_applies(step, LANE_mov) && coalesce(binder, kept, step)))
            continue;
        if (binder->options.is_launch && kept && join_scalar_moves(binder, &executable->steps.at[kept - 1].step, step))
            continue;
        binder->facts[kept] = facts;
        executable->steps.at[kept++] = executable->steps.at[i];
    }
    executable->steps.count = kept;
}
