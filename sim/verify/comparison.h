/* The state of a comparison, shared by the trial loop, the judging of one trial and the search for a simple one. */
#pragma once

#include "sim/inputs/given.h"
#include "sim/inputs/source.h"
#include "sim/verify/changes.h"
#include "sim/verify/compare.h"
#include "sim/verify/verify.h"

enum { SHADOW_COST = 10, TRACE_COST = 2 }; /* in plain runs */

struct Comparison {
    Arena arena;
    VerifyOptions options;
    Program *programs[2]; /* the original's, then the new code's */
    Origins origins;
    Setup setup;
    Coverage coverage[2]; /* of `original` and `changed` */
    Changes changes;
    InputFlow flow;
    Side *original, *changed;
    Shadow *shadow;         /* made at the first difference */
    Shadow *new_shadow;     /* for the new code's poison */
    Shadow *thawed;         /* the original again, with other frozen values */
    Side *drawn;            /* the original again, for draws of its errors and choices */
    Side *watched;          /* either side again, for observers */
    struct SyncCheck *sync; /* NULL where the original has no barrier, fence or atomic */
    Trial samples[MOST_SAMPLES + 1];
    u32 sample_count;
    u64 sample_steps; /* the most that the original took on one */
    Given given;      /* of the counterexample */
    u32 culprit;      /* the serial of the original's instruction behind it, or 0 */
    bool may_have_new_poison;
    u64 work;          /* of all runs, as Coverage counts it */
    u64 original_work; /* of the original's last plain run */

    /* Of the last trial judged. */
    Difference difference;
    Doubts doubts;
    ExcuseId voided;
    u32 wishes; /* ways to tame it that have not been tried */
};

enum { LEAST_BUDGET = 64 }; /* in trials */

/* judge.c */
Side *new_side(Comparison *comparison, RunKind kind, const Observers *observers);
/* Waterfall and compare-and-swap loops run once for each lane, and expansions are long. */
static inline u64 patience_after(u64 original_steps) { return original_steps * 200 + 100000; }
WaveStatus run_original(Comparison *comparison, const Trial *trial);
/* Of a run that turns out void, only why is known unless it goes `TO_THE_END`. */
typedef enum { UNTIL_VOID, TO_THE_END } ShadowReach;
const Shadow *run_shadow(Comparison *comparison, ShadowReach reach);
Outcome run_both(Comparison *comparison, const Trial *trial);
static inline u64 work_budget(const Comparison *c)
{
    return (u64)MAX(c->options.trials, LEAST_BUDGET) * WORK_PER_TRIAL;
}
/* The same for a trial that no source waits to hear of. */
TrialResult run_trial(Comparison *comparison, const Trial *trial);

/* Once the original has ended on the trial. Every load that may be dropped counts as needed. */
TrialResult judge_sides(Comparison *comparison);

/* draws.c: each judges what the shadow could not, and sets `difference` or `voided`. */
TrialResult judge_varying_words(Comparison *comparison);
TrialResult judge_other_paths(Comparison *comparison);
/* dropped_loads.c */
TrialResult judge_dropped_loads(Comparison *comparison);
/* frozen.c */
TrialResult judge_frozen_words(Comparison *comparison);

/* shrink.c: simplifies the trial in samples[THE_COUNTEREXAMPLE], which must fail, and runs it again. */
void shrink_failure(Comparison *comparison);
bool is_free_input(const Side *side, const Input *input);
u32 kernarg_word(const Setup *setup, u32 word);
/* explain.c and culprit.c: describe that trial. */
void explain_failure(Comparison *comparison, Arena *arena, Judgement *judgement);
void find_culprits(Comparison *comparison, Arena *arena, Counterexample *counterexample);
