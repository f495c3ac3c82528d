#include "traces/causes.h"

#include "traces/pairing.h"
#include "traces/store.h"

// clang-format off
#define LATEST(parameter) "SELECT * FROM result WHERE id IN (" LATEST_RESULTS(parameter) ")"
#define SMALLEST_FIRST "ORDER BY instructions_before NULLS LAST, id"

/* Results of format 1 have no cause. */
static const char *const causes_sql =
    "WITH alarm AS MATERIALIZED (SELECT id, path, mcpu, instructions_before,"
    "   coalesce(cause, coalesce(pass || ': ', '') || verdict) AS name FROM (" LATEST("?1") ") WHERE verdict" IS_ALARM "),"
    " ranked AS (SELECT *, first_value(id) OVER (PARTITION BY name " SMALLEST_FIRST ") AS smallest"
    "  FROM alarm ORDER BY mcpu),"
    " summed AS (SELECT name, count(*) AS alarms, count(DISTINCT path) AS files,"
    "   group_concat(DISTINCT mcpu) AS processors, min(smallest) AS example FROM ranked GROUP BY name)"
    " SELECT name AS cause, alarms AS count, files, processors, id AS result_id, file, function, mcpu, flags, verdict,"
    "  reason, instructions_before AS instructions"
    " FROM summed JOIN result ON id = example ORDER BY alarms DESC, name";

/* A cause is fixed only where one of its functions now matches, and is new only where the old alarm had a cause. */
static const char *const changes_sql =
    "WITH seen AS (SELECT id, is_new, cause, instructions_before, max(is_new AND verdict = 'match') OVER same AS matches_now,"
    "   max(NOT is_new AND verdict" IS_ALARM " AND cause IS NULL) OVER same AS had_no_cause"
    "  FROM side JOIN result USING (id) WINDOW same AS (PARTITION BY path, function, mcpu)),"
    " ranked AS (SELECT *, first_value(id) OVER (PARTITION BY cause " SMALLEST_FIRST ") AS smallest"
    "  FROM seen WHERE cause IS NOT NULL),"
    " summed AS (SELECT sum(NOT is_new) AS old, sum(is_new) AS new, max(matches_now) AS is_mended,"
    "   min(had_no_cause) AS was_there, min(smallest) AS example FROM ranked GROUP BY cause)"
    " SELECT file, function, mcpu, iif(new, 'new cause', 'fixed cause') AS kind, old, new, mattr, flags, cause,"
    "  id AS result_id"
    " FROM summed JOIN result ON id = example WHERE (old = 0 AND NOT was_there) OR (new = 0 AND is_mended)"
    " ORDER BY new DESC, old DESC, cause";
// clang-format on

sqlite3_stmt *query_causes(Database *db, const char *selector)
{
    return store_knows_run(db, selector) ? database_prepare(db, causes_sql, VALUES(text_value(selector))) : NULL;
}

sqlite3_stmt *query_cause_changes(Database *db) { return database_prepare(db, changes_sql, NO_VALUES); }
