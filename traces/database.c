#include "traces/database.h"

#include "traces/embed.h"
#include "traces/identity.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PATIENCE_MS = 120000, RETRY_MS = 5 };

EMBED_TEXT(format_1, "traces/format_1.sql");
EMBED_TEXT(format_2, "traces/format_2.sql");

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

typedef struct {
    const char *name;
    char *(*convert)(const char *text);
} TextFunction;

static void call_text_function(sqlite3_context *call, int count, sqlite3_value **values)
{
    const TextFunction *function = sqlite3_user_data(call);

    (void)count;
    sqlite3_result_text(call, function->convert((const char *)sqlite3_value_text(*values) ?: ""), -1, free);
}

/* For migrations alone: views must work in other programs too. */
static void add_functions(Database *db)
{
    static const TextFunction functions[] = {{"plain_path", plain_path}, {"command_flags", command_flags}};

    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
        check(db, sqlite3_create_function(db->handle, functions[i].name, 1, SQLITE_UTF8 | SQLITE_DIRECTONLY,
                                          (void *)&functions[i], call_text_function, NULL, NULL));
}

bool database_migrate(Database *db, const char *const *steps, int count)
{
    char stamp[96];

    if (format_version(db, count) == count)
        return database_ok(db);
    add_functions(db);
    /* Else dropping a table that was made anew would take its rows' details with it. */
    database_script(db, "PRAGMA foreign_keys = OFF");
    if (!database_begin(db))
        return false;
    for (int version = format_version(db, count); version < count; version++)
        if (!database_ok(db) || !database_script(db, steps[version]))
            break;
    snprintf(stamp, sizeof stamp, "PRAGMA application_id = %d; PRAGMA user_version = %d", APPLICATION_ID, count);
    database_script(db, stamp);
    return database_commit(db);
}

/* With a write-ahead log, a commit needs no disk flush and readers do not block writers. SQLite's own waiting does
 * not cover this switch. */
static void use_log(Database *db)
{
    int status = SQLITE_BUSY;

    for (int waited = 0; waited < PATIENCE_MS; waited += RETRY_MS) {
        status = sqlite3_exec(db->handle, "PRAGMA journal_mode = WAL", NULL, NULL, NULL);
        if (status != SQLITE_BUSY)
            break;
        sqlite3_sleep(RETRY_MS);
    }
    check(db, status);
    database_script(db, "PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON");
}

bool database_copy(Database *db, const char *name, sqlite3 *source)
{
    sqlite3_backup *backup = database_ok(db) ? sqlite3_backup_init(db->handle, name, source, "main") : NULL;

    if (!backup)
        return check(db, SQLITE_ERROR);
    sqlite3_backup_step(backup, -1);
    return check(db, sqlite3_backup_finish(backup));
}

static void use_temporary_copy(Database *db)
{
    sqlite3 *file = db->handle;

    if (check(db, sqlite3_open("", &db->handle)))
        database_copy(db, "main", file);
    sqlite3_close_v2(file);
}

/* Even a reader makes files beside one with a write-ahead log. Where it cannot, and no writer has, it does without. */
static bool is_immutable(sqlite3 *handle)
{
    const char *file = sqlite3_db_filename(handle, "main");
    char *folder = strndup(file, (size_t)(strrchr(file, '/') - file) + 1);
    const bool is_locked = access(folder, W_OK) != 0 && access(sqlite3_filename_wal(file), F_OK) != 0;

    free(folder);
    return is_locked;
}

static void reopen_immutable(Database *db)
{
    sqlite3_str *name = sqlite3_str_new(NULL);

    sqlite3_str_appendall(name, "file:");
    for (const char *at = sqlite3_db_filename(db->handle, "main"); *at; at++)
        sqlite3_str_appendf(name, "%%%02x", (unsigned char)*at);
    sqlite3_str_appendall(name, "?immutable=1");
    char *uri = sqlite3_str_finish(name);
    database_close(db);
    check(db, sqlite3_open_v2(uri, &db->handle, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, NULL));
    sqlite3_free(uri);
}

bool database_open(Database *db, const char *path, DatabaseAccess access)
{
    const char *const steps[FORMAT_VERSION] = {format_1, format_2};
    /* A path is always a file's: never ":memory:", a URI, or the temporary database that "" names. */
    char *file = sqlite3_mprintf("%s%s", *path == '/' ? "" : "./", path);

    *db = (Database){.path = path};
    if (sqlite3_open_v2(file, &db->handle, SQLITE_OPEN_READWRITE | (access == DATABASE_CREATE ? SQLITE_OPEN_CREATE : 0),
                        NULL) != SQLITE_OK)
        database_fail(db, "cannot open the database: %s", strerror(sqlite3_system_errno(db->handle)));
    sqlite3_free(file);
    if (database_ok(db) && access == DATABASE_READ && is_immutable(db->handle))
        reopen_immutable(db);
    if (!database_ok(db))
        return false;
    sqlite3_busy_timeout(db->handle, PATIENCE_MS);
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    const int version = format_version(db, FORMAT_VERSION);
    if (access != DATABASE_CREATE && !version)
        return database_fail(db, "the file is empty: it holds no results yet");
    if (database_ok(db) && access == DATABASE_READ && version < FORMAT_VERSION &&
        sqlite3_db_readonly(db->handle, "main"))
        use_temporary_copy(db);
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
