#include "sim/cli/cli.h"
#include "traces/causes.h"
#include "traces/regressions.h"
#include "traces/text.h"

#include <inttypes.h>

static void print_overlap(Overlap overlap)
{
    printf("%" PRId64 " function%s compared", overlap.compared, plural(overlap.compared));
    if (overlap.other_configuration)
        printf(", %" PRId64 " of them across flags or features", overlap.other_configuration);
    if (overlap.added)
        printf("; %" PRId64 " only in the new run", overlap.added);
    putchar('\n');
}

/* Returns how many are new. */
static i64 print_cause_changes(const Options *options, Database *db, const char *old, const char *new)
{
    sqlite3_stmt *row = query_cause_changes(db, old, new);
    i64 added = 0;

    while (database_next(db, row)) {
        json_t *change = row_json(row);
        const i64 before = json_integer_value(json_object_get(change, "old"));
        const i64 now = json_integer_value(json_object_get(change, "new"));
        added += now > 0;
        if (options->json) {
            print_json_line(stdout, change);
            continue;
        }
        printf("%s cause, %" PRId64 " alarm%s: ", now ? "new" : "fixed", before + now, plural(before + now));
        print_name(stdout, json_string_value(json_object_get(change, "cause")));
        putchar('\n');
        json_decref(change);
    }
    return added;
}

static Status compare(const Options *options, Database *db, const char *old, const char *new)
{
    const Thresholds thresholds = {(i64)options->register_threshold, (i64)options->wave_threshold,
                                   options->cycle_threshold};
    const i64 regressions = print_rows(stdout, db, query_regressions(db, old, new, thresholds),
                                       options->json ? ROWS_AS_JSON : ROWS_AS_TABLE);
    const i64 new_causes = print_cause_changes(options, db, old, new);
    const Overlap overlap = query_overlap(db, old, new);
    const bool has_old = run_is_complete(db, old), has_new = equals(old, new) || run_is_complete(db, new);
    const i64 displaced = query_displaced_alarms(db, new);

    if (!database_ok(db))
        return STATUS_ERROR;
    if (displaced)
        warn_user("in run '%s', results with another seed, number of trials or llc hide %" PRId64
                  " earlier alarm%s; give those runs labels of their own",
                  new, displaced, plural(displaced));
    if (overlap.other_seed)
        warn_user("the runs have different seeds, which alone can change verdicts and cycles");
    if (overlap.other_trials)
        warn_user("the runs have different numbers of trials, which alone can change verdicts and cycles");
    if (!options->json) {
        print_overlap(overlap);
        printf("%" PRId64 " regression%s\n", regressions, plural(regressions));
    }
    if (regressions || new_causes)
        return STATUS_ALARM;
    return has_old && has_new && !displaced ? STATUS_OK : STATUS_UNDECIDED;
}

static Status run(const Options *options)
{
    Database db;
    Status status = STATUS_ERROR;

    /* One transaction, so that a run which ends meanwhile does not pass for complete. */
    if (database_open(&db, options->database, DATABASE_READ) && database_script(&db, "BEGIN"))
        status = compare(options, &db, options->operands.at[0], options->operands.at[1]);
    return close_database(&db, status);
}

const Command command_compare = {"compare",
                                 "OLD NEW",
                                 "List what got worse between two runs, given by label or id",
                                 "mirsim compare monday tuesday --cycles 5",
                                 WITH_DATABASE | WITH_JSON | WITH_THRESHOLDS,
                                 2,
                                 2,
                                 run};
