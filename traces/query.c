#include "traces/query.h"

#include "traces/record.h"
#include "traces/text.h"

#include <string.h>

/* A table's columns are as wide as its first rows need, so that a long answer streams. */
enum { MEASURED_ROWS = 1000, WIDEST_PADDING = 100 };

static json_t *column_json(sqlite3_stmt *row, int column)
{
    switch (sqlite3_column_type(row, column)) {
    case SQLITE_INTEGER:
        return json_integer(sqlite3_column_int64(row, column));
    case SQLITE_FLOAT:
        return json_real(sqlite3_column_double(row, column)) ?: text_json(column_text(row, column));
    default:
        return text_json(column_text(row, column));
    }
}

json_t *row_json(sqlite3_stmt *row)
{
    json_t *object = json_object();

    for (int i = 0; i < sqlite3_column_count(row); i++) {
        const char *name = sqlite3_column_name(row, i);
        char *key = sqlite3_mprintf(json_object_get(object, name) ? "%s:%d" : "%s", name, i + 1);
        json_object_set_new(object, key, column_json(row, i));
        sqlite3_free(key);
    }
    return object;
}

/* To free. */
static char *cell(sqlite3_stmt *row, int column, bool is_heading)
{
    return visible_text((is_heading ? sqlite3_column_name(row, column) : column_text(row, column)) ?: "");
}

static void print_csv(FILE *out, sqlite3_stmt *row, bool is_heading)
{
    for (int i = 0, count = sqlite3_column_count(row); i < count; i++) {
        const int type = is_heading ? SQLITE_TEXT : sqlite3_column_type(row, i);
        char *text = cell(row, i, is_heading);
        /* A spreadsheet would run such text as a formula. */
        const bool is_formula = type != SQLITE_INTEGER && type != SQLITE_FLOAT && strspn(text, "=+-@\t\n");
        char *field = sqlite3_mprintf(strpbrk(text, ",\"\n") ? "\"%s%w\"" : "%s%s", is_formula ? "'" : "", text);
        free(text);
        fprintf(out, "%s%c", field, i + 1 < count ? ',' : '\n');
        sqlite3_free(field);
    }
}

typedef struct {
    json_t *held; /* rows not yet printed */
    int *widths;
} Table;

static void hold_row(Table *table, sqlite3_stmt *row, bool is_heading)
{
    json_t *cells = json_array();

    for (int i = 0; i < sqlite3_column_count(row); i++) {
        char *text = cell(row, i, is_heading);
        const int width = (int)strnlen(text, WIDEST_PADDING);
        table->widths[i] = width > table->widths[i] ? width : table->widths[i];
        json_array_append_new(cells, json_string_nocheck(text));
        free(text);
    }
    json_array_append_new(table->held, cells);
}

static void print_held(FILE *out, Table *table)
{
    for (size_t row = 0; row < json_array_size(table->held); row++) {
        const json_t *cells = json_array_get(table->held, row);
        for (size_t i = 0, count = json_array_size(cells); i < count; i++)
            fprintf(out, "%-*s%s", i + 1 < count ? table->widths[i] : 0, json_string_value(json_array_get(cells, i)),
                    i + 1 < count ? "  " : "\n");
    }
    json_array_clear(table->held);
}

int64_t print_rows(FILE *out, Database *db, sqlite3_stmt *statement, RowFormat format)
{
    Table table = {json_array(), calloc((size_t)sqlite3_column_count(statement) + 1, sizeof(int))};
    int64_t rows = 0;

    if (format == ROWS_AS_CSV)
        print_csv(out, statement, true);
    for (; database_next(db, statement); rows++) {
        if (format == ROWS_AS_JSON) {
            print_json_line(out, row_json(statement));
        } else if (format == ROWS_AS_CSV) {
            print_csv(out, statement, false);
        } else {
            if (!rows)
                hold_row(&table, statement, true);
            hold_row(&table, statement, false);
            if (rows % MEASURED_ROWS == MEASURED_ROWS - 1)
                print_held(out, &table);
        }
    }
    print_held(out, &table);
    json_decref(table.held);
    free(table.widths);
    return rows;
}

bool query_print(FILE *out, Database *db, const char *sql, RowFormat format, bool may_write)
{
    for (const char *rest = sql; *rest && database_ok(db);) {
        sqlite3_stmt *statement = NULL;
        if (sqlite3_prepare_v2(db->handle, rest, -1, &statement, &rest) != SQLITE_OK)
            return database_fail(db, "%s", sqlite3_errmsg(db->handle));
        if (statement && !may_write && !sqlite3_stmt_readonly(statement))
            database_fail(db, "the statement would change the database: give --write to allow that");
        print_rows(out, db, statement, format);
    }
    return database_ok(db);
}
