#include "sim/cli/cli.h"
#include "traces/store.h"
#include "traces/text.h"

static Status run(const Options *options)
{
    Database db;
    Status status = STATUS_OK;
    i64 added = 0;

    if (!database_open(&db, options->operands.at[0], DATABASE_CREATE))
        return close_database(&db, STATUS_ERROR);
    for (u32 i = 1; i < options->operands.count; i++) {
        added += store_merge(&db, options->operands.at[i]);
        if (!database_ok(&db))
            status = report_error(db.error);
        db.error[0] = '\0';
    }
    printf("%lld results added to ", (long long)added);
    print_name(stdout, db.path);
    putchar('\n');
    return close_database(&db, status);
}

const Command command_merge = {"merge",
                               "OUT IN...",
                               "Add to one database what others hold and it lacks",
                               "mirsim merge all.db shard-*.db",
                               0,
                               2,
                               UINT32_MAX,
                               run};
