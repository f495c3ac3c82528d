/* Unites databases. A run is known by its uid and a result by its place in the run, so merging again adds nothing. */
#include "traces/store.h"

#include <string.h>

static const char *const copy_runs_and_content =
    "INSERT INTO main.run SELECT NULL, uid, label, started, command, seed, trials, mirsim_version, llc_version, "
    "finished FROM other.run"
    "  WHERE true ORDER BY id ON CONFLICT (uid) DO UPDATE SET finished = max(finished, excluded.finished);"
    "INSERT OR IGNORE INTO main.content SELECT * FROM other.content;"
    "CREATE TEMP TABLE same_run (theirs INTEGER PRIMARY KEY, ours INTEGER);"
    "INSERT INTO same_run SELECT a.id, b.id FROM other.run a JOIN main.run b USING (uid);";

static const char *const write_result_copy =
    "SELECT 'INSERT OR IGNORE INTO main.result SELECT NULL, ours, ' || group_concat(name) ||"
    "  ' FROM other.result JOIN same_run ON theirs = run_id ORDER BY id' FROM pragma_table_info('result', 'main') "
    "WHERE name NOT IN ('id', 'run_id')";

static const char *const copy_details =
    "INSERT OR IGNORE INTO main.pass_change"
    "  SELECT b.id, c.position, c.pass, changes, remarks, sgprs_saved, vgprs_saved, agprs_saved, instructions_saved, "
    "waves_gained"
    "  FROM other.pass_change c JOIN other.result a ON a.id = result_id JOIN same_run ON theirs = a.run_id"
    "  JOIN main.result b ON b.run_id = ours AND b.position = a.position;"
    "INSERT OR IGNORE INTO main.trace SELECT ours, step, side, wave, cycle, duration, line, instruction, exec, results"
    "  FROM other.trace JOIN same_run ON theirs = run_id;"
    "DROP TABLE same_run;";

static int64_t copy_results(Database *db)
{
    char *copy = NULL;

    for (sqlite3_stmt *row = database_prepare(db, write_result_copy, NO_VALUES); database_next(db, row);)
        copy = sqlite3_mprintf("%s", column_text(row, 0));
    const int64_t added = database_script(db, copy) ? sqlite3_changes(db->handle) : 0;
    sqlite3_free(copy);
    return added;
}

int64_t store_merge(Database *db, const char *path)
{
    Database other;
    int64_t added = 0;

    if (!database_open(&other, path, DATABASE_READ))
        memcpy(db->error, other.error, sizeof db->error);
    else if (strcmp(sqlite3_db_filename(other.handle, "main"), sqlite3_db_filename(db->handle, "main")) != 0) {
        database_run(db, "ATTACH ? AS other", VALUES(text_value(sqlite3_db_filename(other.handle, "main"))));
        database_begin(db);
        database_script(db, copy_runs_and_content);
        added = copy_results(db);
        database_script(db, copy_details);
        database_commit(db);
        database_script(db, "DETACH other");
    }
    database_close(&other);
    return added;
}
