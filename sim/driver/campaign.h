/* Fuzzing: generates functions, and keeps one reduced example of each way in which an optimizer fails on them. */
#pragma once

#include "sim/driver/batch.h"

typedef struct {
    const Optimizer *optimizer;
    JudgeSettings judging; /* its seed decides the functions too */
    Target target;
    u64 functions;
    u64 seconds; /* 0 for no limit */
    Selection selection;
    u32 threads;
} CampaignSettings;

typedef struct {
    BatchTotals batch;
    u32 findings;
    u64 judged, undecided;          /* functions */
    const char *commonest_obstacle; /* of the undecided */
} CampaignTotals;

u32 campaign_jobs(const CampaignSettings *settings);
/* Each function's task is delivered with its verdict. Only a new finding has a `cause`, and is sure to have a whole
 * result. */
CampaignTotals campaign_run(Arena *arena, const CampaignSettings *settings, Receiver receiver);
