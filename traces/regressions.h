/* What changed between the runs that pair_runs has paired, and how far that can be trusted. */
#pragma once

#include "traces/database.h"

typedef struct {
    int64_t registers;   /* more than so many further registers in one file */
    int64_t waves;       /* more than so many waves lost */
    double cycles;       /* in per cent */
    bool has_free_sgprs; /* SGPRs count even where occupancy stays */
} Thresholds;

/* Finds the regressions or the improvements, and returns how many there are. */
int64_t find_changed_results(Database *db, Thresholds thresholds, bool are_improvements);
/* Those that were last found, as rows of file, function, mcpu, kind, old, new, mattr and flags: the gravest kind first,
 * and in it the largest change. A negative limit is none. */
sqlite3_stmt *query_changes(Database *db, int64_t limit);
/* Rows of kind, functions, old, new and ratio, over the functions that have the figure in both runs. `old` and `new`
 * are sums, and `ratio` is the geometric mean of new / old where neither is 0. */
sqlite3_stmt *query_totals(Database *db);

typedef struct {
    int64_t compared, added;
    int64_t other_configuration, other_seed, other_trials; /* among those compared */
} Overlap;

Overlap query_overlap(Database *db);

/* A run that was later repeated to its end, with the same command, counts for neither of the last two. */
typedef struct {
    int64_t results, unfinished_runs, errors;
} Completeness;

Completeness query_completeness(Database *db, const char *selector);
/* Alarms that count no longer, though the later result had another seed, number of trials or release of llc. */
int64_t query_displaced_alarms(Database *db, const char *selector);
