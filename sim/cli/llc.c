#include "isa/mir/read.h"
#include "sim/cli/judge.h"
#include "sim/cli/recorder.h"

#include <stdlib.h>

static void load(const Options *options, Job *job)
{
    const char *failure;
    size_t length;
    char *text = read_input_file(job->path, &length, &failure);

    if (text)
        job_load_text(options, job, text, length, true);
    else
        job->error = arena_printf(&job->arena, "%s: error: %s", job->path, failure);
    free(text);
}

static Status run(const Options *options)
{
    return record_batch(options, &(Batch){load, judge_llc, recorder_deliver}, true);
}

const Command command_llc = {"llc",
                             "PATH... -- FLAGS",
                             "Check what llc does to .mir or .ll files, and name its faulty pass",
                             "mirsim llc test.ll --llc llc-22 -- -mcpu=gfx942 -O2",
                             FOR_VERDICTS | WITH_LLC,
                             1,
                             UINT32_MAX,
                             run};
