#include "sim/cli/console.h"

#include "isa/mir/print.h"
#include "sim/cli/show.h"
#include "traces/text.h"

static Status report_job_error(const Job *job, const char *error)
{
    Arena arena = {0};

    if (skip_prefix(&error, job->path))
        error = arena_printf(&arena, "%s%s", shown_name(&arena, job->path), error);
    report_error(error);
    if (job->run_line)
        report_error(
            arena_printf(&arena, "%s:%u: note: for this RUN line", shown_name(&arena, job->path), job->run_line));
    arena_free(&arena);
    return STATUS_ERROR;
}

static bool show_outcome(void *context, const Job *job, const Task *task)
{
    Console *console = context;
    Task accepted;

    if (task && known_meet(&console->options->known, task->result.cause)) {
        accepted = *task;
        accepted.status = STATUS_OK;
        accepted.result.is_known = true;
        task = &accepted;
    }
    const char *error = task ? task->error : job->error;
    Status status = task ? task->status : STATUS_UNDECIDED;

    if (error || status != STATUS_OK || console->prints_matches)
        progress_hide(&console->progress);
    if (error)
        status = report_job_error(job, error);
    else if (!task && !job->skip.kind)
        warn_user("%s holds no functions", job->path);
    if (job->warning && job->delivered == 0) {
        progress_hide(&console->progress);
        warn_user("%s", job->warning);
    }
    console->status = worse_status(console->status, status);
    return console->deliver(console->context, job, task);
}

static void show_progress(void *context, double jobs, u64 functions)
{
    progress_show(&((Console *)context)->progress, jobs, functions);
}

Receiver console_begin(Console *console, const Options *options, u32 jobs, Deliver *deliver, void *context)
{
    *console = (Console){options, deliver, context, !options->quiet, progress_begin(jobs, options->seconds)};
    return (Receiver){show_outcome, show_progress, console};
}

Status console_end(Console *console, BatchTotals totals)
{
    const Selection selection = selection_of(console->options);

    progress_hide(&console->progress);
    if (totals.functions || totals.is_stopped || totals.has_error)
        return console->status;
    if (totals.has_skip && !totals.has_named_function)
        return STATUS_UNDECIDED;
    if (totals.has_named_function)
        warn_user("shard %u/%u holds none of the functions, so nothing was done", selection.shard, selection.shards);
    else if (selection.function)
        return fail("no function is called '%s'", selection.function);
    return STATUS_UNDECIDED;
}

typedef struct {
    const Options *options;
    Describe *describe;
} Listing;

static void read_file(void *context, Job *job)
{
    job_read_module(job, target_name(((const Listing *)context)->options));
}

static void describe_task(void *context, const Job *job, Task *task)
{
    const Listing *listing = context;
    char *buffer;
    size_t size;
    FILE *out = open_memstream(&buffer, &size);

    listing->describe(out, listing->options, job->path, module_find(job->module, task->name), task);
    task->text = arena_adopt_stream(&task->arena, out, &buffer);
}

static bool print_task(void *context, const Job *job, const Task *task)
{
    (void)context, (void)job;
    if (task)
        print_text(stdout, task->text);
    return true;
}

Status print_each_function(const Options *options, Describe *describe)
{
    Arena arena = {0};
    Console console;
    const Batch batch = batch_of(options, find_inputs(&arena, options->operands, false));
    const Worker worker = {read_file, describe_task, &(Listing){options, describe}};
    const Receiver receiver = console_begin(&console, options, batch.jobs, print_task, NULL);
    const Status status = console_end(&console, batch_run(batch, worker, receiver));

    arena_free(&arena);
    return status;
}
