#include "traces/report.h"

#include "traces/causes.h"
#include "traces/embed.h"
#include "traces/history.h"
#include "traces/pairing.h"
#include "traces/query.h"
#include "traces/record.h"
#include "traces/regressions.h"
#include "traces/store.h"

#include <string.h>

/* Code is included up to this much, alarms first and then what changed, so that the page stays quick. */
enum { CODE_BUDGET = 32 << 20 };

EMBED_TEXT(markup, "traces/report/page.html");
EMBED_TEXT(style, "traces/report/style.css");
EMBED_TEXT(data_script, "traces/report/data.js");
EMBED_TEXT(drawing_script, "traces/report/drawing.js");
EMBED_TEXT(overview_script, "traces/report/overview.js");
EMBED_TEXT(table_script, "traces/report/table.js");
EMBED_TEXT(detail_script, "traces/report/detail.js");
EMBED_TEXT(address_script, "traces/report/address.js");

// clang-format off
#define BODY(side) \
    "(SELECT substr(text, instr(text, 'body: |' || char(10)) + 8) FROM content WHERE hash = program_" side ")"
#define FIGURES(row, side) \
    "json_array(" row ".instructions_" side ", " row ".sgprs_" side ", " row ".vgprs_" side ", " row ".agprs_" side ", " \
    row ".spills_" side ", " row ".occupancy_" side ", " row ".cycles_" side ")"

/* Neighbours mostly share the first column, which is then written once. */
static const char *const results_sql =
    "SELECT json_array(b.file, b.mcpu, trim(coalesce(b.flags, '') || ' ' || coalesce(b.mattr, ''))),"
    " json_array(b.id, b.function, b.verdict, b.known, coalesce(b.cause, b.pass), b.reason, a.verdict, " FIGURES("b", "before") ", " FIGURES("b", "after") ","
    " json(iif(old_id, " FIGURES("a", "after") ", NULL)))"
    " FROM pair JOIN result b ON b.id = new_id LEFT JOIN result a ON a.id = old_id ORDER BY b.id";

static const char *const errors_sql =
    "SELECT message FROM file_error WHERE run_id IN (SELECT id FROM (" SELECTED_RUNS("?1") "))"
    " ORDER BY run_id DESC, position LIMIT 1000";

static const char *const skips_sql =
    "SELECT reason, count(DISTINCT file || ':' || coalesce(line, '')) AS count FROM skip"
    " WHERE run_id IN (SELECT id FROM (" SELECTED_RUNS("?1") ")) GROUP BY reason ORDER BY count DESC";

static const char *const description_sql =
    "SELECT min(started) AS started, group_concat(DISTINCT llc_version) AS llc FROM (" SELECTED_RUNS("?1") ")";

static const char *const ranking_sql =
    "SELECT b.id FROM pair JOIN result b ON b.id = new_id LEFT JOIN result a ON a.id = old_id"
    " ORDER BY NOT b.verdict" IS_ALARM ", coalesce(a.program_after, b.program_before) IS b.program_after, b.id";

static const char *const detail_sql =
    "SELECT json_array(trials, executed, executable, json(counterexample),"
    " json(iif(untested GLOB '*[0-9]*', untested, NULL)), excerpt, pass, reference,"
    " json(iif(?2, json_array(json(curve_before), json(curve_after)), NULL)),"
    " json(iif(?2, json_array(" BODY("before") ", " BODY("after") "), NULL)),"
    " (SELECT json_group_array(json_array(iif(is_voided, 'voided', 'excused'), c.reason, c.trials))"
    "  FROM trial_count c WHERE result_id = id),"
    " (SELECT json_group_array(json_array(pass, changes)) FROM pass_change WHERE result_id = id))"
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

static json_t *rows_json(Database *db, sqlite3_stmt *row)
{
    json_t *rows = json_array();

    while (database_next(db, row))
        json_array_append_new(rows, row_json(row));
    return rows;
}

static json_t *run_json(Database *db, const char *selector)
{
    const Completeness completeness = query_completeness(db, selector);
    json_t *described = rows_json(db, database_prepare(db, description_sql, VALUES(text_value(selector))));
    json_t *run = json_pack("{so sI sI}", "name", text_json(selector), "unfinished",
                            (json_int_t)completeness.unfinished_runs, "errors", (json_int_t)completeness.errors);

    json_object_update(run, json_array_get(described, 0));
    json_decref(described);
    return run;
}

