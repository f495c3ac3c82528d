/* Judges one trial: runs the new code, and where it differs, finds out whether the original allows that. */
#include "sim/verify/callees.h"
#include "sim/verify/comparison.h"
#include "sim/verify/synchronisation.h"

Side *new_side(Comparison *c, RunKind kind, const Observers *observers)
{
    Side *side = side_new(&c->setup, kind, observers, c->options.rows, &c->changes);

    side->guide = c->original ? c->original : side;
    return side;
}

/* Returns the work that it took. */
static u64 run_plainly(Comparison *c, Side *side, bool is_traced)
{
    const Coverage *coverage = &c->coverage[!side->is_original];
    const u64 before = coverage->work;

    if (is_traced)
        side->follower = (Follower){&c->flow, flow_step};
    side_start(side);
    if (is_traced)
        flow_begin_run(&c->flow, side->waves, &side->bindings, side->is_original);
    side_finish(side);
    side->follower = (Follower){0};
    c->work += (coverage->work - before) * (is_traced ? TRACE_COST : 1);
    return coverage->work - before;
}

WaveStatus run_original(Comparison *c, const Trial *trial)
{
    setup_set_trial(&c->setup, trial);
    c->original->step_limit = trial->step_limit;
    if (trial->is_traced)
        flow_begin_trial(&c->flow);
    c->original_work = run_plainly(c, c->original, trial->is_traced);
    return side_status(c->original);
}

const Shadow *run_shadow(Comparison *c, ShadowReach reach)
{
    if (!c->shadow)
        c->shadow = shadow_new(new_side(c, RUN_FREE_ORIGINAL, NULL), c->options.placeholders_are_inputs);
    c->shadow->side->step_limit = c->original->step_limit;
    c->shadow->ends_once_void = reach == UNTIL_VOID;
    shadow_run(c->shadow);
    c->work += SHADOW_COST * c->original_work;
    return c->shadow;
}

static TrialResult voided_by(Comparison *c, ExcuseId excuse)
{
    c->voided = excuse;
    return TRIAL_VOID;
}

/* The values agree, but generic code may still have made them poison, or done something undefined on the way. */
static TrialResult judge_new_poison(Comparison *c, TrialResult so_far)
{
    if (!c->setup.trial->checks_poison || c->original->trapped || !c->may_have_new_poison)
        return so_far;
    if (!c->new_shadow)
        c->new_shadow = shadow_new(new_side(c, RUN_POISONED_NEW, NULL), c->options.placeholders_are_inputs);
    Shadow *theirs = c->new_shadow;
    theirs->side->step_limit = c->changed->step_limit;
    shadow_run(theirs);
    if (!theirs->voided && !theirs->has_poison)
        return so_far;
    const Shadow *ours = so_far == TRIAL_SAME ? run_shadow(c, UNTIL_VOID) : c->shadow;
    if (ours->voided || ours->is_steered)
        return so_far;

    const Wave *stopped = theirs->side->stopped;
    const Difference difference =
        theirs->voided ? (Difference){DIFFERS_IN_POISON, stopped ? __builtin_ctzll(stopped->faulty_lanes) : -1,
                                      .serials = {0, theirs->voided_at}, .deed = excuse_of(theirs->voided)->text}
                       : find_new_poison(ours, theirs);
    if (!difference.kind)
        return so_far;
    c->difference = difference;
    return TRIAL_FAILS;
}

static bool has_fault(const Side *side, FaultId fault) { return side->faults.kinds >> fault & 1; }

static bool rearranges(const Comparison *c)
{
    return has_fault(c->original, FAULT_rearranging_descriptor) || has_fault(c->changed, FAULT_rearranging_descriptor);
}

/* Lanes that call apart race with each other's callees, and a callee that only reads may be called less often. */
static bool callees_may_mislead(const Callees *ours, const Callees *theirs)
{
    return ours && theirs &&
           (ours->is_divergent || theirs->is_divergent || (ours->has_readers && ours->total != theirs->total));
}

static u32 untried_wishes(const Comparison *c)
{
    const Trial *trial = c->setup.trial;
    u32 wishes = c->shadow->wishes;

    if (rearranges(c))
        wishes |= TAME_DESCRIPTORS;
    if (callees_may_mislead(c->original->callees, c->changed->callees) ||
        (c->original->callees && !c->changed->callees && c->original->callees->has_readers))
        wishes |= TAME_CALLEES;
    if (trial->callees == CALLEES_IDLE)
        wishes &= ~(u32)(TAME_CALLEES | TAME_CONSTANTS);
    return wishes & ~(u32)trial->tamed;
}

