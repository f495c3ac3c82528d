/* The waves that the passes aim for, the registers that allows, and what came of it. */
#pragma once

#include "opt/pass.h"

/* What the user asked for. */
typedef struct {
    u32 waves; /* 0 for the next step */
    bool has_vgpr_limit;
    u32 vgpr_limit; /* 0 for as few as can be had */
} Request;

static inline u32 request_vgprs(Request request) { return request.has_vgpr_limit ? request.vgpr_limit : NO_VGPR_LIMIT; }

typedef enum {
    GOAL_NONE,    /* nothing was asked, and no register stands in the way of a wave */
    GOAL_BLOCKED, /* something other than registers does */
    GOAL_MET,     /* before the passes ran */
    GOAL_OPEN,
} GoalState;

typedef struct {
    GoalState state;
    u32 vgpr_limit; /* as request_vgprs gives it */
    Demand demand;  /* with the registers that the function would be given as it is */
    u32 waves;      /* 0 where only a number of VGPRs is asked for */
    Budget budget;
    u32 sgpr_pressure; /* the most that costs no wave and no further spill */
} Goal;

Goal goal_of(const Function *function, Request request);
bool goal_allows(const Goal *goal, Target target, Pressure allocated);

/* Runs the passes on a copy of the function, which the caller frees. */
typedef Function *Attempt(void *context, Limits limits);

typedef struct {
    Limits limits;     /* that reach the goal; not set where none does */
    Function *nearest; /* then, the attempt that came closest, to free; or NULL */
} Plan;

Plan goal_plan(const Goal *goal, const Function *function, Attempt *attempt, void *context);

/* One line for the user, in the function's arena; NULL where there was no goal. `function` is the passes' result. */
const char *goal_outcome(const Goal *goal, const Plan *plan, Function *function);
u32 goal_waves_with(const Goal *goal, Target target, Pressure allocated);
