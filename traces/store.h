/* Recording runs and results, and reading one back. */
#pragma once

#include "traces/database.h"
#include "traces/record.h"

typedef struct {
    const char *label, *command, *mirsim_version, *llc_version;
    uint64_t seed;
    uint32_t trials;
} RunDescription;

typedef struct {
    const char *file;
    uint32_t line; /* 0 for the whole file */
    const char *reason, *detail;
} SkippedLine;

/* Each returns the new row's id. A result is committed before its call returns. */
int64_t store_begin_run(Database *db, const RunDescription *run);
int64_t store_result(Database *db, int64_t run, int64_t position, const Result *result);
void store_error(Database *db, int64_t run, int64_t position, const char *file, const char *message);
void store_skip(Database *db, int64_t run, int64_t position, const SkippedLine *skipped);
void store_finish_run(Database *db, int64_t run);
/* Deletes the program text that no result has any more. */
void store_drop_unused_content(Database *db);

/* Copies what `db` lacks from the file at `path`, and returns how many results that was. */
int64_t store_merge(Database *db, const char *path);

typedef struct {
    int64_t id;
    Result result; /* without metrics, changes and separate IR: each side's `program` is a whole file */
    uint32_t trials_asked;
    sqlite3_stmt *row; /* holds the text */
    TrialCount *counts;
} StoredResult;

/* With an id of 0, the latest mismatch, of `function` and in runs with `label` where they are given. */
bool store_load(Database *db, int64_t id, const char *function, const char *label, StoredResult *stored);
void stored_result_free(StoredResult *stored);

/* Checks that some run has this label or id. */
bool store_knows_run(Database *db, const char *selector);

/* SQL for the runs that a parameter selects: all for NULL, those with that label, or else the one with that id. */
#define SELECTED_RUNS(parameter) \
    "SELECT * FROM run WHERE " parameter " IS NULL OR label = " parameter " OR (id = " parameter \
    " AND NOT EXISTS (SELECT * FROM run WHERE label = " parameter "))"

#define IDENTITY "path, function, mcpu, mattr, flags"
#define LATEST_FIRST "ORDER BY started DESC, result.id DESC"

/* SQL for the ids of the latest result of each function in each configuration, among those runs. */
#define LATEST_RESULTS(parameter) \
    "SELECT id FROM (SELECT result.id, row_number() OVER (PARTITION BY " IDENTITY " " LATEST_FIRST ") AS age" \
    " FROM result JOIN (" SELECTED_RUNS(parameter) ") run ON run.id = run_id) WHERE age = 1"
