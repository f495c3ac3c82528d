#include "traces/report.h"

#include "traces/embed.h"
#include "traces/store.h"

#include <string.h>

/* Code is included up to this much, alarms first and then what changed, so that the page stays quick. */
enum { CODE_BUDGET = 48 << 20 };

EMBED_TEXT(page, "traces/report.html");

#define BODY(side) \
    "(SELECT substr(text, instr(text, 'body: |' || char(10)) + 8) FROM content WHERE hash = program_" side ")"

// clang-format off
static const char *const runs_sql =
    "SELECT json_object('id', run_id, 'label', label, 'started', started, 'finished', finished, 'functions', functions,"
    " 'matches', matches, 'alarms', alarms, 'open', unsupported + inconclusive, 'cycles', cycles, 'vgprs', vgprs)"
    " FROM runs JOIN (SELECT run_id, avg(cycles_after) AS cycles, avg(vgprs_after) AS vgprs FROM result GROUP BY run_id) USING (run_id)"
    " ORDER BY started";

static const char *const results_sql =
    "SELECT json_array(id, file, function, mcpu, verdict, pass, reason, instructions_before, instructions_after, sgprs_before, sgprs_after,"
    " vgprs_before, vgprs_after, agprs_before, agprs_after, occupancy_before, occupancy_after, cycles_before, cycles_after,"
    " trim(coalesce(flags, '') || ' ' || coalesce(mattr, '')))"
    " FROM result WHERE id IN (" LATEST_RESULTS("?1") ") ORDER BY id";

static const char *const errors_sql =
    "WITH chosen AS (" SELECTED_RUNS("?1") ") SELECT json_array(run_id, message) FROM ("
    " SELECT run_id, position, message FROM file_error WHERE run_id IN (SELECT id FROM chosen)"
    " UNION ALL SELECT id, -1, 'it did not finish, so it may lack functions' FROM chosen WHERE NOT finished)"
    " ORDER BY run_id DESC, position LIMIT 1000";

static const char *const ranking_sql =
    "SELECT id FROM result WHERE id IN (" LATEST_RESULTS("?1") ")"
    " ORDER BY verdict NOT IN ('mismatch', 'illegal', 'crash'), program_before IS program_after, id";

static const char *const detail_sql =
    "SELECT json_object('trials', trials, 'executed', executed, 'executable', executable, 'counterexample', json(counterexample),"
    " 'untested', json(untested), 'excerpt', excerpt, 'curves', json_array(json(curve_before), json(curve_after)),"
    " 'code', json(iif(?2, json_array(" BODY("before") ", " BODY("after") "), NULL)),"
    " 'setAside', (SELECT json_group_array(json_array(iif(is_voided, 'voided', 'excused'), c.reason, c.trials))"
    "  FROM trial_count c WHERE result_id = id),"
    " 'changes', (SELECT json_group_array(json_array(pass, changes)) FROM pass_change WHERE result_id = id))"
    " FROM result WHERE id = ?1";
// clang-format on

/* With no "<" left, no text can end the script element that holds it. */
static size_t put_json(FILE *out, const char *json)
{
    const char *at = json;

    for (const char *bracket = strchr(at, '<'); bracket; bracket = strchr(at, '<')) {
        fprintf(out, "%.*s\\u003c", (int)(bracket - at), at);
        at = bracket + 1;
    }
    fputs(at, out);
    return strlen(json);
}

static void put_array(FILE *out, Database *db, const char *id, sqlite3_stmt *rows)
{
    fprintf(out, "<script type=\"application/json\" id=\"%s\">[", id);
    for (const char *separator = ""; database_next(db, rows); separator = ",\n") {
        fputs(separator, out);
        put_json(out, column_text(rows, 0));
    }
    fputs("]</script>\n", out);
}

/* One line for each result, which the page parses only when it is opened. */
static void put_details(FILE *out, Database *db, const char *selector)
{
    size_t written = 0;

    fputs("<script type=\"text/plain\" id=\"details\">", out);
    for (sqlite3_stmt *ids = database_prepare(db, ranking_sql, VALUES(text_value(selector))); database_next(db, ids);) {
        const int64_t id = sqlite3_column_int64(ids, 0);
        fprintf(out, "\n%lld ", (long long)id);
        for (sqlite3_stmt *row =
                 database_prepare(db, detail_sql, VALUES(number_value(id), number_value(written < CODE_BUDGET)));
             database_next(db, row);)
            written += put_json(out, column_text(row, 0));
    }
    fputs("\n</script>\n", out);
}

bool report_write(FILE *out, Database *db, const char *selector)
{
    const char *data = strstr(page, "<!-- data -->");

    if (!database_script(db, "BEGIN") || (selector && !store_knows_run(db, selector)))
        return false;
    fwrite(page, 1, (size_t)(data - page), out);
    put_array(out, db, "runs", database_prepare(db, runs_sql, NO_VALUES));
    put_array(out, db, "results", database_prepare(db, results_sql, VALUES(text_value(selector))));
    put_array(out, db, "errors", database_prepare(db, errors_sql, VALUES(text_value(selector))));
    put_details(out, db, selector);
    fputs(data, out);
    return database_commit(db);
}
