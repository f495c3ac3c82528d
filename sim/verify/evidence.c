#include "sim/verify/evidence.h"

enum {
    ROUNDS_PER_TRIAL = 4,
    FIRST_LOOK = 64, /* rounds, after which a comparison that shows nothing is given up */
    VOID_SHARE = 4,  /* with one in so many differing and void, a match would mean too little */
    MOST_PROBES = 8,
    LAST_LOOK = 16,    /* rounds, that may follow the first difference whatever the budget */
    FEWEST_TRIALS = 8, /* until so many count, the work may be a multiple of the budget */
    OVERDRAFT = 4,
    KERNEL_FACTOR = 8, /* of the trials, while a kernel has used so small a share of the budget: */
    CHEAP_SHARE = 64,
};

static bool can_show_nothing(const Evidence *evidence, const Comparison *c)
{
    if (!evidence->counted)
        return true;
    if (evidence->has_shown_something || !c->changed)
        return false;
    const Program *program = c->changed->program;
    return coverage_count(&c->coverage[1]) + 1 == program->own_sources && !program->has_stores;
}

/* A kernel's arguments have one value in a trial, where a function's have one for each lane. */
static u64 trials_wanted(const Evidence *evidence, const Comparison *c)
{
    const bool is_cheap_kernel = c->setup.domain.is_kernel && c->changes.any && c->work < work_budget(c) / CHEAP_SHARE;
    return (u64)evidence->wanted * (is_cheap_kernel ? KERNEL_FACTOR : 1);
}

/* A difference in the last trials leaves no later one to look for a defined value in. */
static bool awaits_probes(const Evidence *evidence, const Comparison *c, const Trial *next)
{
    if (evidence->has_shown_defined || !(evidence->excused || evidence->has_been_void))
        return false;
    return evidence->probes[0] + evidence->probes[1] < MOST_PROBES &&
           next->round < evidence->first_difference + LAST_LOOK && c->work <= work_budget(c) * OVERDRAFT;
}

/* The sides have differed in the first trials, which were so costly that the budget has no room to repeat them. */
static bool awaits_taming(const Evidence *evidence, const Trial *next)
{
    return evidence->was_wild && next->round == evidence->round && !evidence->counted;
}

bool evidence_suffices(const Evidence *evidence, const Comparison *c, const Trial *next)
{
    const u64 wanted = trials_wanted(evidence, c);

    if (awaits_probes(evidence, c, next) || awaits_taming(evidence, next))
        return false;
    if (evidence->counted >= wanted || next->round >= wanted * ROUNDS_PER_TRIAL + FIRST_LOOK)
        return true;
    if (c->changed && c->work > work_budget(c) * (evidence->counted < FEWEST_TRIALS ? OVERDRAFT : 1))
        return true;
    return next->round == FIRST_LOOK && evidence->round < FIRST_LOOK && can_show_nothing(evidence, c);
}

/* Where the sides have differed, a match needs some value that the original defines. */
static void look_for_defined_value(Evidence *evidence, Comparison *c, const Outcome *outcome)
{
    const bool has_one_lane = __builtin_popcountll(outcome->lanes) == 1;

    if (evidence->has_shown_defined || !(evidence->excused || evidence->has_been_void))
        return;
    if (outcome->result == TRIAL_SAME && !shows_something(c->original, NULL))
        return;
    if (outcome->result == TRIAL_SAME && evidence->probes[has_one_lane]++ >= MOST_PROBES)
        return;
    const Shadow *shadow = outcome->result == TRIAL_SAME ? run_shadow(c, UNTIL_VOID) : c->shadow;
    evidence->has_shown_defined = !shadow->voided && shows_something(shadow->side, shadow);
}

static void add_counted(Evidence *evidence, Comparison *c, const Outcome *outcome)
{
    evidence->counted++;
    evidence->voided -= evidence->round_is_void;
    if (outcome->result == TRIAL_EXCUSED) {
        evidence->excused++;
        evidence->excused_by[outcome->excuse]++;
        if (!evidence->voided)
            evidence->undefinedness = outcome->excuse;
    }
    if (!evidence->has_shown_something)
        evidence->has_shown_something = shows_something(c->original, NULL);
    look_for_defined_value(evidence, c, outcome);
}

void evidence_add(Evidence *evidence, Comparison *c, const Trial *trial, Outcome *outcome)
{
    if (trial->round != evidence->round)
        evidence->round_is_void = false;
    evidence->round = trial->round;
    evidence->was_wild = outcome->result == TRIAL_WILD;
    if (!evidence->excused && !evidence->has_been_void)
        evidence->first_difference = trial->round;
    if (outcome_counts(outcome)) {
        add_counted(evidence, c, outcome);
    } else if (outcome->result == TRIAL_VOID && !evidence->round_is_void) {
        evidence->round_is_void = evidence->has_been_void = true;
        evidence->voided++;
        evidence->voided_by[outcome->excuse]++;
        evidence->undefinedness = outcome->excuse;
    } else if (outcome->stop != WAVE_ENDED && !evidence->round_is_void) {
        evidence->voided_by[outcome->excuse]++;
        evidence->obstacle = outcome->why;
        evidence->runs_on = outcome->stop == WAVE_OUT_OF_STEPS;
    }
    outcome->has_shown_defined = evidence->has_shown_defined;
}

static const char *why_inconclusive(const Evidence *evidence, Arena *arena)
{
    const char *undefinedness = excuse_of(evidence->undefinedness)->text;
    const u32 judged = evidence->voided + evidence->counted;

    if (!judged)
        return arena_printf(arena, "no trial was usable: %s%s",
                            evidence->runs_on ? "the original never ended, as " : "",
                            evidence->obstacle ? evidence->obstacle : "none was asked for");
    if (evidence->counted && !evidence->has_shown_something)
        return "nothing is observed: no store, and no register at an exit";
    if (evidence->excused + evidence->voided && !evidence->has_shown_defined)
        return arena_printf(arena, "the sides differ, but only where the original is undefined: %s", undefinedness);
    if (evidence->voided * VOID_SHARE >= judged)
        return arena_printf(arena, "the sides differ in %u of %u trials, but the original is undefined in those: %s",
                            evidence->voided, judged, undefinedness);
    return NULL;
}

Judgement evidence_conclude(const Evidence *evidence, const Comparison *c, Arena *arena)
{
    const char *why = why_inconclusive(evidence, arena);

    if (!why && c->changes.any && !some_change_ran(&c->changes, c->coverage))
        return (Judgement){VERDICT_INCONCLUSIVE, "nothing that changed ever ran", .change_never_ran = true};
    return (Judgement){why ? VERDICT_INCONCLUSIVE : VERDICT_MATCH, why,
                       .shows_nothing = evidence->counted && !evidence->has_shown_something};
}

void evidence_report(const Evidence *evidence, Arena *arena, Judgement *judgement)
{
    judgement->trials = evidence->counted + (judgement->verdict == VERDICT_MISMATCH);
    for (ExcuseId id = EXCUSE_none + 1; id < EXCUSE_COUNT; id++) {
        if (evidence->excused_by[id])
            PUSH(arena, judgement->excuses, {excuse_of(id)->name, false, evidence->excused_by[id]});
        if (evidence->voided_by[id])
            PUSH(arena, judgement->excuses, {excuse_of(id)->name, true, evidence->voided_by[id]});
    }
}
