#include "traces/pairing.h"

#include "traces/store.h"

// clang-format off
static const char *const sides_of_runs =
    "INSERT INTO side SELECT id, 0 FROM (" LATEST_RESULTS("?1") ") WHERE ?1 IS NOT NULL"
    " UNION ALL SELECT id, 1 FROM (" LATEST_RESULTS("?2") ")";

static const char *const sides_of_history =
    "INSERT INTO side SELECT id, age = 1 FROM (SELECT result.id,"
    "  row_number() OVER (PARTITION BY " IDENTITY " " LATEST_FIRST ") AS age FROM result JOIN run ON run.id = run_id)"
    " WHERE age <= 2";

/* A function with one configuration on each side is paired whatever they are. */
static const char *const pairs =
    "CREATE TEMP TABLE pair AS"
    " WITH counted AS (SELECT id, is_new, path, function, mcpu, mattr, flags, verdict,"
    "   sum(is_new) OVER same > 1 OR sum(NOT is_new) OVER same > 1 AS has_several"
    "  FROM side JOIN result USING (id) WINDOW same AS (PARTITION BY path, function, mcpu))"
    " SELECT max(iif(is_new, NULL, id)) AS old_id, max(iif(is_new, id, NULL)) AS new_id,"
    "  max(iif(is_new, NULL, verdict)) AS old, max(iif(is_new, verdict, NULL)) AS new"
    " FROM counted GROUP BY path, function, mcpu, iif(has_several, mattr, NULL), iif(has_several, flags, NULL)";
// clang-format on

bool pair_runs(Database *db, const char *old, const char *new)
{
    if ((old && !store_knows_run(db, old)) || (new && !store_knows_run(db, new)))
        return false;
    /* That setting bars even temporary tables. */
    database_script(db, "PRAGMA query_only = OFF; CREATE TEMP TABLE side (id INTEGER, is_new INTEGER)");
    if (old || new)
        database_run(db, sides_of_runs, VALUES(text_value(old), text_value(new)));
    else
        database_script(db, sides_of_history);
    return database_script(db, pairs) && database_script(db, "PRAGMA query_only = ON");
}
