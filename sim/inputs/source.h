/* Where trials come from. A source hears how each of its trials went, and may choose the next one by that. */
#pragma once

#include "sim/exec/coverage.h"
#include "sim/inputs/flow.h"

/* The budget has this much for each trial that is asked for. Smaller trials are limited by their number. */
enum { WORK_PER_TRIAL = 600000 };

typedef enum {
    TRIAL_SAME,
    TRIAL_EXCUSED, /* the sides differ, but within the original's freedoms */
    TRIAL_VOID,    /* they differ, but the original's behaviour turns out to be undefined */
    TRIAL_WILD,    /* they differ, but the trial must be tamed before that counts */
    TRIAL_FAILS,
    TRIAL_UNSUPPORTED,
    TRIAL_UNUSABLE, /* the original did not end well */
} TrialResult;

typedef struct {
    TrialResult result;
    ExcuseId excuse;  /* behind an excused or a void trial, or one that the original's undefined behaviour stopped */
    WaveStatus stop;  /* WAVE_ENDED unless the original made the trial unusable */
    const char *why;  /* it stopped */
    u64 lanes;        /* that the first wave started with */
    u64 faulty_lanes; /* of those, the ones that stopped it */
    u32 followed_lane;
    u32 wishes;               /* for a wild trial: the ways to tame it */
    bool has_shown_defined;   /* this trial or an earlier one is known to have shown a defined value */
    const Coverage *coverage; /* of the new code, over all trials so far; NULL where there is none */
    u64 steps;                /* of the original's longest wave */
    u64 work, budget;         /* of this trial and for them all, as Coverage counts it */
} Outcome;

static inline bool outcome_counts(const Outcome *outcome) { return outcome->result <= TRIAL_EXCUSED; }

/* An implementation has this as its first member. */
typedef struct TrialSource TrialSource;
struct TrialSource {
    /* NULL once it has no more. The trial stays valid until the next call. */
    const Trial *(*next)(TrialSource *source);
    /* Returns whether the next trial is another try at this one. May be NULL. */
    bool (*learn)(TrialSource *source, const Outcome *outcome);
};

/* all_sources.c: the four below in turns. Where nothing has changed, there is nothing to search for. */
TrialSource *all_sources(Arena *arena, const Setup *setup, InputFlow *flow, bool has_changes);
/* random_source.c: draws trials from the seed, and bends those that say nothing. */
TrialSource *random_source(Arena *arena, const Setup *setup);
TrialSource *launch_source(Arena *arena, const Setup *setup, const InputFlow *flow);
TrialSource *loop_source(Arena *arena, const Setup *setup, const InputFlow *flow, const Seed *seed);
TrialSource *search_source(Arena *arena, const Setup *setup, InputFlow *flow);
/* Gives the search a trial to start from, which has just been traced. */
void search_offer(TrialSource *search, const Trial *trial);
/* stored.c: gives the one trial that trial_json wrote, or none if the text is damaged. `given` takes its values. */
TrialSource *stored_source(Arena *arena, const InputDomain *domain, const char *json, struct Given *given);
/* The trial must have run with its generator's `given` recording. NULL where it read too much. */
const char *trial_json(Arena *arena, const Trial *trial);
