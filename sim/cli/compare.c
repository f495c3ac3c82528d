#include "sim/cli/cli.h"

static Status run(const Options *options)
{
    const Thresholds thresholds = {(i64)options->register_threshold, (i64)options->wave_threshold,
                                   options->cycle_threshold};
    Database db;
    i64 regressions = 0;

    if (database_open(&db, options->database, DATABASE_READ))
        regressions = print_rows(stdout, &db,
                                 query_regressions(&db, options->operands.at[0], options->operands.at[1], thresholds),
                                 options->json ? ROWS_AS_JSON : ROWS_AS_TABLE);
    if (database_ok(&db) && !options->json)
        printf("%lld regression%s\n", (long long)regressions, regressions == 1 ? "" : "s");
    return close_database(&db, regressions ? STATUS_ALARM : STATUS_OK);
}

const Command command_compare = {"compare",
                                 "OLD NEW",
                                 "List what got worse between two runs, given by label or id",
                                 "mirsim compare monday tuesday --cycles 5",
                                 WITH_DATABASE | WITH_JSON | WITH_THRESHOLDS,
                                 2,
                                 2,
                                 run};
