#include "sim/cli/cli.h"
#include "traces/history.h"

#include <inttypes.h>

static Status run(const Options *options)
{
    Database db;

    if (!options->operands.count == !options->kept)
        return fail("give the runs to drop, or --keep");
    if (database_open(&db, options->database, DATABASE_UPDATE)) {
        const i64 dropped = history_prune(&db, options->operands.at, options->operands.count, (i64)options->kept);
        if (database_ok(&db))
            printf("%" PRId64 " run%s dropped\n", dropped, plural(dropped));
    }
    return close_database(&db, STATUS_OK);
}

const Command command_prune = {"prune",
                               "[RUN...]",
                               "Drop runs, by label or id or by age, and free their space",
                               "mirsim prune --keep 30",
                               WITH_DATABASE | WITH_PRUNING,
                               0,
                               UINT32_MAX,
                               run};
