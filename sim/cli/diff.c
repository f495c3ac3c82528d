#include "isa/mir/excerpt.h"
#include "isa/mir/read.h"
#include "sim/cli/judge.h"
#include "sim/cli/recorder.h"

static Target target_of_peer(const Module *original, const Function *function)
{
    const Function *peer = module_find(original, function->name);
    return peer ? peer->target : original->functions.at[0]->target;
}

static void load(const Options *options, Job *job)
{
    Module *original = job->original = load_module(options, job->path),
           *changed = job->changed = module_read(options->operands.at[1]);

    job->error = original->error && changed->error ? arena_printf(&job->arena, "%s\n%s", original->error, changed->error) : original->error ?: changed->error;
    if (job->error)
        return;
    /* The new code is judged on the original's target: llc's output has lost the RUN line that named it. */
    for (u32 i = 0; i < changed->functions.count && original->functions.count; i++)
        changed->functions.at[i]->target = target_of_peer(original, changed->functions.at[i]);
    if (!original->functions.count && !module_set_targets(changed, options->cpu, options->attributes)) {
        job->error = changed->error;
        return;
    }
    EACH(function, original->functions)
        job_add_task(job, options, (*function)->name);
    EACH(function, changed->functions)
        if (!module_find(original, (*function)->name))
            job_add_task(job, options, (*function)->name);
    job_hash_ir(options, job);
}

static void work(const Options *options, const Job *job, Task *task)
{
    const Function *original = module_find(job->original, task->name), *changed = module_find(job->changed, task->name);
    const Judgement judgement = judge_pair(options, job, task, original, changed, verify_options(options));

    if (verdict_is_alarm(judgement.verdict))
        task->result.excerpt = change_excerpt(&task->arena, original, changed, judgement.line);
}

static Status run(const Options *options)
{
    Recorder recorder;

    if (!recorder_begin(&recorder, options, options->operands, false))
        return STATUS_ERROR;
    return recorder_end(&recorder,
                        batch_run(options, &(Batch){load, work, recorder_deliver}, options->operands.at, 1, &recorder));
}

const Command command_diff = {"diff",
                              "BEFORE AFTER",
                              "Execute and compare two files, pairing their functions by name",
                              "mirsim diff before.mir after.mir --mcpu gfx1100",
                              FOR_VERDICTS,
                              2,
                              2,
                              run};
