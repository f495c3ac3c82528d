/* Works through the functions of many files on several threads, and hands the outcomes over in input order. */
#pragma once

#include "sim/driver/job.h"

typedef struct {
    const char *const *paths; /* NULL where jobs are known by their index alone */
    u32 jobs;
    Selection selection;
    u32 threads;
} Batch;

/* Called on any thread. `load` adds the job's tasks or sets its error. */
typedef struct {
    void (*load)(void *context, Job *job);
    void (*work)(void *context, const Job *job, Task *task);
    void *context;
} Worker;

/* `task` is NULL for a job with an error, a skip or no functions. Returns whether to go on. */
typedef bool Deliver(void *context, const Job *job, const Task *task);

/* Called on one thread at a time. */
typedef struct {
    Deliver *deliver;
    /* `jobs` counts the finished part of the one in hand too. */
    void (*advance)(void *context, double jobs, u64 functions);
    void *context;
} Receiver;

typedef struct {
    u64 functions; /* that were delivered */
    bool is_stopped, has_error, has_skip;
    bool has_named_function; /* the selection's, in whichever shard */
} BatchTotals;

BatchTotals batch_run(Batch batch, Worker worker, Receiver receiver);
/* Gives each function its Result under the optimizer. */
BatchTotals batch_judge(Batch batch, const Optimizer *optimizer, JudgeSettings settings, Receiver receiver);
