#include "sim/cli/cli.h"
#include "traces/causes.h"
#include "traces/pairing.h"
#include "traces/regressions.h"
#include "traces/text.h"

#include <inttypes.h>

enum { IMPROVEMENTS_SHOWN = 20, NO_LIMIT = -1 };

static i64 integer_in(const json_t *row, const char *key) { return json_integer_value(json_object_get(row, key)); }
static const char *text_in(const json_t *row, const char *key) { return json_string_value(json_object_get(row, key)); }

/* Releases the row. Without --all, each row of JSON is a regression. */
static void print_json_row(const Options *options, json_t *row, const char *change)
{
    if (!options->shows_all && !equals(change, "worse")) {
        json_decref(row);
        return;
    }
    json_object_set_new(row, "change", json_string(change));
    print_json_line(stdout, row);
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

static void print_total(const json_t *total)
{
    const json_t *ratio = json_object_get(total, "ratio");

    if (!integer_in(total, "old") && !integer_in(total, "new"))
        return;
    printf("  %-12s %12" PRId64 " -> %" PRId64, text_in(total, "kind"), integer_in(total, "old"),
           integer_in(total, "new"));
    if (json_is_real(ratio))
        printf("  (%+.2f%% in the geometric mean)", 100 * (json_real_value(ratio) - 1));
    putchar('\n');
}

static void print_totals(const Options *options, Database *db)
{
    for (sqlite3_stmt *row = query_totals(db); database_next(db, row);) {
        json_t *total = row_json(row);
        if (options->json) {
            print_json_row(options, total, "total");
            continue;
        }
        print_total(total);
        json_decref(total);
    }
}

/* Returns how many are new. */
static i64 print_cause_changes(const Options *options, Database *db)
{
    i64 added = 0;

    for (sqlite3_stmt *row = query_cause_changes(db); database_next(db, row);) {
        json_t *change = row_json(row);
        const i64 before = integer_in(change, "old"), now = integer_in(change, "new");
        added += now > 0;
        if (options->json) {
            print_json_row(options, change, now ? "worse" : "better");
            continue;
        }
        printf("%s, %" PRId64 " alarm%s: ", text_in(change, "kind"), before + now, plural(before + now));
        print_name(stdout, text_in(change, "cause"));
        putchar('\n');
        json_decref(change);
    }
    return added;
}

/* Returns how many there are. */
static i64 print_changes(const Options *options, Database *db, bool are_improvements)
{
    const Thresholds thresholds = {(i64)options->register_threshold, (i64)options->wave_threshold,
                                   options->cycle_threshold, options->shows_all};
    const i64 count = find_changed_results(db, thresholds, are_improvements);
    const i64 limit =
        are_improvements && !options->shows_all && count > IMPROVEMENTS_SHOWN ? IMPROVEMENTS_SHOWN : NO_LIMIT;
    sqlite3_stmt *rows = query_changes(db, limit);

    if (options->json) {
        while (database_next(db, rows))
            print_json_row(options, row_json(rows), are_improvements ? "better" : "worse");
        return count;
    }
    if (count || !are_improvements)
        printf("%" PRId64 " %s%s%s\n", count, are_improvements ? "improvement" : "regression", plural(count),
               limit == NO_LIMIT ? "" : ", of which --all shows the rest");
    print_rows(stdout, db, rows, ROWS_AS_TABLE);
    return count;
}

/* Returns whether both runs can be trusted to lack nothing. */
static bool warn_of_gaps(Database *db, const char *old, const char *new, Overlap overlap)
{
    const bool has_old = run_is_complete(db, old), has_new = equals(old, new) || run_is_complete(db, new);
    const i64 displaced = query_displaced_alarms(db, new);

    if (displaced)
        warn_user("in run '%s', results with another seed, number of trials or llc hide %" PRId64
                  " earlier alarm%s; give those runs labels of their own",
                  new, displaced, plural(displaced));
    if (overlap.other_seed)
        warn_user("the runs have different seeds, which alone can change verdicts and cycles");
    if (overlap.other_trials)
        warn_user("the runs have different numbers of trials, which alone can change verdicts and cycles");
    return has_old && has_new && !displaced;
}

static Status compare(const Options *options, Database *db, const char *old, const char *new)
{
    if (!pair_runs(db, old, new))
        return STATUS_ERROR;

    const Overlap overlap = query_overlap(db);
    if (!options->json)
        print_overlap(overlap);
    print_totals(options, db);
    const i64 new_causes = print_cause_changes(options, db);
    const i64 regressions = print_changes(options, db, false);
    print_changes(options, db, true);
    const bool is_whole = warn_of_gaps(db, old, new, overlap);
    if (regressions || new_causes)
        return STATUS_ALARM;
    return is_whole ? STATUS_OK : STATUS_UNDECIDED;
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
                                 "List what got worse and better between two runs, given by label or id",
                                 "mirsim compare monday tuesday --cycles 5",
                                 WITH_DATABASE | WITH_JSON | WITH_THRESHOLDS,
                                 2,
                                 2,
                                 run};
