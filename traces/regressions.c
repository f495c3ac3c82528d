#include "traces/regressions.h"

#include "traces/pairing.h"
#include "traces/store.h"

/* The threshold for cycles is bound as a whole number of millionths. */
enum { PARTS_PER_PERCENT = 10000 };

// clang-format off
#define WRONG_CODE " IN ('mismatch', 'illegal')"
#define NO_VERDICT " IN ('unsupported', 'inconclusive')"

/* An improvement is what would be a regression with the sides exchanged: ?5 does that for figures. */
#define CHANGED(metric, rank, test) \
    " UNION ALL SELECT b.file, b.function, b.mcpu, '" metric "', a." metric "_after, b." metric "_after, b.mattr, b.flags," \
    rank ", abs(ln((b." metric "_after + 1.0) / (a." metric "_after + 1)))" BOTH_SIDES " WHERE " test
#define WAS(metric) "iif(?5, b." metric "_after, a." metric "_after)"
#define NOW(metric) "iif(?5, a." metric "_after, b." metric "_after)"
#define GREW(metric, margin) NOW(metric) " > " WAS(metric) margin
#define CHANGES \
    "SELECT *, iif(kind LIKE '%alarm', 0, 1) AS rank, 0 AS size FROM (SELECT file, function, mcpu, iif(?5, CASE" \
    "   WHEN old" IS_ALARM " AND new = 'match' THEN 'fixed alarm'" \
    "   WHEN old" NO_VERDICT " AND new = 'match' THEN 'new verdict' END, CASE" \
    "   WHEN new IS NULL THEN 'missing'" \
    "   WHEN new" WRONG_CODE " AND NOT coalesce(old, '')" WRONG_CODE " THEN 'new alarm'" \
    "   WHEN new = 'crash' AND old IS NOT 'crash' THEN 'new alarm'" \
    "   WHEN new" NO_VERDICT " AND NOT old" NO_VERDICT " THEN 'lost verdict' END) AS kind, old, new, mattr, flags" \
    "  FROM pair JOIN result ON id = coalesce(new_id, old_id)) WHERE kind IS NOT NULL" \
    CHANGED("spills", "2", GREW("spills", "")) \
    CHANGED("occupancy", "3", NOW("occupancy") " < " WAS("occupancy") " - ?2") \
    CHANGED("cycles", "4", GREW("cycles", " * (1 + ?3 / 1e6)")) \
    CHANGED("vgprs", "5", GREW("vgprs", " + ?1")) \
    CHANGED("agprs", "5", GREW("agprs", " + ?1")) \
    CHANGED("sgprs", "6", GREW("sgprs", " + ?1") " AND (?4 OR " NOW("occupancy") " < " WAS("occupancy") ")")

static const char *const changes_sql =
    "SELECT file, function, mcpu, kind, old, new, mattr, flags FROM change"
    " ORDER BY rank, size DESC, file, function, mcpu, mattr, flags, kind LIMIT ?1";

#define VERDICT_TOTAL(kind, test) \
    "SELECT '" kind "' AS kind, count(*) AS functions, sum(old" test ") AS old, sum(new" test ") AS new, NULL AS ratio" \
    " FROM pair WHERE old_id AND new_id"
#define TOTAL(metric) SUM(metric, "exp(avg(iif(was AND now, ln(1.0 * now / was), NULL)))")
#define SUM(metric, ratio) \
    " UNION ALL SELECT '" metric "', count(*), sum(was), sum(now), " ratio \
    " FROM (SELECT a." metric "_after AS was, b." metric "_after AS now" BOTH_SIDES ") WHERE was + now IS NOT NULL"

/* Spills come from 0 and go to 0, which no ratio shows. */
static const char *const totals_sql =
    "SELECT * FROM (" VERDICT_TOTAL("alarms", IS_ALARM) " UNION ALL " VERDICT_TOTAL("matches", " = 'match'")
    SUM("spills", "NULL") TOTAL("occupancy") TOTAL("cycles") TOTAL("vgprs") TOTAL("agprs") TOTAL("sgprs") TOTAL("instructions")
    ") WHERE functions";

static const char *const overlap_sql =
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
    "WITH seen AS MATERIALIZED (SELECT verdict" IS_ALARM " AS is_alarm,"
    "   row_number() OVER (PARTITION BY " IDENTITY ", run.seed, run.trials, llc_version " LATEST_FIRST ") AS age,"
    "   first_value(verdict) OVER (PARTITION BY " IDENTITY " " LATEST_FIRST ") AS latest"
    "  FROM result JOIN (" SELECTED_RUNS("?1") ") run ON run.id = run_id)"
    " SELECT count(*) FROM seen WHERE is_alarm AND age = 1 AND NOT latest" IS_ALARM;
// clang-format on

int64_t find_changed_results(Database *db, Thresholds thresholds, bool are_improvements)
{
    database_script(db, "PRAGMA query_only = OFF; CREATE TEMP TABLE IF NOT EXISTS change"
                        " (file, function, mcpu, kind, old, new, mattr, flags, rank, size); DELETE FROM change");
    database_run(db, "INSERT INTO change " CHANGES,
                 VALUES(number_value(thresholds.registers), number_value(thresholds.waves),
                        number_value((int64_t)(thresholds.cycles * PARTS_PER_PERCENT)),
                        number_value(thresholds.has_free_sgprs), number_value(are_improvements)));
    database_script(db, "PRAGMA query_only = ON");
    return database_run(db, "SELECT count(*) FROM change", NO_VALUES);
}

sqlite3_stmt *query_changes(Database *db, int64_t limit)
{
    return database_prepare(db, changes_sql, VALUES(number_value(limit)));
}

sqlite3_stmt *query_totals(Database *db) { return database_prepare(db, totals_sql, NO_VALUES); }

Overlap query_overlap(Database *db)
{
    sqlite3_stmt *row = database_prepare(db, overlap_sql, NO_VALUES);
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
