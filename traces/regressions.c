#include "traces/regressions.h"

#include "traces/store.h"

/* The threshold for cycles is bound as a whole number of millionths. */
enum { PARTS_PER_PERCENT = 10000 };

// clang-format off
/* A function with one configuration on each side is paired whatever they are. */
#define WITH_PAIRS \
    "WITH side AS (SELECT id, 0 AS is_new FROM (" LATEST_RESULTS("?1") ") UNION ALL SELECT id, 1 FROM (" LATEST_RESULTS("?2") "))," \
    " counted AS (SELECT id, is_new, path, function, mcpu, mattr, flags, verdict," \
    "   sum(is_new) OVER same > 1 OR sum(NOT is_new) OVER same > 1 AS has_several" \
    "  FROM side JOIN result USING (id) WINDOW same AS (PARTITION BY path, function, mcpu))," \
    " pair AS MATERIALIZED (SELECT max(iif(is_new, NULL, id)) AS old_id, max(iif(is_new, id, NULL)) AS new_id," \
    "   max(iif(is_new, NULL, verdict)) AS old, max(iif(is_new, verdict, NULL)) AS new" \
    "  FROM counted GROUP BY path, function, mcpu, iif(has_several, mattr, NULL), iif(has_several, flags, NULL))"
#define BOTH_SIDES " FROM pair JOIN result a ON a.id = old_id JOIN result b ON b.id = new_id"
#define WRONG_CODE " IN ('mismatch', 'illegal')"
#define ALARM " IN ('mismatch', 'illegal', 'crash')"
#define NO_VERDICT " IN ('unsupported', 'inconclusive')"
#define WORSE(metric, test) \
    " UNION ALL SELECT b.file, b.function, b.mcpu, '" metric "', a." metric "_after AS was, b." metric "_after AS now," \
    " b.mattr, b.flags" BOTH_SIDES " WHERE " test

static const char *const regressions_sql =
    WITH_PAIRS
    " SELECT * FROM (SELECT file, function, mcpu, CASE"
    "   WHEN new IS NULL THEN 'missing'"
    "   WHEN new" WRONG_CODE " AND NOT coalesce(old, '')" WRONG_CODE " THEN 'new alarm'"
    "   WHEN new = 'crash' AND old IS NOT 'crash' THEN 'new alarm'"
    "   WHEN new" NO_VERDICT " AND NOT old" NO_VERDICT " THEN 'lost verdict' END AS kind, old, new, mattr, flags"
    "  FROM pair JOIN result ON id = coalesce(new_id, old_id)) WHERE kind IS NOT NULL"
    WORSE("sgprs", "now > was + ?3") WORSE("vgprs", "now > was + ?3") WORSE("agprs", "now > was + ?3")
    WORSE("occupancy", "now < was - ?4") WORSE("cycles", "now > was * (1 + ?5 / 1e6)")
    " ORDER BY 1, 2, 3, 7, 8, 4";

static const char *const overlap_sql =
    WITH_PAIRS
    " SELECT count(*), (SELECT count(*) FROM pair WHERE old_id IS NULL),"
    "  total(a.mattr IS NOT b.mattr OR a.flags IS NOT b.flags), total(a.seed != b.seed), total(was.trials != now.trials)"
    BOTH_SIDES " JOIN run was ON was.id = a.run_id JOIN run now ON now.id = b.run_id";

static const char *const completeness_sql =
    "WITH chosen AS (" SELECTED_RUNS("?1") "),"
    " standing AS (SELECT id, finished FROM (SELECT id, finished, started,"
    "   max(iif(finished, started, '')) OVER (PARTITION BY command) AS repeated FROM chosen) WHERE started >= repeated)"
    " SELECT (SELECT count(*) FROM result WHERE run_id IN (SELECT id FROM chosen)),"
    "  (SELECT count(*) FROM standing WHERE NOT finished),"
    "  (SELECT count(*) FROM file_error WHERE run_id IN (SELECT id FROM standing))";

static const char *const displaced_sql =
    "WITH seen AS MATERIALIZED (SELECT verdict" ALARM " AS is_alarm,"
    "   row_number() OVER (PARTITION BY " IDENTITY ", run.seed, run.trials, llc_version " LATEST_FIRST ") AS age,"
    "   first_value(verdict) OVER (PARTITION BY " IDENTITY " " LATEST_FIRST ") AS latest"
    "  FROM result JOIN (" SELECTED_RUNS("?1") ") run ON run.id = run_id)"
    " SELECT count(*) FROM seen WHERE is_alarm AND age = 1 AND NOT latest" ALARM;
// clang-format on

sqlite3_stmt *query_regressions(Database *db, const char *old, const char *new, Thresholds thresholds)
{
    if (!store_knows_run(db, old) || !store_knows_run(db, new))
        return NULL;
    return database_prepare(db, regressions_sql,
                            VALUES(text_value(old), text_value(new), number_value(thresholds.registers),
                                   number_value(thresholds.waves),
                                   number_value((int64_t)(thresholds.cycles * PARTS_PER_PERCENT))));
}

Overlap query_overlap(Database *db, const char *old, const char *new)
{
    sqlite3_stmt *row = database_prepare(db, overlap_sql, VALUES(text_value(old), text_value(new)));
    Overlap overlap = {0};

    while (database_next(db, row))
        overlap = (Overlap){sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1), sqlite3_column_int64(row, 2),
                            sqlite3_column_int64(row, 3), sqlite3_column_int64(row, 4)};
    return overlap;
}

Completeness query_completeness(Database *db, const char *selector)
{
    sqlite3_stmt *row = database_prepare(db, completeness_sql, VALUES(text_value(selector)));
    Completeness found = {0};

    while (database_next(db, row))
        found =
            (Completeness){sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1), sqlite3_column_int64(row, 2)};
    return found;
}

int64_t query_displaced_alarms(Database *db, const char *selector)
{
    return database_run(db, displaced_sql, VALUES(text_value(selector)));
}
