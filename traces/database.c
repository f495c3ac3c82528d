#include "traces/database.h"

#include "traces/embed.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { PATIENCE_MS = 120000, RETRY_MS = 5 };

EMBED_TEXT(format_1, "traces/format_1.sql");

bool database_fail(Database *db, const char *format, ...)
{
    char message[512];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (database_ok(db))
        snprintf(db->error, sizeof db->error, "%s: error: %s", db->path, message);
    return false;
}

static bool check(Database *db, int status)
{
    return status == SQLITE_OK || database_fail(db, "%s", sqlite3_errmsg(db->handle));
}

sqlite3_stmt *database_prepare(Database *db, const char *sql, const Value *values, int count)
{
    sqlite3_stmt *statement = NULL;

    if (!database_ok(db) || !check(db, sqlite3_prepare_v2(db->handle, sql, -1, &statement, NULL)))
        return NULL;
    for (int i = 0; i < count; i++)
        check(db, values[i].is_number
                      ? sqlite3_bind_int64(statement, i + 1, values[i].number)
                      : sqlite3_bind_text(statement, i + 1, values[i].text, (int)values[i].number, SQLITE_STATIC));
    return statement;
}

bool database_next(Database *db, sqlite3_stmt *statement)
{
    const int status = statement && database_ok(db) ? sqlite3_step(statement) : SQLITE_DONE;

    if (status == SQLITE_ROW)
        return true;
    if (status != SQLITE_DONE)
        check(db, status);
    sqlite3_finalize(statement);
    return false;
}

int64_t database_run(Database *db, const char *sql, const Value *values, int count)
{
    int64_t answer = 0;

    for (sqlite3_stmt *row = database_prepare(db, sql, values, count); database_next(db, row);)
        answer = sqlite3_column_int64(row, 0);
    return answer;
}

bool database_script(Database *db, const char *sql)
{
    return database_ok(db) && check(db, sqlite3_exec(db->handle, sql, NULL, NULL, NULL));
}

bool database_begin(Database *db) { return database_script(db, "BEGIN IMMEDIATE"); }

bool database_commit(Database *db)
{
    if (database_script(db, "COMMIT"))
        return true;
    sqlite3_exec(db->handle, "ROLLBACK", NULL, NULL, NULL);
    return false;
}

/* One statement, so that it sees one state of a file that others may be creating. 0 is an empty file. */
static int format_version(Database *db, int newest)
{
    const int64_t version =
        database_run(db,
                     "SELECT CASE WHEN application_id = ?1 AND user_version > 0 THEN user_version"
                     " WHEN application_id OR user_version OR EXISTS (SELECT * FROM sqlite_schema) THEN -1 ELSE 0 END"
                     " FROM pragma_application_id, pragma_user_version",
                     VALUES(number_value(APPLICATION_ID)));

    if (version < 0)
        database_fail(db, "this is another program's database; it was left as it is");
    if (version > newest)
        database_fail(db,
                      "a newer mirsim wrote this database (format %d; this one knows up to %d); it was left as it is",
                      (int)version, newest);
    return (int)version;
}

bool database_migrate(Database *db, const char *const *steps, int count)
{
    char stamp[96];

    if (format_version(db, count) == count || !database_begin(db))
        return database_ok(db);
    for (int version = format_version(db, count); database_ok(db) && version < count; version++)
        database_script(db, steps[version]);
    snprintf(stamp, sizeof stamp, "PRAGMA application_id = %d; PRAGMA user_version = %d", APPLICATION_ID, count);
    database_script(db, stamp);
    return database_commit(db);
}

/* With a write-ahead log, a commit needs no disk flush and readers do not block writers. SQLite's own waiting does
 * not cover this switch. */
static void use_log(Database *db)
{
    int status = SQLITE_BUSY;

    for (int waited = 0; waited < PATIENCE_MS && (status = sqlite3_exec(db->handle, "PRAGMA journal_mode = WAL", NULL,
                                                                        NULL, NULL)) == SQLITE_BUSY;
         waited += RETRY_MS)
        sqlite3_sleep(RETRY_MS);
    check(db, status);
    database_script(db, "PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON");
}

bool database_open(Database *db, const char *path, DatabaseAccess access)
{
    const char *const steps[FORMAT_VERSION] = {format_1};
    /* A path is always a file's: never ":memory:", a URI, or the temporary database that "" names. */
    char *file = sqlite3_mprintf("%s%s", *path == '/' ? "" : "./", path);

    *db = (Database){.path = path};
    if (sqlite3_open_v2(file, &db->handle, SQLITE_OPEN_READWRITE | (access == DATABASE_CREATE ? SQLITE_OPEN_CREATE : 0),
                        NULL) != SQLITE_OK)
        database_fail(db, "cannot open the database: %s", strerror(sqlite3_system_errno(db->handle)));
    sqlite3_free(file);
    if (!database_ok(db))
        return false;
    sqlite3_busy_timeout(db->handle, PATIENCE_MS);
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    if (access != DATABASE_CREATE && !format_version(db, FORMAT_VERSION))
        return database_fail(db, "the file is empty: it holds no results yet");
    if (!database_migrate(db, steps, FORMAT_VERSION))
        return false;
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
    if (access == DATABASE_READ)
        return database_script(db, "PRAGMA query_only = ON");
    use_log(db);
    return database_ok(db);
}

void database_close(Database *db)
{
    sqlite3_close_v2(db->handle);
    db->handle = NULL;
}
