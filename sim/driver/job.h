/* The units of a batch: a job is one file, or one of its RUN lines, and a task is one of its functions. */
#pragma once

#include "sim/driver/judge.h"
#include "sim/driver/skip.h"
#include "sim/driver/status.h"

/* Which functions get tasks. */
typedef struct {
    const char *function; /* NULL for all */
    u32 shard, shards;    /* the first counts from 1 */
    bool is_launched;     /* without a name, it is the only function or the only kernel */
} Selection;

typedef struct {
    Arena arena;
    const char *name;
    Status status;
    const char *error; /* with its place */
    Result result;
    const char *text;     /* for work that gives no Result */
    bool is_finding;      /* fuzzing keeps it */
    Compilation *reduced; /* that the result is of, in place of the job's; closed with the task */
    bool is_done;
} Task;

typedef struct {
    Arena arena;
    u32 index;
    const char *path;
    u32 run_line; /* that asks for it, or 0 */
    Selection selection;
    Skip skip;
    const char *error;
    const char *warning;
    /* One or the other, freed with the job. */
    Module *module;
    Compilation *compilation;
    VEC(Task) tasks;
    u32 functions;           /* whether selected or not */
    bool has_named_function; /* the selection's, in whichever shard */

    u32 started, delivered; /* tasks */
    bool is_loaded;
} Job;

/* Each sets the job's error, or adds a task for each selected function. */
void job_read_module(Job *job, TargetName target);
void job_compile(Job *job, const Optimizer *optimizer, InputFile file);
/* Whether it has an error, a skip or a lack of functions to report. */
bool job_has_own_outcome(const Job *job);
void job_free(Job *job);

void task_judge(Task *task, JudgeSettings settings, Compilation *compilation);
/* May be called again. */
void task_free(Task *task);