/* Memory ignores the bits above an address's own, but an aperture or a descriptor that is made of one does not. */
static ExcuseId late_void(const Comparison *c)
{
    const Side *original = c->shadow->side;

    if (original->log.has_wide_access &&
        (original->program->uses_apertures || has_fault(c->changed, FAULT_rearranging_descriptor)))
        return EXCUSE_wide_address;
    if (original->trapped && c->changed->stopped &&
        (c->setup.wave_count > 1 || wave_exec(original->trapped) != c->setup.lanes[0]))
        return EXCUSE_trap_order;
    return EXCUSE_none;
}

static TrialResult judge_difference(Comparison *c, bool values_agree)
{
    const Shadow *shadow = run_shadow(c, rearranges(c) ? TO_THE_END : UNTIL_VOID);

    c->wishes = untried_wishes(c);
    if (shadow->voided && c->wishes & TAME_DESCRIPTORS)
        return TRIAL_WILD;
    /* Nothing is held against accesses that the original's own undefined behaviour would excuse. */
    if (shadow->voided)
        return values_agree ? TRIAL_SAME : voided_by(c, shadow->voided);
    if (shadow->side->stopped)
        return TRIAL_UNUSABLE;
    c->difference = find_difference(shadow->side, c->changed, shadow, &c->doubts);
    if (!c->difference.kind && !c->doubts.varying.count) {
        if (c->doubts.frozen_differs)
            return judge_frozen_words(c);
        return c->difference.excuse ? TRIAL_EXCUSED : TRIAL_SAME;
    }
    if (c->wishes)
        return TRIAL_WILD;
    if (late_void(c))
        return values_agree ? TRIAL_SAME : voided_by(c, late_void(c));
    if (!values_agree && c->sync && race_may_explain_difference(c->sync, c))
        return voided_by(c, EXCUSE_race);
    if (!c->difference.kind)
        return judge_varying_words(c);
    return shadow->is_steered ? judge_other_paths(c) : TRIAL_FAILS;
}

TrialResult judge_sides(Comparison *c)
{
    c->changed->step_limit = patience_after(c->original->steps);
    run_plainly(c, c->changed, c->setup.trial->is_traced);
    if (side_status(c->changed) == WAVE_UNSUPPORTED)
        return TRIAL_UNSUPPORTED;
    const DifferenceKind kind = find_difference(c->original, c->changed, NULL, NULL).kind;
    return kind ? judge_difference(c, kind >= DIFFERS_IN_ACCESS) : TRIAL_SAME;
}

/* The original has just ended on the setup's trial. */
static TrialResult judge_changed(Comparison *c)
{
    TrialResult result = judge_sides(c);

    if (result == TRIAL_FAILS && c->difference.needs_values)
        result = judge_dropped_loads(c);
    return result <= TRIAL_EXCUSED ? judge_new_poison(c, result) : result;
}

TrialResult run_trial(Comparison *c, const Trial *trial)
{
    return run_original(c, trial) == WAVE_ENDED ? judge_changed(c) : TRIAL_UNUSABLE;
}

Outcome run_both(Comparison *c, const Trial *trial)
{
    const u64 work_before = c->work;

    run_original(c, trial);
    const Side *original = c->original;
    const Wave *stopped = original->trapped && trial->avoids_traps ? original->trapped : original->stopped;
    Outcome outcome = {TRIAL_SAME,
                       .stop = WAVE_ENDED,
                       .lanes = c->setup.lanes[0],
                       .followed_lane = c->setup.followed_lane,
                       .coverage = c->changed ? &c->coverage[1] : NULL,
                       .steps = original->steps,
                       .budget = work_budget(c)};

    if (stopped) {
        outcome.result = stopped->status == WAVE_UNSUPPORTED ? TRIAL_UNSUPPORTED : TRIAL_UNUSABLE;
        outcome.stop = stopped->status;
        outcome.excuse = stopped->excuse;
        outcome.why = stopped->why;
        outcome.faulty_lanes = stopped->faulty_lanes & outcome.lanes;
    } else if (c->changed) {
        outcome.result = judge_changed(c);
        outcome.excuse = outcome.result == TRIAL_VOID ? c->voided : c->difference.excuse;
        outcome.wishes = c->wishes;
    }
    outcome.work = c->work - work_before;
    return outcome;
}
