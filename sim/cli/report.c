#include "traces/report.h"

#include "sim/cli/cli.h"

static Status write_report(const Options *options, Database *db)
{
    const char *path = options->output ?: "mirsim.html";
    const char *selector = options->operands.count ? options->operands.at[0] : NULL;
    Output output;

    if (!begin_output(&output, path, options, (Strings){0}))
        return STATUS_ERROR;
    if (!report_write(output.stream, db, selector, options->baseline)) {
        output_discard(&output);
        return STATUS_ERROR;
    }
    if (!end_output(&output))
        return STATUS_ERROR;
    if (!options->output)
        printf("wrote %s\n", path);
    return STATUS_OK;
}

static Status run(const Options *options)
{
    Database db;
    Status status = STATUS_ERROR;

    if (database_open(&db, options->database, DATABASE_READ))
        status = write_report(options, &db);
    return close_database(&db, status);
}

const Command command_report = {"report",
                                "[RUN]",
                                "Write one HTML page of a run, or of each function's latest result",
                                "mirsim report nightly -o nightly.html",
                                WITH_DATABASE | WITH_OUTPUT | WITH_BASELINE,
                                0,
                                1,
                                run};
