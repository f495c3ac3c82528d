/* Printing what queries return. */
#pragma once

#include "traces/database.h"

#include <jansson.h>
#include <stdio.h>

typedef enum { ROWS_AS_TABLE, ROWS_AS_CSV, ROWS_AS_JSON } RowFormat;

json_t *row_json(sqlite3_stmt *row);
/* Consumes the statement, and returns how many rows it gave. */
int64_t print_rows(FILE *out, Database *db, sqlite3_stmt *statement, RowFormat format);
/* Runs a user's statements in turn. */
bool query_print(FILE *out, Database *db, const char *sql, RowFormat format, bool may_write);
