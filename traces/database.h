/* Opening a results database, and running statements on it. */
#pragma once

#include <sqlite3.h>
#include <stdbool.h>
#include <stdint.h>

enum { APPLICATION_ID = 0x4d495253 /* "MIRS" */, FORMAT_VERSION = 2 };

typedef enum { DATABASE_READ, DATABASE_UPDATE, DATABASE_CREATE } DatabaseAccess;

/* The first failure stays in `error`, and makes later statements do nothing. */
typedef struct {
    sqlite3 *handle;
    const char *path;
    char error[1024];
} Database;

/* Brings an older format up to date; where the file may only be read, a temporary copy of it. Another program's file,
 * or a newer mirsim's, is refused as it is. */
bool database_open(Database *db, const char *path, DatabaseAccess access);
void database_close(Database *db);
bool database_fail(Database *db, const char *format, ...) __attribute__((format(printf, 2, 3)));
static inline bool database_ok(const Database *db) { return !db->error[0]; }

/* Replaces the schema called `name` in `db` by all that `source` holds. */
bool database_copy(Database *db, const char *name, sqlite3 *source);

/* Runs the steps from the file's version to `count` in one transaction. Step i makes version i + 1. */
bool database_migrate(Database *db, const char *const *steps, int count);

typedef struct {
    const char *text;
    int64_t number; /* or the text's length, where negative reads to its end */
    bool is_number;
} Value;

static inline Value text_value(const char *text) { return (Value){text, -1}; }
static inline Value number_value(int64_t number) { return (Value){.number = number, .is_number = true}; }
#define VALUES(...) (const Value[]){__VA_ARGS__}, (int)(sizeof((const Value[]){__VA_ARGS__}) / sizeof(Value))
#define NO_VALUES NULL, 0

/* The values' text must outlive the statement. */
sqlite3_stmt *database_prepare(Database *db, const char *sql, const Value *values, int count);
/* Steps to the next row; after the last, releases the statement and returns false. */
bool database_next(Database *db, sqlite3_stmt *statement);
/* Runs a statement to its end, and returns the first column of its last row, or 0. */
int64_t database_run(Database *db, const char *sql, const Value *values, int count);
bool database_script(Database *db, const char *sql);
bool database_begin(Database *db);
/* Rolls back instead if anything has failed. */
bool database_commit(Database *db);

static inline const char *column_text(sqlite3_stmt *row, int column)
{
    return (const char *)sqlite3_column_text(row, column);
}
