#include "traces/history.h"

#include "traces/pairing.h"
#include "traces/store.h"

#include <string.h>

enum { TREND_NIGHTS = 30 };

// clang-format off
/* As a selector. A label that is a number would hide the run of that id, which is its user's choice. */
#define NIGHT "coalesce(label, CAST(run.id AS TEXT))"
#define NIGHTS "SELECT " NIGHT " AS night, min(started) AS first, max(started) AS last FROM run GROUP BY night"
#define CHOSEN "chosen AS MATERIALIZED (" SELECTED_RUNS("?1") ")"

static const char *const latest_sql =
    "SELECT " NIGHT " FROM run WHERE id NOT IN (SELECT run_id FROM trace) ORDER BY started DESC, id DESC LIMIT 1";

static const char *const before_sql =
    "WITH " CHOSEN ","
    " own AS MATERIALIZED (SELECT DISTINCT path, function, mcpu FROM result WHERE run_id IN (SELECT id FROM chosen))"
    " SELECT " NIGHT " FROM (SELECT * FROM run ORDER BY started DESC, id DESC) run"
    " WHERE started < (SELECT min(started) FROM chosen) AND EXISTS"
    "  (SELECT * FROM result WHERE run_id = run.id AND (path, function, mcpu) IN own)"
    " ORDER BY started DESC, id DESC LIMIT 1";

/* A night with under a tenth of the results would leave too few that all share. */
static const char *const trend_sql =
    "WITH " CHOSEN ","
    " recent AS (SELECT * FROM (" NIGHTS ") WHERE first <= (SELECT min(started) FROM chosen)),"
    " aged AS (SELECT night, first, json_array(" IDENTITY ") AS identity, verdict, cycles_after, vgprs_after,"
    "   run.id IN (SELECT id FROM chosen) AS is_own,"
    "   row_number() OVER (PARTITION BY night, " IDENTITY " " LATEST_FIRST ") AS age"
    "  FROM result JOIN run ON run.id = run_id JOIN recent ON night = " NIGHT "),"
    " latest AS MATERIALIZED (SELECT * FROM aged WHERE age = 1),"
    " own AS MATERIALIZED (SELECT identity FROM latest WHERE is_own),"
    " related AS MATERIALIZED (SELECT night FROM latest GROUP BY night"
    "  HAVING 2 * sum(identity IN own) > min(count(*), (SELECT count(*) FROM own))"
    "   AND 10 * count(*) >= (SELECT count(*) FROM own) ORDER BY first DESC LIMIT ?2),"
    " shared AS MATERIALIZED (SELECT identity, min(coalesce(cycles_after, 0)) AS has_cycles,"
    "   min(coalesce(vgprs_after, 0)) AS has_vgprs"
    "  FROM latest WHERE night IN related GROUP BY identity HAVING count(*) = (SELECT count(*) FROM related))"
    " SELECT night AS name, sum(verdict" IS_ALARM ") AS alarms, exp(avg(iif(has_cycles, ln(cycles_after), NULL))) AS cycles,"
    "  exp(avg(iif(has_vgprs, ln(vgprs_after), NULL))) AS vgprs, count(*) AS functions"
    " FROM latest JOIN shared USING (identity) WHERE night IN related GROUP BY night ORDER BY first";

static const char *const drop_old_sql =
    "DELETE FROM run WHERE " NIGHT " NOT IN (SELECT night FROM (" NIGHTS ") ORDER BY last DESC LIMIT ?)";
// clang-format on

static char *first_text(Database *db, sqlite3_stmt *row)
{
    char *text = NULL;

    while (database_next(db, row))
        text = text ?: strdup(column_text(row, 0));
    return text;
}

char *history_latest(Database *db)
{
    char *selector = first_text(db, database_prepare(db, latest_sql, NO_VALUES));

    if (!selector)
        database_fail(db, "it holds no run");
    return selector;
}

char *history_before(Database *db, const char *selector)
{
    return first_text(db, database_prepare(db, before_sql, VALUES(text_value(selector))));
}

sqlite3_stmt *history_trend(Database *db, const char *selector)
{
    return database_prepare(db, trend_sql, VALUES(text_value(selector), number_value(TREND_NIGHTS)));
}

int64_t history_prune(Database *db, const char *const *selectors, size_t count, int64_t kept)
{
    database_begin(db);
    const int64_t runs = database_run(db, "SELECT count(*) FROM run", NO_VALUES);

    for (size_t i = 0; i < count; i++)
        store_knows_run(db, selectors[i]);
    /* All are chosen before any goes, since a label that is gone would come to mean an id. */
    database_script(db, "CREATE TEMP TABLE doomed (id INTEGER)");
    for (size_t i = 0; i < count; i++)
        database_run(db, "INSERT INTO doomed SELECT id FROM (" SELECTED_RUNS("?1") ")",
                     VALUES(text_value(selectors[i])));
    database_script(db, "DELETE FROM run WHERE id IN doomed");
    if (kept)
        database_run(db, drop_old_sql, VALUES(number_value(kept)));
    store_drop_unused_content(db);

    const int64_t dropped = runs - database_run(db, "SELECT count(*) FROM run", NO_VALUES);
    if (database_commit(db) && dropped)
        database_script(db, "VACUUM");
    return dropped;
}
