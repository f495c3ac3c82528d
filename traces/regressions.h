/* What got worse between the runs that two labels or ids select, and how far that can be trusted. */
#pragma once

#include "traces/database.h"

typedef struct {
    int64_t registers; /* more than so many further registers in one file */
    int64_t waves;     /* more than so many waves lost */
    double cycles;     /* in per cent */
} Thresholds;

/* Rows of file, function, mcpu, kind, old, new, mattr and flags. */
sqlite3_stmt *query_regressions(Database *db, const char *old, const char *new, Thresholds thresholds);

typedef struct {
    int64_t compared, added;
    int64_t other_configuration, other_seed, other_trials; /* among those compared */
} Overlap;

Overlap query_overlap(Database *db, const char *old, const char *new);

/* A run that was later repeated to its end, with the same command, counts for neither of the last two. */
typedef struct {
    int64_t results, unfinished_runs, errors;
} Completeness;

Completeness query_completeness(Database *db, const char *selector);
/* Alarms that count no longer, though the later result had another seed, number of trials or release of llc. */
int64_t query_displaced_alarms(Database *db, const char *selector);
