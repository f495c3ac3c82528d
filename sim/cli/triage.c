#include "sim/cli/cli.h"
#include "traces/causes.h"
#include "traces/history.h"
#include "traces/record.h"
#include "traces/text.h"

#include <stdlib.h>
#include <sys/stat.h>

typedef struct {
    const Options *options;
    KnownCauses kept; /* what the file to write holds already */
    Output output;
    i64 causes, alarms, unknown;
} Triage;

static void print_column(FILE *out, const char *before, sqlite3_stmt *row, CauseColumn column)
{
    const char *text = column_text(row, (int)column);

    if (!text || !*text)
        return;
    fputs(before, out);
    print_name(out, text);
}

static void print_example(FILE *out, const char *before, sqlite3_stmt *row)
{
    print_column(out, before, row, CAUSE_FILE);
    print_column(out, ": ", row, CAUSE_FUNCTION);
    print_column(out, " (", row, CAUSE_MCPU);
    print_column(out, " ", row, CAUSE_FLAGS);
    fputs(")\n", out);
}

static void print_cause(sqlite3_stmt *row, bool is_known)
{
    const int alarms = sqlite3_column_int(row, CAUSE_ALARMS), files = sqlite3_column_int(row, CAUSE_FILES);

    print_column(stdout, is_known ? "known: " : "", row, CAUSE_NAME);
    printf("\n  %d alarm%s in %d file%s", alarms, plural(alarms), files, plural(files));
    print_column(stdout, ", on ", row, CAUSE_PROCESSORS);
    print_column(stdout, "\n  smallest: result ", row, CAUSE_RESULT_ID);
    print_example(stdout, ", ", row);
    print_column(stdout, "  ", row, CAUSE_VERDICT);
    print_column(stdout, ": ", row, CAUSE_REASON);
    putchar('\n');
}

static void add_cause(Triage *triage, sqlite3_stmt *row)
{
    const char *cause = column_text(row, CAUSE_NAME);
    const bool is_known = known_meet(&triage->options->known, cause);

    triage->causes++;
    triage->alarms += sqlite3_column_int64(row, CAUSE_ALARMS);
    triage->unknown += !is_known;
    if (triage->options->json) {
        json_t *object = row_json(row);
        json_object_set_new(object, "known", json_boolean(is_known));
        print_json_line(stdout, object);
    } else {
        print_cause(row, is_known);
    }
    if (triage->output.stream && !known_meet(&triage->kept, cause)) {
        print_example(triage->output.stream, "\n# ", row);
        fprintf(triage->output.stream, "%s\n", cause);
    }
}

/* The lines and comments that the file has stay as they are. */
static bool begin_known_file(Triage *triage, Arena *arena, const char *path)
{
    struct stat kind;

    if (!equals(path, "-") && !stat(path, &kind) && S_ISREG(kind.st_mode))
        triage->kept = known_read(arena, path);
    if (triage->kept.error) {
        report_error(triage->kept.error);
        return false;
    }
    if (!begin_output(&triage->output, path, triage->options, (Strings){0}))
        return false;

    const char *text = triage->kept.text ?: "# Known causes, for --known. Each follows its smallest example.\n";
    fprintf(triage->output.stream, "%s%s", text, *text && !ends_with(text, "\n") ? "\n" : "");
    return true;
}

static Status list_causes(Triage *triage, Database *db, const char *selector)
{
    sqlite3_stmt *row = query_causes(db, selector);

    while (database_next(db, row))
        add_cause(triage, row);
    const bool is_complete = run_is_complete(db, selector);
    if (!database_ok(db))
        return STATUS_ERROR;
    warn_of_absent_causes(&triage->options->known);
    if (!triage->options->json)
        printf("%lld alarm%s of %lld cause%s\n", (long long)triage->alarms, plural(triage->alarms),
               (long long)triage->causes, plural(triage->causes));
    if (triage->unknown)
        return STATUS_ALARM;
    return is_complete ? STATUS_OK : STATUS_UNDECIDED;
}

static Status triage_run(Triage *triage, Database *db)
{
    const Strings operands = triage->options->operands;
    char *latest = operands.count ? NULL : history_latest(db);
    const Status status = list_causes(triage, db, operands.count ? operands.at[0] : latest);

    free(latest);
    return status;
}

static Status run(const Options *options)
{
    Arena arena = {0};
    Triage triage = {options};
    Database db = {0};
    Status status = STATUS_ERROR;

    if ((!options->written_known || begin_known_file(&triage, &arena, options->written_known)) &&
        database_open(&db, options->database, DATABASE_READ) && database_script(&db, "BEGIN"))
        status = triage_run(&triage, &db);
    if (status == STATUS_ERROR)
        output_discard(&triage.output);
    else if (triage.output.stream && !end_output(&triage.output))
        status = STATUS_ERROR;
    arena_free(&arena);
    return close_database(&db, status);
}

const Command command_triage = {"triage",
                                "[RUN]",
                                "List each cause of a run's alarms once, with its smallest example",
                                "mirsim triage nightly --write-known known.txt",
                                WITH_DATABASE | WITH_JSON | WITH_KNOWN | WITH_WRITTEN_KNOWN,
                                0,
                                1,
                                run};
