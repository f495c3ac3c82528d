/* Many instructions give a carry beside their result, and few carries are read by more than the next instruction. Flags
 * such as `dead` are not believed, since a launch must do what the hardware would with wrong ones. */
#include "sim/exec/rows.h"
#include "sim/exec/simplify.h"

enum { LONGEST_SEARCH = 256, MOST_FORKS = 8 };

/* Follows the paths from a step, for one slot. */
typedef struct {
    Binder *binder;
    const u32 *label_places;
    u32 slot, steps_left;
} Search;

static bool path_spares(Search *search, u32 at, u32 forks_left)
{
    Binder *binder = search->binder;

    for (; at < binder->executable->steps.count && search->steps_left; at++, search->steps_left--) {
        const Step *step = step_at(binder, at);
        step_list_reads(&binder->scratch, step, binder->executable->program->lanes, &binder->reads);
        if (slots_hold(&binder->reads, search->slot) || step->kind == STEP_CALL || step->kind == STEP_RETURN ||
            step->kind == STEP_RECONVERGE)
            return false;
        if (step->kind == STEP_END || (step_has(step, STEP_IS_STRAIGHT) && step_writes(binder, at, search->slot)))
            return true;
        if (step->kind == STEP_JUMP)
            at = search->label_places[step->label];
        else if (step_has(step, STEP_JUMPS) &&
                 (!forks_left || !path_spares(search, search->label_places[step->label], forks_left - 1)))
            return false;
    }
    return false;
}

/* Whether nothing from `from` on reads the mask that a step gives. False where that takes long to tell. */
static bool is_unread(Search search, const Step *giver, u32 from)
{
    for (u32 half = 0; half < step_result_words(giver); half++) {
        search.slot = giver->dst[half];
        search.steps_left = LONGEST_SEARCH;
        /* A wave that stops tells its EXEC. */
        if (search.slot - SLOT_EXEC < 2 || !path_spares(&search, from, MOST_FORKS))
            return false;
    }
    return true;
}

static bool has_source(const Step *step, u32 slot)
{
    for (u32 source = 0; source < STEP_SOURCES; source++)
        if (slot != SLOT_ZERO && (step->src[source][0] == slot || step->src[source][1] == slot))
            return true;
    return false;
}

/* With the same operands and lanes, neither of which the first changes. */
static bool are_twins(const Step *first, const Step *second)
{
    for (u32 half = 0; half < 2; half++)
        if (has_source(first, first->dst[half]) || first->dst[half] - first->mask < 2)
            return false;
    return !memcmp(first->src, second->src, sizeof first->src) && first->k == second->k && first->mask == second->mask;
}

/* Whether these three steps are a carry, its sum, and the sum of the next words with that carry. */
static bool are_one_sum(const Binder *binder, const BoundStep *steps)
{
    const Step *carry = &steps[0].step, *low = &steps[1].step, *high = &steps[2].step;

    if (!step_applies(carry, LANE_add_carry) || !step_applies(low, LANE_add) || !step_applies(high, LANE_add3))
        return false;

    const StepForm *of_carry = form_of(binder, &steps[0]), *of_low = form_of(binder, &steps[1]),
                   *of_high = form_of(binder, &steps[2]);
    if (!of_carry || !of_low || !of_high || of_high->operands[2] != SHAPE_MASK ||
        of_carry->operands[0] != of_low->operands[0])
        return false;
    const bool has_like_words = of_high->operands[0] == of_low->operands[0] || high->src[0][0] == SLOT_ZERO;
    return has_like_words && are_twins(carry, low) && high->mask == low->mask &&
           !memcmp(high->src[2], carry->dst, sizeof carry->dst) && high->src[0][0] != carry->dst[0] &&
           high->src[0][0] != carry->dst[1] && !has_source(high, low->dst[0]) && high->dst[0] != low->dst[0];
}

static BoundStep joined_sum(const Binder *binder, const BoundStep *steps)
{
    BoundStep sum = steps[1];
    const Step *high = &steps[2].step;

    sum.run = form_handler(binder, LANE_add_u64, form_of(binder, &sum)->operands[0]);
    sum.step.lane_function = LANE_add_u64;
    sum.step.dst[1] = high->dst[0];
    sum.step.src[0][1] = high->src[0][0];
    sum.step.src[1][1] = high->src[1][0];
    return sum;
}

/* A comparison is made for its mask alone, and so is not worth a search. */
static bool gives_spare_mask(const Binder *binder, u32 at)
{
    const BoundStep *bound = &binder->executable->steps.at[at];
    const bool has_other_result = bound[1].step.serial == bound->step.serial && bound[1].step.kind == STEP_LANES;
    const StepForm *form = has_other_result ? form_of(binder, bound) : NULL;

    return form && form->result == SHAPE_MASK;
}

void drop_unread_carries(Binder *binder)
{
    Executable *executable = binder->executable;
    BoundStep *steps = executable->steps.at;
    u32 *label_places = NEW(&binder->scratch, u32, executable->program->label_count);
    const Search search = {binder, label_places};

    binder->facts = NEW(&binder->scratch, StepFacts, executable->steps.count);
    for (u32 at = 0; at < executable->steps.count; at++)
        if (steps[at].step.kind == STEP_LABEL)
            label_places[steps[at].step.label] = at;
    for (u32 at = 0; at + 2 < executable->steps.count; at++) {
        if (are_one_sum(binder, steps + at) && is_unread(search, &steps[at].step, at + 3)) {
            steps[at + 1] = joined_sum(binder, steps + at);
            binder->facts[at].is_dead = binder->facts[at + 2].is_dead = true;
            at += 2;
        } else {
            binder->facts[at].is_dead = gives_spare_mask(binder, at) && is_unread(search, &steps[at].step, at + 1);
        }
    }
    drop_dead_steps(binder);
}

/* The second of twins keeps its own handler, for a jump that lands on it. */
void join_twins(Executable *executable)
{
    EACH(bound, executable->steps)
        for (const Twins *twins = executable->rows->twins; twins->both && bound < &LAST(executable->steps); twins++)
            if (bound->run == twins->first && bound[1].run == twins->second && are_twins(&bound->step, &bound[1].step))
                bound->run = twins->both;
}
