/* What got worse between two runs. */
#include "traces/query.h"
#include "traces/store.h"

#define ALARM " IN ('mismatch', 'illegal')"
#define NO_VERDICT " IN ('unsupported', 'inconclusive')"
#define WORSE(metric, test) \
    " UNION ALL SELECT pair.file, pair.function, pair.mcpu, '" metric "', a." metric "_after AS was, b." metric \
    "_after AS now" \
    " FROM pair JOIN result a ON a.id = old_id JOIN result b ON b.id = new_id WHERE " test

sqlite3_stmt *query_regressions(Database *db, const char *old, const char *new, Thresholds thresholds)
{
    // clang-format off
    static const char *const sql =
        "WITH side AS (SELECT id, 0 AS is_new FROM (" LATEST_RESULTS("?1") ") UNION ALL SELECT id, 1 FROM (" LATEST_RESULTS("?2") ")),"
        " pair AS MATERIALIZED (SELECT file, function, mcpu,"
        "   max(iif(is_new, NULL, id)) AS old_id, max(iif(is_new, id, NULL)) AS new_id,"
        "   max(iif(is_new, NULL, verdict)) AS old, max(iif(is_new, verdict, NULL)) AS new"
        "  FROM side JOIN result USING (id) GROUP BY file, function, mcpu)"
        " SELECT * FROM (SELECT file, function, mcpu, CASE"
        "   WHEN new IS NULL THEN 'missing'"
        "   WHEN new" ALARM " AND NOT coalesce(old, '')" ALARM " THEN 'new alarm'"
        "   WHEN new" NO_VERDICT " AND NOT old" NO_VERDICT " THEN 'lost verdict' END AS kind, old, new FROM pair) WHERE kind IS NOT NULL"
        WORSE("sgprs", "now > was + ?3") WORSE("vgprs", "now > was + ?3") WORSE("agprs", "now > was + ?3")
        WORSE("occupancy", "now < was - ?4") WORSE("cycles", "now > was * (1 + ?5 / 1e6)")
        " ORDER BY 1, 2, 3, 4";
    // clang-format on

    if (!store_knows_run(db, old) || !store_knows_run(db, new))
        return NULL;
    return database_prepare(db, sql,
                            VALUES(text_value(old), text_value(new), number_value(thresholds.registers),
                                   number_value(thresholds.waves), number_value((int64_t)(thresholds.cycles * 1e4))));
}
