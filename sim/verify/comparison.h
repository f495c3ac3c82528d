/* The state of a comparison, shared by the trial loop and the search for a simple counterexample. */
#pragma once

#include "sim/verify/compare.h"
#include "sim/verify/verify.h"

struct Comparison {
    Arena arena;
    VerifyOptions options;
    Stage stage;
    Side *original, *changed;
    Shadow *shadow; /* made at the first difference */
    Side *leaning;  /* the original again, for draws of its approximations */
    Side *watched[2];
    Trial samples[MOST_SAMPLES + 1];
    u32 sample_count;
    u64 sample_steps;      /* the most that the original took on one */
    Difference difference; /* of the last trial judged */
};

typedef enum {
    TRIAL_SAME,
    TRIAL_EXCUSED, /* the sides differ, but within the original's freedoms */
    TRIAL_VOID,    /* they differ, but the original's behaviour turns out to be undefined */
    TRIAL_FAILS,
    TRIAL_UNSUPPORTED,
    TRIAL_UNUSABLE, /* the original did not end well */
} TrialResult;

TrialResult run_trial(Comparison *comparison, const Trial *trial);
/* Simplifies the trial in samples[THE_COUNTEREXAMPLE], which must fail, and describes it. */
void explain_failure(Comparison *comparison, Arena *arena, Judgement *judgement);
