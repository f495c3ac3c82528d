/* The database as a row of nights. A night is the runs of one label, or one run that has none. */
#pragma once

#include "traces/database.h"

#include <stddef.h>

/* Each returns a label or an id, to free. The first fails where there is no run. */
char *history_latest(Database *db);
/* The last night that began before this one and has some of its functions, or NULL. */
char *history_before(Database *db, const char *selector);

/* Rows of name, alarms, cycles, vgprs and functions, oldest first, for this night and the last ones before it that are
 * mostly of the same functions. The figures are over the functions that all of those have: two are geometric means. */
sqlite3_stmt *history_trend(Database *db, const char *selector);

/* Drops those runs or, where `kept` is not 0, all nights but the latest so many. Returns how many runs that was. */
int64_t history_prune(Database *db, const char *const *selectors, size_t count, int64_t kept);
