#include "sim/driver/job.h"

#include "isa/mir/query.h"
#include "isa/mir/read.h"

#include <xxhash.h>

static bool is_in_shard(const Job *job, const char *name)
{
    /* Without its folder, the file has the same name on every machine. */
    const char *file = basename(job->path);
    const u64 hash = XXH3_64bits_withSeed(name, strlen(name), XXH3_64bits(file, strlen(file)));

    return hash % job->selection.shards + 1 == job->selection.shard;
}

static void add_function(Job *job, const char *name, bool is_ours)
{
    job->functions++;
    if (job->selection.function && !equals(name, job->selection.function))
        return;
    job->has_named_function = true;
    if (is_ours)
        PUSH(&job->arena, job->tasks, {.name = name});
}

static void select_launched_function(Job *job, const Module *module)
{
    u32 candidates = 0;

    EACH(function, module->functions) {
        if (module->functions.count > 1 && !function_is_kernel(*function))
            continue;
        job->selection.function = (*function)->name;
        candidates++;
    }
    if (module->functions.count && candidates != 1)
        job->error = arena_printf(&job->arena,
                                  "%s: error: a launch is of one function, and here are %u: choose one with --function",
                                  job->path, module->functions.count);
}

void job_read_module(Job *job, TargetName target)
{
    job->module = load_program((InputFile){job->path}, target);
    job->error = job->module->error;
    if (!job->error && job->selection.is_launched && !job->selection.function)
        select_launched_function(job, job->module);
    if (job->error)
        return;
    EACH(function, job->module->functions)
        add_function(job, (*function)->name, is_in_shard(job, (*function)->name));
}

/* They go with the first listed function, so that other shards need not compile the file to learn of them. */
static void add_unlisted_functions(Job *job, const Compilation *compilation)
{
    const Strings listed = compilation->functions;

    if (listed.count && !is_in_shard(job, job->selection.function ?: listed.at[0]))
        return;
    EACH(name, compilation->unlisted)
        add_function(job, *name, listed.count || is_in_shard(job, *name));
}

void job_compile(Job *job, const Optimizer *optimizer, InputFile file)
{
    Compilation *compilation = compilation_open(optimizer, file);

    job->compilation = compilation;
    job->error = compilation->error;
    job->warning = compilation->warning;
    if (!job->error && job->selection.is_launched && !job->selection.function)
        select_launched_function(job, compilation->source);
    if (job->error)
        return;
    EACH(name, compilation->functions)
        add_function(job, *name, is_in_shard(job, *name));
    /* A file that seems to define nothing may be no program at all, which only the optimizer can tell. */
    if (!job->tasks.count && compilation->functions.count)
        return;
    compilation_prepare(compilation);
    job->error = compilation->error;
    if (!job->error) {
        add_unlisted_functions(job, compilation);
    } else if (job->tasks.count) {
        /* The warning was of how they would be checked. */
        job->tasks.count = 0;
        job->warning = NULL;
    }
}

bool job_has_own_outcome(const Job *job)
{
    /* Only a shard that has some of the functions learns of a refusal. */
    if (job->skip.kind)
        return job->compilation || is_in_shard(job, "");
    return job->error || (!job->functions && !job->selection.function);
}

void job_free(Job *job)
{
    EACH(task, job->tasks)
        task_free(task);
    module_free(job->module);
    compilation_close(job->compilation);
    arena_free(&job->arena);
}

void task_judge(Task *task, JudgeSettings settings, Compilation *compilation)
{
    const Ruling ruling = judge_function(&task->arena, settings, compilation, task->name);

    task->status = verdict_status(ruling.verdict);
    task->result = ruling.result;
    task->error = ruling.error;
}

void task_free(Task *task)
{
    compilation_close(task->reduced);
    task->reduced = NULL;
    arena_free(&task->arena);
}
