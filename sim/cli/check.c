#include "sim/cli/judge.h"
#include "sim/cli/recorder.h"

static void load(const Options *options, Job *job)
{
    job_load_module(options, job);
    if (job->tasks.count)
        job_hash_ir(options, job);
}

static Status run(const Options *options)
{
    return record_batch(options, &(Batch){load, judge_own_passes, recorder_deliver}, false);
}

const Command command_check = {"check",
                               "PATH...",
                               "Optimize with mirsim's passes, execute both versions and compare them",
                               "mirsim check kernel.mir --mcpu gfx942",
                               FOR_VERDICTS | WITH_PASSES,
                               1,
                               UINT32_MAX,
                               run};