static void put_overview(FILE *out, Database *db, const char *run, const char *baseline)
{
    char *latest = run || !database_run(db, "SELECT count(*) FROM result", NO_VALUES) ? NULL : history_latest(db);
    json_t *overview =
        json_pack("{so so sI so so so so so}", "run", run_json(db, run), "baseline",
                  baseline ? run_json(db, baseline) : json_null(), "missing",
                  (json_int_t)database_run(db, "SELECT count(*) FROM pair WHERE new_id IS NULL", NO_VALUES), "totals",
                  rows_json(db, query_totals(db)), "causes", rows_json(db, query_cause_changes(db)), "trend",
                  rows_json(db, history_trend(db, run ?: latest)), "errors",
                  rows_json(db, database_prepare(db, errors_sql, VALUES(text_value(run)))), "skips",
                  rows_json(db, database_prepare(db, skips_sql, VALUES(text_value(run)))));
    char *text = json_dumps(overview, JSON_COMPACT);

    fputs("<script type=\"application/json\" id=\"overview-data\">", out);
    put_json(out, text ?: "");
    fputs("</script>\n", out);
    free(text);
    free(latest);
    json_decref(overview);
}

/* An array of groups, each of which has what its results share, and then those. */
static void put_results(FILE *out, Database *db)
{
    char *shared = NULL;

    fputs("<script type=\"application/json\" id=\"result-data\">[", out);
    for (sqlite3_stmt *row = database_prepare(db, results_sql, NO_VALUES); database_next(db, row);) {
        if (!shared || strcmp(shared, column_text(row, 0)) != 0) {
            fputs(shared ? "],\n[" : "[", out);
            put_json(out, column_text(row, 0));
            free(shared);
            shared = strdup(column_text(row, 0));
        }
        fputs(",\n", out);
        put_json(out, column_text(row, 1));
    }
    fputs(shared ? "]]</script>\n" : "]</script>\n", out);
    free(shared);
}

/* One line for each result, which the page parses only when it is opened. */
static void put_details(FILE *out, Database *db)
{
    sqlite3_stmt *detail = database_prepare(db, detail_sql, NO_VALUES);
    size_t written = 0;

    fputs("<script type=\"text/plain\" id=\"detail-data\">", out);
    for (sqlite3_stmt *ids = database_prepare(db, ranking_sql, NO_VALUES); database_next(db, ids);) {
        const int64_t id = sqlite3_column_int64(ids, 0);
        sqlite3_bind_int64(detail, 1, id);
        sqlite3_bind_int(detail, 2, written < CODE_BUDGET);
        fprintf(out, "\n%lld ", (long long)id);
        if (sqlite3_step(detail) == SQLITE_ROW)
            written += put_json(out, column_text(detail, 0));
        else
            database_fail(db, "%s", sqlite3_errmsg(db->handle));
        sqlite3_reset(detail);
    }
    fputs("\n</script>\n", out);
    sqlite3_finalize(detail);
}

/* Writes the markup up to the mark, and returns what follows that. */
static const char *put_until(FILE *out, const char *text, const char *mark)
{
    const char *found = strstr(text, mark);

    fwrite(text, 1, (size_t)(found - text), out);
    return found + strlen(mark);
}

static void put_page(FILE *out, Database *db, const char *run, const char *baseline)
{
    const char *const scripts[] = {data_script,  drawing_script, overview_script,
                                   table_script, detail_script,  address_script};
    const char *rest = put_until(out, markup, "<!-- style -->");

    fprintf(out, "<style>\n%s</style>", style);
    rest = put_until(out, rest, "<!-- data and script -->");
    put_overview(out, db, run, baseline);
    put_results(out, db);
    put_details(out, db);
    fputs("<script>\n\"use strict\";\n", out);
    for (size_t i = 0; i < sizeof scripts / sizeof *scripts; i++)
        fputs(scripts[i], out);
    fprintf(out, "</script>%s", rest);
}

bool report_write(FILE *out, Database *db, const char *run, const char *baseline)
{
    if (!database_script(db, "BEGIN"))
        return false;
    char *latest = baseline && !run ? history_latest(db) : NULL;
    run = run ?: latest;
    char *before = run && !baseline ? history_before(db, run) : NULL;
    if (pair_runs(db, baseline ?: before, run))
        put_page(out, db, run, baseline ?: before);
    free(before);
    free(latest);
    return database_commit(db);
}
