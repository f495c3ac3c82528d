/* Works through the functions of many files on several threads, and hands the outcomes over in input order. */
#pragma once

#include "sim/cli/cli.h"
#include "traces/record.h"

/* One function. */
typedef struct {
    Arena arena;
    const char *name;
    const char *error; /* with its place */
    Result result;
    const char *text; /* for commands that print no Result */
    Status status;
    bool is_done;
} Task;

typedef struct {
    const Module *module;
    Content content;
} HashedIr;

/* One file. */
typedef struct {
    Arena arena;
    u32 index;
    void *context; /* the batch's */
    const char *path;
    const char *error;
    const char *warning;
    Module *original, *changed; /* freed with the job */
    LlcCache *compilation;      /* likewise */
    HashedIr ir[2];
    VEC(Task) tasks;
    u32 started, delivered;
    u32 functions; /* whether chosen or not */
    bool is_loaded, has_named_function;
} Job;

typedef struct {
    /* On any thread. `load` adds the job's tasks or sets its error. */
    void (*load)(const Options *options, Job *job);
    void (*work)(const Options *options, const Job *job, Task *task);
    /* On one thread at a time; `task` is NULL for a job with an error or without functions. Returns whether to go on.
     */
    bool (*deliver)(void *context, const Job *job, const Task *task);
} Batch;

bool job_shard_has(const Job *job, const Options *options, const char *name);
/* Adds a task unless --function or --shard leaves it out. */
void job_add_task(Job *job, const Options *options, const char *name);
/* A `load` that reads the file into `original`. */
void job_load_module(const Options *options, Job *job);
/* A `deliver` that prints each task's text. */
bool deliver_text(void *context, const Job *job, const Task *task);

/* The operands, with each folder replaced by its files that end in .mir, or also in .ll. A folder that
 * gives none stays, and becomes an error of the batch. */
Strings find_inputs(Arena *arena, Strings operands, bool with_ir);
/* Reports errors itself, and returns the worst status. Where `paths` is NULL, jobs are known by their index alone. */
Status batch_run(const Options *options, const Batch *batch, const char *const *paths, u32 count, void *context);
/* The same over the command's operands. */
Status batch_run_operands(const Options *options, const Batch *batch);
