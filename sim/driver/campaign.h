/* Fuzzing: makes functions, and keeps a few reduced examples of each way in which an optimizer fails on them. */
#pragma once

#include "sim/driver/batch.h"
#include "sim/driver/supply.h"

typedef struct {
    const Optimizer *optimizer;
    const Supply *supply;
    Strings files;         /* for the supply to mutate */
    JudgeSettings judging; /* its seed decides the functions too */
    Target target;
    u64 functions;
    u64 seconds; /* 0 for no limit */
    Selection selection;
    u32 threads;
} CampaignSettings;

typedef struct {
    BatchTotals batch;
    u32 causes;
    u32 opcodes;                    /* different ones in the new code, where the supply steers by them */
    u64 judged, undecided;          /* functions */
    const char *commonest_obstacle; /* of the undecided */
} CampaignTotals;

u32 campaign_jobs(const CampaignSettings *settings);
/* Each function's task is delivered with its verdict. Only one that `is_finding` is sure to have a whole result. */
CampaignTotals campaign_run(Arena *arena, const CampaignSettings *settings, Receiver receiver);
