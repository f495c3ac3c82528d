#include "isa/mir/read.h"
#include "sim/cli/cli.h"
#include "traces/store.h"

#include <stdlib.h>

static RowFormat row_format(const Options *options)
{
    if (options->json)
        return ROWS_AS_JSON;
    return options->csv ? ROWS_AS_CSV : ROWS_AS_TABLE;
}

static Status run(const Options *options)
{
    const char *query = options->operands.at[0], *failure = NULL;
    size_t length;
    char *piped = equals(query, "-") ? read_input_file("-", &length, &failure) : NULL;
    Database db;

    if (failure)
        return fail("cannot read the query: %s", failure);
    if (database_open(&db, options->database, options->may_write ? DATABASE_UPDATE : DATABASE_READ))
        query_print(stdout, &db, piped ?: query, row_format(options), options->may_write);
    if (database_ok(&db) && options->may_write && sqlite3_total_changes(db.handle))
        store_drop_unused_content(&db);
    free(piped);
    return close_database(&db, STATUS_OK);
}

const Command command_sql = {"sql",
                             "QUERY",
                             "Query the results database",
                             "mirsim sql \"SELECT verdict, count(*) FROM results GROUP BY 1\"",
                             WITH_DATABASE | WITH_JSON | WITH_QUERY,
                             1,
                             1,
                             run};
