/* Printing what queries return. */
#pragma once

#include "traces/database.h"

#include <stdio.h>

typedef enum { ROWS_AS_TABLE, ROWS_AS_CSV, ROWS_AS_JSON } RowFormat;

/* Consumes the statement, and returns how many rows it gave. */
int64_t print_rows(FILE *out, Database *db, sqlite3_stmt *statement, RowFormat format);
/* Runs a user's statements in turn. */
bool query_print(FILE *out, Database *db, const char *sql, RowFormat format, bool may_write);

typedef struct {
    int64_t registers; /* more than so many further registers in one file */
    int64_t waves;     /* more than so many waves lost */
    double cycles;     /* in per cent */
} Thresholds;

/* Rows of file, function, mcpu, kind, old and new, between the runs that two labels or ids select. */
sqlite3_stmt *query_regressions(Database *db, const char *old, const char *new, Thresholds thresholds);
