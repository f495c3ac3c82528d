/* Where verdicts go: the database first, then standard output and JUnit XML, and a summary at the end. */
#pragma once

#include "sim/cli/batch.h"
#include "traces/junit.h"
#include "traces/store.h"

typedef struct {
    const Options *options;
    Database db;
    i64 run, position;
    Junit junit;
    u64 counts[VERDICT_COUNT], errors, empty_files;
    double started;
} Recorder;

/* Reports its own failure. No output may replace one of `inputs`. */
bool recorder_begin(Recorder *recorder, const Options *options, Strings inputs, bool uses_llc);
/* A Batch's `deliver`, with the recorder as its context. */
bool recorder_deliver(void *context, const Job *job, const Task *task);
/* Adds to the summary alone. */
void recorder_count(Recorder *recorder, const Result *result);
Status recorder_end(Recorder *recorder, Status status);

/* All three, around a batch over the command's operands. */
Status record_batch(const Options *options, const Batch *batch, bool uses_llc);
