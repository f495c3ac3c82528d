/* The alarms of a run, grouped by their causes. */
#pragma once

#include "traces/database.h"

typedef enum {
    CAUSE_NAME,
    CAUSE_ALARMS,
    CAUSE_FILES,
    CAUSE_PROCESSORS,
    /* Of the smallest example. */
    CAUSE_RESULT_ID,
    CAUSE_FILE,
    CAUSE_FUNCTION,
    CAUSE_MCPU,
    CAUSE_FLAGS,
    CAUSE_VERDICT,
    CAUSE_REASON,
    CAUSE_INSTRUCTIONS,
} CauseColumn;

/* A row for each, the commonest first. `selector` is a label or an id. */
sqlite3_stmt *query_causes(Database *db, const char *selector);
/* Rows of file, function, mcpu, kind, old, new, mattr, flags, cause and result_id, for each cause that only one of the
 * paired runs has. `old` and `new` count its alarms, and the rest is an example. */
sqlite3_stmt *query_cause_changes(Database *db);
