#include "sim/cli/cli.h"
#include "traces/regressions.h"

#include <inttypes.h>

/* Warns of each reason why the run may lack results. */
static bool is_complete(Database *db, const char *selector)
{
    const Completeness run = query_completeness(db, selector);

    if (!database_ok(db))
        return false;
    if (!run.results)
        warn_user("run '%s' holds no results", selector);
    if (run.unfinished_runs)
        warn_user("run '%s' did not finish, so it may lack functions", selector);
    if (run.errors)
        warn_user("run '%s' had %" PRId64 " error%s, so it may lack functions; the view 'errors' lists them", selector,
                  run.errors, plural(run.errors));
    return run.results && !run.unfinished_runs && !run.errors;
}

static void print_overlap(Overlap overlap)
{
    printf("%" PRId64 " function%s compared", overlap.compared, plural(overlap.compared));
    if (overlap.other_configuration)
        printf(", %" PRId64 " of them across flags or features", overlap.other_configuration);
    if (overlap.added)
        printf("; %" PRId64 " only in the new run", overlap.added);
    putchar('\n');
}

static Status compare(const Options *options, Database *db, const char *old, const char *new)
{
    const Thresholds thresholds = {(i64)options->register_threshold, (i64)options->wave_threshold,
                                   options->cycle_threshold};
    const i64 regressions = print_rows(stdout, db, query_regressions(db, old, new, thresholds),
                                       options->json ? ROWS_AS_JSON : ROWS_AS_TABLE);
    const Overlap overlap = query_overlap(db, old, new);
    const bool has_old = is_complete(db, old), has_new = equals(old, new) || is_complete(db, new);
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
    if (regressions)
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
