#include "traces/report.h"

#include "sim/cli/cli.h"

static Status run(const Options *options)
{
    const char *path = options->output ?: "mirsim.html";
    Database db;
    Output output = {0};
    const bool is_written =
        database_open(&db, options->database, DATABASE_READ) && begin_output(&output, path, options, (Strings){0}) &&
        report_write(output.stream, &db, options->operands.count ? options->operands.at[0] : NULL) &&
        end_output(&output);

    output_discard(&output);
    if (is_written && !options->output)
        printf("wrote %s\n", path);
    return close_database(&db, is_written ? STATUS_OK : STATUS_ERROR);
}

const Command command_report = {"report",
                                "[RUN]",
                                "Write one HTML page of a run, or of each function's latest result",
                                "mirsim report nightly -o nightly.html",
                                WITH_DATABASE | WITH_OUTPUT,
                                0,
                                1,
                                run};
