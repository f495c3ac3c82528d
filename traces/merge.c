/* Unites databases. A run is known by its uid and a result by its place in the run, so merging again adds nothing. */
#include "traces/store.h"

#include <string.h>

static const char *const copy_runs_and_content =
    "UPDATE main.run SET finished = 1 WHERE uid IN (SELECT uid FROM other.run WHERE finished);"
    "INSERT INTO main.run SELECT NULL, uid, label, started, command, seed, trials, mirsim_version, llc_version, "
    "finished FROM other.run WHERE uid NOT IN (SELECT uid FROM main.run) ORDER BY id;"
    "INSERT OR IGNORE INTO main.content SELECT * FROM other.content;"
    "CREATE TEMP TABLE same_run (theirs INTEGER PRIMARY KEY, ours INTEGER);"
    "INSERT INTO same_run SELECT a.id, b.id FROM other.run a JOIN main.run b USING (uid);";

static const char *const write_result_copy =
    "SELECT 'INSERT INTO main.result SELECT NULL, ours, ' || group_concat(name) ||"
    "  ' FROM other.result a JOIN same_run ON theirs = run_id WHERE NOT EXISTS"
    "  (SELECT * FROM main.result b WHERE b.run_id = ours AND b.position = a.position) ORDER BY id'"
    "  FROM pragma_table_info('result', 'main') WHERE name NOT IN ('id', 'run_id')";

static const char *const copy_details =
    "CREATE TEMP TABLE same_result (theirs INTEGER PRIMARY KEY, ours INTEGER);"
    "INSERT INTO same_result SELECT a.id, b.id FROM other.result a JOIN same_run ON theirs = a.run_id"
    "  JOIN main.result b ON b.run_id = ours AND b.position = a.position;"
    "INSERT OR IGNORE INTO main.pass_change"
    "  SELECT ours, position, pass, changes, remarks, sgprs_saved, vgprs_saved, agprs_saved, instructions_saved,"
    "  waves_gained FROM other.pass_change JOIN same_result ON theirs = result_id;"
    "INSERT OR IGNORE INTO main.trial_count SELECT ours, position, reason, is_voided, trials"
    "  FROM other.trial_count JOIN same_result ON theirs = result_id;"
    "INSERT OR IGNORE INTO main.file_error SELECT ours, position, file, message"
    "  FROM other.file_error JOIN same_run ON theirs = run_id;"
    "INSERT OR IGNORE INTO main.skip SELECT ours, position, file, line, reason, detail"
    "  FROM other.skip JOIN same_run ON theirs = run_id;"
    "INSERT OR IGNORE INTO main.trace SELECT ours, step, side, wave, cycle, duration, line, instruction, exec, results"
    "  FROM other.trace JOIN same_run ON theirs = run_id;"
    "DROP TABLE same_run; DROP TABLE same_result;";

static int64_t copy_results(Database *db)
{
    char *copy = NULL;

    for (sqlite3_stmt *row = database_prepare(db, write_result_copy, NO_VALUES); database_next(db, row);)
        copy = sqlite3_mprintf("%s", column_text(row, 0));
    const int64_t added = database_script(db, copy) ? sqlite3_changes(db->handle) : 0;
    sqlite3_free(copy);
    return added;
}

/* What may only be read is attached as a copy: `other` knows how it must be opened. */
static void attach(Database *db, const Database *other)
{
    const char *file = sqlite3_db_readonly(other->handle, "main") ? "" : sqlite3_db_filename(other->handle, "main");

    database_run(db, "ATTACH ? AS other", VALUES(text_value(file)));
    if (!*file)
        database_copy(db, "other", other->handle);
}

int64_t store_merge(Database *db, const char *path)
{
    Database other;
    int64_t added = 0;

    if (!database_open(&other, path, DATABASE_READ))
        memcpy(db->error, other.error, sizeof db->error);
    else if (strcmp(sqlite3_db_filename(other.handle, "main"), sqlite3_db_filename(db->handle, "main")) != 0) {
        attach(db, &other);
        database_begin(db);
        database_script(db, copy_runs_and_content);
        added = copy_results(db);
        database_script(db, copy_details);
        if (!database_commit(db))
            added = 0;
        /* After a failure too, so that the next file can be attached. */
        sqlite3_exec(db->handle, "DETACH other", NULL, NULL, NULL);
    }
    database_close(&other);
    return added;
}
