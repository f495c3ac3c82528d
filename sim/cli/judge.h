/* From one function to its result, under each of the three optimizers: a given file, mirsim's passes and llc. */
#pragma once

#include "sim/cli/batch.h"

/* Runs the chosen passes in place. Returns the error that stopped them, or NULL. */
const char *optimize(const Options *options, Function *function);

/* Hashes the job's IR, once for all its functions. */
void job_hash_ir(const Options *options, Job *job);
/* Either side may be NULL, where the file lacks the function. */
Judgement judge_pair(const Options *options, const Job *job, Task *task, const Function *original,
                     const Function *changed, VerifyOptions how);

/* Steps of a Batch. The first works on `original`, and the second on `compilation`. */
void judge_own_passes(const Options *options, const Job *job, Task *task);
void judge_llc(const Options *options, const Job *job, Task *task);

/* Readies a job for one of those, by whether the options name an llc. */
void job_load_text(const Options *options, Job *job, const char *text, size_t length, bool uses_llc);
