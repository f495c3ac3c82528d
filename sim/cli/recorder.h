/* Where verdicts go: the database first, then standard output and JUnit XML, and a summary at the end. */
#pragma once

#include "sim/cli/cli.h"
#include "traces/junit.h"
#include "traces/store.h"

typedef struct {
    const Options *options;
    Database db;
    i64 run, position;
    Junit junit;
    u64 counts[VERDICT_COUNT], errors, empty_files;
    u64 skips[SKIP_KINDS], skip_total;
    u64 known_alarms;
    double started;
} Recorder;

/* Reports its own failure. No output may replace one of `inputs`. */
bool recorder_begin(Recorder *recorder, const Options *options, Strings inputs);
/* A Deliver, with the recorder as its context. */
bool recorder_deliver(void *context, const Job *job, const Task *task);
/* Adds to the summary alone. */
void recorder_count(Recorder *recorder, const Result *result);
Status recorder_end(Recorder *recorder, Status status);

/* Judges the files, and records all of it. */
Status record_files(const Options *options, const Optimizer *optimizer, Strings paths, Strings inputs);
/* The same for the command's operands, under the optimizer that its options choose. */
Status record_operands(const Options *options);
