#include "sim/cli/console.h"
#include "sim/cli/recorder.h"
#include "sim/driver/suite.h"

static Status record_suite(const Options *options, const Suite *suite)
{
    const Strings paths = suite_paths(suite);
    Recorder recorder;
    Console console;

    if (!recorder_begin(&recorder, options, paths))
        return STATUS_ERROR;
    const Receiver receiver = console_begin(&console, options, paths.count, recorder_deliver, &recorder);
    const BatchTotals totals = suite_judge(suite, batch_of(options, paths), judge_settings(options), receiver);
    return recorder_end(&recorder, console_end(&console, totals));
}

static Status run(const Options *options)
{
    if (options->has_llc_flags || options->given & WITH_TARGET)
        return record_operands(options);

    Arena arena = {0};
    const Status status = record_suite(options, suite_plan(&arena, options->llc, options->operands));
    arena_free(&arena);
    return status;
}

const Command command_llc = {"llc",
                             "PATH... [-- FLAGS]",
                             "Check what llc does to .mir or .ll files, with these flags or their RUN lines'",
                             "mirsim llc test.ll --llc llc-22 -- -mcpu=gfx942 -O2",
                             FOR_VERDICTS | WITH_LLC,
                             1,
                             UINT32_MAX,
                             run};
