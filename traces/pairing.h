/* Pairs the results of two runs, for the queries that compare them. */
#pragma once

#include "traces/database.h"

/* For a database that is open for reading. Makes two temporary tables: side(id, is_new) has the results that count, and
 * pair(old_id, new_id, old, new) has their ids and verdicts, of which one side may be NULL.
 *
 * Each selector is a label or an id. Without `old`, nothing is old. Without either, the latest result of each identity
 * is paired with the one before it. */
bool pair_runs(Database *db, const char *old, const char *new);

#define IS_ALARM " IN ('mismatch', 'illegal', 'crash')"
#define BOTH_SIDES " FROM pair JOIN result a ON a.id = old_id JOIN result b ON b.id = new_id"
